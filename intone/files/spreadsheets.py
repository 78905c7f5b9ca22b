"""Excel's side of tables: the cells of a workbook, and files that it opens rightly and safely."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any
from zipfile import ZipFile

from intone.errors import InputError

Cell = str | float | None
Line = tuple[int, list[str]]
Reader = Callable[[], Iterator[Line]]

MAX_WORKBOOK_BYTES = 100_000_000
"""Of a workbook's content, once unpacked."""

_FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")
_EXCEL_ROWS = 1_048_576
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """A CSV file whose Chinese Excel shows rightly, and none of whose text it runs as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in chain([header], rows))
    return text.getvalue().encode("utf-8-sig", "replace")


def xlsx_bytes(sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> bytes:
    """A workbook with a sheet for each title, whose first row is its header. Text is stored as text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(sheet: Any, value: Cell, *, bold: bool) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, _NOT_IN_XML.sub("", value))
        made.data_type = "s"
        if bold:
            made.font = Font(bold=True)
        return made

    book = Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        rest = iter(rows)
        first = list(islice(rest, 50))
        for index, column in enumerate(zip(*first, strict=False), 1):
            # A Chinese character is two columns wide, as it is two bytes long in GBK.
            width = max(len(str(value or "").encode("gbk", "replace")) for value in column)
            sheet.column_dimensions[get_column_letter(index)].width = min(width, 60) + 3
        for index, row in enumerate(chain(first, rest)):
            sheet.append([cell(sheet, value, bold=index == 0) for value in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _guarded(value: Cell) -> Cell:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def unguarded(text: str) -> str:
    """Text without what kept Excel from changing it: the apostrophe of '=1, or the formula ="007"."""
    if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS):
        return text[1:]
    return text[2:-1] if text.startswith('="') and re.fullmatch(r'="\d+"', text) else text


def sheet_readers(content: bytes) -> Sequence[Reader]:
    """For each visible sheet of an xlsx file, a function that gives its lines."""
    from openpyxl import load_workbook

    with _workbook_errors():
        unpacked = sum(entry.file_size for entry in ZipFile(io.BytesIO(content)).infolist())
    if unpacked > MAX_WORKBOOK_BYTES:
        megabytes = MAX_WORKBOOK_BYTES // 1_000_000
        raise InputError(
            f"The workbook unpacks to more than the limit of {megabytes} MB.",
            f"工作簿解压后超过 {megabytes} MB 的大小上限。",
        )
    with _workbook_errors(), warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    return [partial(_sheet_lines, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet_lines(sheet: Any) -> Iterator[Line]:
    # Some programs record a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    with _workbook_errors():
        for line, cells in enumerate(islice(sheet.iter_rows(), _EXCEL_ROWS), 1):
            if cells:
                yield line, [_shown(cell) for cell in cells]


def _shown(cell: Any) -> str:
    """A cell as Excel shows it, so that 7 in the format 000 is the id 007."""
    if cell.value is None:
        return ""
    if cell.data_type != "n":
        return str(cell.value)
    digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
    return f"{cell.value:.15g}".zfill(digits)


@contextmanager
def _workbook_errors() -> Iterator[None]:
    try:
        yield
    # openpyxl lets through whatever its zip, XML and number parsers raise.
    except Exception as error:
        raise InputError(
            "The workbook is damaged, has a password or is an old .xls file. Save it as .xlsx or CSV.",
            "工作簿已损坏、设有密码，或是旧版 .xls 文件。请另存为 .xlsx 或 CSV。",
        ) from error
