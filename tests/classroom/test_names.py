import pytest

from intone.classroom.matching import Matcher
from intone.classroom.rosters import Entry, roster_from_file, roster_from_text
from intone.errors import InputError
from intone.files.spreadsheets import xlsx_bytes

NUMBERED = [Entry("学生甲", "01"), Entry("学生乙", "02")]
UNNUMBERED = [Entry("学生甲"), Entry("学生乙")]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("01 学生甲\n\n02 学生乙", NUMBERED),
        ("01学生甲\r\n０２．学生乙", NUMBERED),
        ("学生甲 01\n学生乙，02", NUMBERED),
        ("01,学生甲\n02\t学生乙\t女", NUMBERED),
        ("01学生甲、02学生乙", NUMBERED),
        ("01、学生甲 女\n02、学生乙 男", NUMBERED),
        ("01 学生甲 02 学生乙", NUMBERED),
        ("01 Pupil A, 02 Pupil B", [Entry("Pupil A", "01"), Entry("Pupil B", "02")]),
        ("01 Pupil 01 B", [Entry("Pupil 01 B", "01")]),
        ("学号 姓名\n01 学生甲\n02 学生乙", NUMBERED),
        ("三年级名单\n序号\t姓名\t学号\n1\t学生甲\t01\n2\t学生乙\t02", NUMBERED),
        ("学生甲、学生乙", UNNUMBERED),
        ("学生甲　学生乙", UNNUMBERED),
        ("姓名\n学生甲\n学生乙", UNNUMBERED),
        ("甲　乙\n学生07", [Entry("甲乙"), Entry("学生07")]),
        (
            "Pupil 07, Pupil 08\nS09 Pupil 09",
            [Entry("Pupil 07"), Entry("Pupil 08"), Entry("Pupil 09", "S09")],
        ),
        ("Seven, Reader\n<b>=1</b>", [Entry("Seven, Reader"), Entry("<b>=1</b>")]),
    ],
)
def test_a_typed_roster(text, entries):
    assert roster_from_text(text) == entries


@pytest.mark.parametrize("line", ["01\t学生甲\t21\t学生乙", "Reader\tSeven", "7,Seven,Reader"])
def test_a_line_with_two_possible_names_asks_for_a_header(line):
    with pytest.raises(InputError, match="header row"):
        roster_from_text(line)


def test_a_saved_roster_joins_first_and_last_names():
    rows = [["Student ID", "Last name", "First name"], ["007", "Seven", "Pupil"], ["008", "学", "生"]]
    assert roster_from_file(xlsx_bytes({"Class": rows})) == [
        Entry("Pupil Seven", "007"),
        Entry("学生", "008"),
    ]


def test_a_row_without_a_name_is_pointed_out():
    with pytest.raises(InputError, match="Line 3: the pupil has no name"):
        roster_from_file(b"number,name\n1,Pupil 01\n2,")


PUPILS = {
    "1": Entry("学生", "01"),
    "2": Entry("学生甲", "02"),
    "3": Entry("同名", "03"),
    "4": Entry("同名", "04"),
    "5": Entry("Élève Five", "20240105"),
    "7": Entry("Pupil 07", "07"),
    "17": Entry("Pupil 17", "17"),
}


@pytest.mark.parametrize(
    ("file_name", "pupil_id"),
    [
        ("学生甲.m4a", 2),
        ("三年级1班 学生甲朗读(3).mp3", 2),
        ("xueshengjia.wav", 2),
        ("04_同名.wav", 4),
        ("five_eleve.wav", 5),
        ("EleveFive 2024-03-07.wav", 5),
        ("Eleve.wav", 5),
        ("take2_20240105.wav", 5),
        ("PUPIL7.wav", 7),
        ("Pupil 17.wav", 17),
        ("homework/3.wav", 3),
        ("17号.wav", 17),
        ("17 (2).wav", 17),
        ("Unit 3 - 04.wav", 4),
        ("学生甲/17.wav", 2),
    ],
)
def test_a_file_finds_its_pupil(file_name, pupil_id):
    assert Matcher(PUPILS, "Unit 3").match(file_name).pupil_id == str(pupil_id)


@pytest.mark.parametrize(
    ("file_name", "candidates"),
    [
        ("同名.wav", {3, 4}),
        ("新录音 17.m4a", {17}),
        ("Class 3B/New Recording 17.m4a", {17}),
        ("2024-03-07.m4a", {3, 7}),
        ("Pupil 07 and Pupil 17.wav", {7, 17}),
        ("audio.wav", set()),
    ],
)
def test_a_doubtful_name_is_left_to_the_teacher(file_name, candidates):
    match = Matcher(PUPILS).match(file_name)
    assert (match.pupil_id, match.candidates) == (None, set(map(str, candidates)))


def test_a_passages_title_is_not_taken_for_a_pupil_nor_cut_from_a_name():
    assert Matcher(PUPILS, "同名的故事").match("同名的故事 学生甲.wav").pupil_id == "2"
    assert Matcher(PUPILS, "甲").match("学生甲.wav").pupil_id == "2"
