"""The one reader of tables: rosters, manifests and ratings, as CSV or xlsx."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from intone.errors import InputError
from intone.files.headers import ALIASES, find_columns, require_distinct
from intone.files.spreadsheets import Line, Reader, sheet_readers, unguarded
from intone.files.text import FileSource, read_bytes, read_text

MAX_ROWS = 500_000
MAX_CELLS = 5_000_000
HEADER_WITHIN_LINES = 30

# The tab comes first, so that a table of one column keeps the commas in its cells.
_DELIMITERS = "\t,;，"
_BLANKS = "\0 \t\n\u3000\u200b\ufeff"
_SUMS = {"total", "average", "mean", "合计", "总计", "平均", "平均分", "平均值"}
_NUMBER = re.compile(r"[-+]?(\d{1,20}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    """Where the row starts in the file or sheet, counted from 1."""
    cells: dict[str, str]
    folder: Path

    def __getitem__(self, column: str) -> str:
        """The cell's text, which is empty if the table lacks the column."""
        return self.cells.get(column, "")

    def text(self, column: str) -> str:
        """The cell's text, which must not be empty."""
        if not self[column]:
            raise self.error(f"“{column}” is empty.", f"“{column}”一栏是空的。")
        return self[column]

    def number(self, column: str) -> float:
        """The cell as a number. A comma is a decimal mark, as nothing tabled here runs to thousands."""
        value = unicodedata.normalize("NFKC", self.text(column)).replace("−", "-")
        if not _NUMBER.fullmatch(value):
            raise self.error(
                f"“{self[column]}” under “{column}” is not a number.",
                f"“{column}”一栏的“{self[column]}”不是数字。",
            )
        return float(value.replace(",", "."))

    def path(self, column: str = "path") -> Path:
        """The cell as a path from the table's folder, whichever way its slashes lean."""
        return self.folder / self.text(column).strip('"').replace("\\", "/")

    def error(self, en: str, zh: str) -> InputError:
        return InputError(f"Line {self.line}: {en}", f"第 {self.line} 行：{zh}")


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    """In the file's order: those asked for under their own names, and the rest as they are headed."""
    rows: tuple[Row, ...]


def read_table(source: FileSource, *, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """Read the rows under the header that names the `required` columns, without empty ones or closing sums.

    Raises:
        InputError: the file is not a table, lacks a column or rows, is ambiguous or is past a limit.
    """
    content = read_bytes(source)
    folder = Path() if isinstance(source, bytes) else Path(source).parent
    if is_workbook := content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        readers = sheet_readers(content)
    else:
        text = read_text(content)
        readers = [partial(_delimited_lines, text, delimiter) for delimiter in _DELIMITERS]
    (line, header), lines = _find_header(readers, required, optional)
    require_distinct(header, line)
    found = find_columns(header, [*required, *optional])
    names = {index: cell for index, cell in enumerate(header) if cell}
    names |= {index: column for column, index in found.items()}
    names = dict(sorted(names.items()))
    rows = []
    for line, cells in lines:
        if cells == header:  # Repeated, as on each printed page.
            continue
        row = Row(line, {name: cells[i] if i < len(cells) else "" for i, name in names.items()}, folder)
        if not is_workbook and (stray := next(filter(None, cells[len(header) :]), "")):
            raise row.error(
                f"“{stray}” is under no header. Put quotation marks around a cell that holds a comma.",
                f"“{stray}”没有对应的表头。含逗号的单元格需要加上英文引号。",
            )
        rows.append(row)
        if len(rows) > MAX_ROWS or len(rows) * len(names) > MAX_CELLS:
            raise _too_large()
    while rows and next(filter(None, rows[-1].cells.values()), "").casefold().rstrip(":：") in _SUMS:
        rows.pop()
    if not rows:
        raise InputError("The table has no rows under its header.", "表头下面没有数据。")
    return Table(tuple(names.values()), tuple(rows))


def _find_header(
    readers: Sequence[Reader], required: Sequence[str], optional: Sequence[str]
) -> tuple[Line, Iterator[Line]]:
    """The best header that any delimiter or sheet gives, and the lines under it."""
    best: tuple[Reader, int, dict[str, int]] | None = None
    best_rank = (0, 0, 0, False)
    for reader in readers:
        # Quotation marks can be out of place merely because the delimiter is the wrong one.
        with suppress(_QuoteError):
            for index, (_, cells) in enumerate(islice(_filled(reader()), HEADER_WITHIN_LINES)):
                found = find_columns(cells, [*required, *optional])
                rank = (len(found.keys() & required), len(found), -index, sum(map(bool, cells)) > 1)
                if found and rank > best_rank:
                    best, best_rank = (reader, index, found), rank
    missing = [column for column in required if best is None or column not in best[2]]
    if best is None or missing:
        listed = ", ".join(
            "“{}” ({})".format(*ALIASES.get(name, (name, name))) for name in missing or optional[:1]
        )
        raise InputError(
            f"The table needs a header row with these columns: {listed}.", f"表格的表头缺少这些列：{listed}。"
        )
    lines = islice(_filled(best[0]()), best[1], None)
    return next(lines), lines


def _filled(lines: Iterator[Line]) -> Iterator[Line]:
    seen = 0
    for line, cells in lines:
        if (seen := seen + len(cells)) > MAX_CELLS:  # Empty cells take time too.
            raise _too_large()
        cells = [
            unguarded(unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip(_BLANKS))
            for cell in cells
        ]
        if any(cells):
            yield line, cells


def _too_large() -> InputError:
    return InputError(
        f"The table is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells.",
        f"表格超过 {MAX_ROWS:,} 行或 {MAX_CELLS:,} 个单元格的上限。",
    )


class _QuoteError(InputError):
    pass


def _delimited_lines(text: str, delimiter: str) -> Iterator[Line]:
    # Without `strict`, a quotation mark left open would swallow every row after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _QuoteError(
            f"Line {line}: a quotation mark is left open or out of place, or a cell is too long.",
            f"第 {line} 行：引号没有配对或位置不对，或者单元格内容过长。",
        ) from error
