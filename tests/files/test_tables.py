import io
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from intone.errors import InputError
from intone.files import spreadsheets, tables, text
from intone.files.spreadsheets import csv_bytes, xlsx_bytes
from intone.files.tables import read_table
from intone.files.text import read_text

COLUMNS = ["recording", "expert", "fluency"]
CLEAN = "recording,expert,fluency\n007,专家甲,7.5\n010,专家乙,8\n"
RATINGS = [("007", "专家甲", 7.5), ("010", "专家乙", 8)]


def ratings(content):
    rows = read_table(content, required=COLUMNS).rows
    return [(row["recording"], row["expert"], row.number("fluency")) for row in rows]


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = "000"
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        *[("春晓\n春眠不觉晓", name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")],
        ("春晓", "gbk"),
        ("recording,expert,fluency" + "\n1,专家A,7" * 50, "gbk"),
        ("姓名\n學生甲\n學生乙", "big5"),
        ("id,A,B" + "\n000030012,7.0,8.5" * 200, "ascii"),
        ("id,Élève,B" + "\n000030012,7.0,8.5" * 200, "cp1252"),
        ("name\nInés\nÉlève 02", "cp1252"),
        ("It’s a “fine” day — really.", "cp1252"),
        ("Nuë Räfî-Gaçrôrô", "utf-8"),
    ],
)
def test_text_is_the_same_in_every_encoding(written, encoding):
    assert read_text(written.replace("\n", "\r\n").encode(encoding)) == written


@pytest.mark.parametrize(
    "content",
    [
        *[CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "gbk")],
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ",").encode(),
        CLEAN.replace("7.5", '"7,5"').replace("\n", "\r").encode(),
        CLEAN.replace(",", "，").encode(),
        CLEAN.replace("007", '="007"').replace("7.5", " ７.５\xa0").encode(),
        f"Ratings, spring term\n\n{CLEAN}\n,,\n平均,,7.75\n".encode(),
        "评分表\n录音编号;评委;流利度（0-10）\n007;专家甲;7,5\n;;\n010;专家乙;8".encode("gbk"),
        CLEAN.replace("recording,expert,fluency", " File Name ,RATER,Fluency_Score").encode(),
        workbook([["Notes"]], [["Ratings"], [], COLUMNS, [7, "专家甲", 7.5], [], ["010", "专家乙", 8.0]]),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(content):
    assert ratings(content) == RATINGS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"recording,expert\na,b", "“fluency”"),
        (b"recording,expert,fluency\n", "no rows"),
        (b"recording,expert,fluency\na,b,7,5", "Line 2: “5” is under no header"),
        (b"recording,expert,fluency\n\na,b,good", "Line 3: “good” under “fluency” is not a number"),
        (b"recording,expert,fluency\na,b,nan", "“nan”"),
        (b'recording,expert,fluency\na,"b,7\nc,d,8', "Line 2: a quotation mark"),
        (b"recording,expert,fluency,Fluency\na,b,1,2", "two columns"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), r"old \.xls"),
        (b"RIFF" + bytes(600), "not plain text"),
    ],
)
def test_a_bad_table_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        ratings(content)


def test_other_columns_are_kept_and_the_pupils_number_beats_the_row_count():
    table = read_table(
        "序号,学号,姓名,备注\n1,007,学生07,新生".encode(), required=["name"], optional=["number"]
    )
    assert table.rows[0].cells == {"序号": "1", "number": "007", "name": "学生07", "备注": "新生"}


def test_one_column_keeps_its_commas():
    assert read_table(b"Name\n07, Pupil", required=["name"]).rows[0]["name"] == "07, Pupil"


def test_paths_start_from_the_table(tmp_path):
    (tmp_path / "list.csv").write_text("path\nclips\\a.wav\n/clips/b.wav")
    rows = read_table(tmp_path / "list.csv", required=["path"]).rows
    assert [row.path() for row in rows] == [tmp_path / "clips" / "a.wav", Path("/clips/b.wav")]


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (text, "MAX_FILE_BYTES"),
        (spreadsheets, "MAX_WORKBOOK_BYTES"),
        (tables, "MAX_ROWS"),
        (tables, "MAX_CELLS"),
    ],
)
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        ratings(xlsx_bytes({"Ratings": [COLUMNS, *RATINGS]}))


def test_formulas_and_ids_stay_text_in_what_is_written():
    rows = [("007", "=1+1", -2.5), ("@a", "<b>学生</b>", 8)]
    content = xlsx_bytes({"Ratings": [COLUMNS, *rows]})
    cells = load_workbook(io.BytesIO(content)).active[2]
    assert [cell.data_type for cell in cells] == ["s", "s", "n"]
    assert csv_bytes(COLUMNS, rows).startswith(
        b"\xef\xbb\xbfrecording,expert,fluency\r\n007,'=1+1,-2.5\r\n'@a"
    )
    assert ratings(content) == ratings(csv_bytes(COLUMNS, rows)) == rows


@given(st.sampled_from(["utf-8", "utf-16", "gbk"]), st.data())
def test_a_damaged_text_table_gives_rows_or_an_input_error(damaged, encoding, data):
    with suppress(InputError):
        assert ratings(data.draw(damaged(CLEAN.encode(encoding))))


WORKBOOK = workbook([COLUMNS, *RATINGS])


@given(st.sampled_from([None, "xl/worksheets/sheet2.xml", "xl/workbook.xml", "xl/styles.xml"]), st.data())
def test_a_damaged_workbook_gives_rows_or_an_input_error(damaged, part, data):
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as whole, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in whole.namelist():
            content = whole.read(name)
            copy.writestr(zipfile.ZipInfo(name), data.draw(damaged(content)) if name == part else content)
    with suppress(InputError):
        assert ratings(file.getvalue() if part else data.draw(damaged(file.getvalue())))
