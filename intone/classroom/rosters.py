"""A class list, typed, pasted or saved from a spreadsheet, as names and numbers."""

import re
import unicodedata
from dataclasses import dataclass

from intone.errors import InputError
from intone.files.headers import find_columns
from intone.files.names import tidy_name
from intone.files.tables import Row, read_table

MAX_PUPILS = 2_000

_NAME_COLUMNS = ["name", "first_name", "last_name"]
_HAN = "[\u3400-\u9fff\U00020000-\U0003134f]"
_NUMBER = re.compile(r"[A-Z]{0,3}\d[\d-]*[A-Z]?")
_NUMBER_FIRST = re.compile(r"(?P<number>\d+|[A-Z]{1,3}\d+(?= ))(?:号|[.、):_ -])*(?P<name>[^\W\d].*)")
# In English, “Pupil 07” is a whole name.
_NUMBER_LAST = re.compile(rf"(?P<name>{_HAN}[^\d]*?) (?P<number>\d+)号?")
_NEXT_NUMBERED = re.compile(rf"(?:[,;] *| +(?=\d+[. ]*{_HAN}))(?=\d+[. ]*[^\W\d])")
_GENDER = re.compile(
    r"(?:[\t,; ]+[男女]|[\t,;] *(?:m|f|male|female|boy|girl))(?=[\t,;]|$| \d)", re.IGNORECASE
)


@dataclass(frozen=True)
class Entry:
    name: str
    number: str = ""


def entry(name: str, number: str = "") -> Entry:
    name, number = tidy_name(name), unicodedata.normalize("NFKC", number).strip()
    # Lists pad a two-character name to the width of three.
    if re.fullmatch(f"{_HAN} {_HAN}", name):
        name = name.replace(" ", "")
    return Entry(name, number and tidy_name(number))


def roster_from_file(content: bytes) -> list[Entry]:
    table = read_table(content, required=[], optional=[*_NAME_COLUMNS, "number"])
    if set(table.columns).isdisjoint(_NAME_COLUMNS):
        raise InputError("The table needs a column headed “Name”.", "表格中需要有一列的表头是“姓名”。")
    return [entry(_full_name(row), row["number"]) for row in table.rows]


def _full_name(row: Row) -> str:
    # Beside a column of surnames, a column headed “Name” holds first names.
    first, last = row["first_name"] or row["name"], row["last_name"]
    if row["name"] and (not last or last in row["name"]):
        return row["name"]
    if not first and not last:
        raise row.error("the pupil has no name.", "没有填写姓名。")
    return last + first if re.match(_HAN, last) else f"{first} {last}"


def roster_from_text(text: str) -> list[Entry]:
    """One pupil a line, with a number or without; or names in a row; or cells copied from a spreadsheet."""
    lines = [line.strip() for line in unicodedata.normalize("NFKC", text).splitlines() if line.strip()]
    if len(lines) > MAX_PUPILS + 3:
        raise too_many_pupils()
    if any(find_columns(re.split("[\t,;]", line), _NAME_COLUMNS) for line in lines[:3]):
        return roster_from_file(text.encode())
    return [found for line in lines if not _is_header(line) for found in _entries(line)]


def _is_header(line: str) -> bool:
    return len(find_columns(line.split(), ["name", "number"])) == 2


def _entries(line: str) -> list[Entry]:
    line = _GENDER.sub("", line)
    if "\t" not in line and _NUMBER_FIRST.fullmatch(line) and "、" not in line.lstrip("0123456789、"):
        return [found for part in _NEXT_NUMBERED.split(line) for found in _cell_entries(part)]
    cells = [cell.strip() for cell in re.split("[\t,;、]", line) if cell.strip()]
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    names = [cell for cell in cells if cell not in numbers]
    if names and (numbers or "\t" in line):
        if names[1:]:  # A surname, a class's name, or a second pupil.
            raise InputError(
                f"It is unclear which of “{names[0]}” and “{names[1]}” is the name. Put one pupil on each "
                "line, or include a header row, such as Number, Name, Class or First name, Last name.",
                f"无法确定“{names[0]}”和“{names[1]}”哪个是姓名。请每行只写一名学生，"
                "或连同表头（如“学号”“姓名”“班级”）一起粘贴。",
            )
        return [entry(names[0], numbers[-1] if numbers else "")]
    if len(names) == 2 and "," in line and all(name.isascii() and " " not in name for name in names):
        return [entry(line)]  # The surname first.
    return [found for cell in cells for found in _cell_entries(cell)]


def _cell_entries(cell: str) -> list[Entry]:
    if numbered := _NUMBER_FIRST.fullmatch(cell) or _NUMBER_LAST.fullmatch(cell):
        return [entry(numbered["name"], numbered["number"])]
    names = cell.split()
    if all(re.fullmatch(rf"{_HAN}{{2,}}\d*", name) for name in names):
        return [entry(name) for name in names]
    return [entry(cell)]


def too_many_pupils() -> InputError:
    return InputError(
        f"A class can have {MAX_PUPILS:,} pupils at most.", f"一个班最多 {MAX_PUPILS:,} 名学生。"
    )
