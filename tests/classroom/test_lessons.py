import io
import zipfile
from datetime import date

import pytest
from openpyxl import load_workbook
from sqlalchemy import func, select

from intone.classroom import collecting, handover, marks, passages
from intone.classroom.classes import add_pupils, pupils_of
from intone.classroom.forgetting import forget_class, forget_pupils
from intone.classroom.misses import Missed
from intone.classroom.norms import norm_for
from intone.classroom.rosters import Entry
from intone.db.classroom import Assignment, Pupil, Reading
from intone.db.panel import Item, Task
from intone.db.recordings import StoredRecording, StoredResult
from intone.errors import InputError, PassageError
from intone.panel.studies import create_study, expert_named
from intone.text.parse import parse_passage
from tests.db.contents import everything_kept


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def count(lesson, table):
    with lesson.store.reading() as db:
        return db.scalar(select(func.count()).select_from(table))


def test_a_zip_shows_what_is_missing_doubled_and_ambiguous(lesson, tmp_path):
    files = {
        "../学生甲.wav": b"+ a",
        "01.wav": b"xx b",
        "新录音 2.m4a": b"+ c",
        "名单.xlsx": b"",
        "3.wav": b"+ d",
    }
    intake = lesson.add("class.zip", zipped(files))
    assert (intake.added, [name for name, _ in intake.left_out]) == (4, ["名单.xlsx"])
    assert list(tmp_path.rglob("*.wav")) == []
    assert lesson.add("class.zip", zipped(files)).already_here == 4
    view = lesson.scored()
    assert [pupil.number for pupil in view.missing] == ["02", "04"]
    ((stray, (guess,)),) = view.unmatched()
    later, earlier = view.lines[view.pupils[0].id].doubled
    assert (guess.number, later.recording.name) == ("02", "01.wav")

    with lesson.store.transaction() as db:
        collecting.give_to(db, db.get(Reading, stray.id), guess.id)
        collecting.choose(db, db.get(Reading, earlier.id))
    view = lesson.view()
    first = view.lines[view.pupils[0].id]
    assert (first.reading.id, first.doubled, view.unmatched(), len(view.missing)) == (earlier.id, [], [], 1)
    lesson.add("学生甲 again.wav", b"+ e")
    assert len(lesson.scored().lines[first.pupil.id].doubled) == 3


def test_a_damaged_zip_is_reported(lesson):
    assert "damaged" in lesson.add("class.zip", b"PK not a zip").left_out[0][1].en


def test_one_recording_handed_in_by_two_pupils_is_pointed_out(lesson):
    for name, script in (("01.wav", b"+"), ("02.wav", b"+"), ("03.wav", b"xxx")):
        lesson.add(name, script)
    assert [line.shares_recording for line in lesson.scored().scored] == [True, True, False]


def test_a_file_chosen_for_the_wrong_pupil_is_still_saved_for_the_right_one(lesson):
    wrong, right, *_ = lesson.view().pupils
    for pupil, script in ((wrong, b"+"), (right, b"+"), (right, b"x"), (right, b"+")):
        collecting.hand_in(lesson.store, lesson.id, pupil.id, "Recorded in class", script, chosen=True)
    line = lesson.scored().lines[right.id]
    assert (len(line.readings), line.reading.accuracy, line.shares_recording) == (2, 100, True)


def test_a_roster_can_be_imported_again_and_finds_waiting_files(lesson):
    lesson.add("学生戊.wav", b"+")
    with lesson.store.transaction() as db:
        assert add_pupils(db, lesson.class_id, [Entry("学生甲", "1"), Entry("学生乙"), Entry("学生戊")]) == 1
        collecting.match_again(db, lesson.class_id)
        assert add_pupils(db, lesson.class_id, [Entry("学生戊", "05"), Entry("学生甲", "06")]) == 1
        assert [pupil.number for pupil in pupils_of(db, lesson.class_id)][-2:] == ["05", "06"]
    assert [line.pupil.name for line in lesson.scored().scored] == ["学生戊"]


@pytest.mark.parametrize(
    ("entries", "cause"), [([Entry("Pupil", "1")], "both have the number"), ([Entry("Pupil")] * 2, "twice")]
)
def test_pupils_who_cannot_be_told_apart_are_refused(lesson, entries, cause):
    with pytest.raises(InputError, match=cause), lesson.store.transaction() as db:
        add_pupils(db, lesson.class_id, entries)


def test_the_class_table_leads_with_doubtful_readings_and_counts_misses_by_pupil(lesson):
    for name, script in (("01.wav", b"+"), ("02.wav", b"+?"), ("03.wav", b"x+x-"), ("04.wav", b"++x")):
        lesson.add(name, script)
    view = lesson.scored()
    assert [line.pupil.number for line in view.scored] == ["02", "03", "04", "01"]
    assert [line.needs_help for line in view.scored] == [False, True, False, False]
    assert view.most_missed()["word"][0] == Missed("shells", "", 2)
    assert view.most_missed()["sound"] == [Missed("sh", "s", 2)]


def test_a_pupil_far_slower_than_the_class_needs_help(lesson):
    with lesson.store.transaction() as db:
        add_pupils(db, lesson.class_id, [Entry("学生戊", "05")])
    for number, script in enumerate(("+ a", "+ b", "+ c", "x d", "xxx"), 1):
        lesson.add(f"{number}.wav", script.encode())
    assert [line.slow for line in lesson.scored().lines.values()] == [False] * 4 + [True]


def test_a_reading_that_stops_early_is_pointed_out(lesson):
    lesson.add("01.wav", b"++....")
    lesson.add("02.wav", b"+")
    remarks = [[remark.en for remark, _ in line.remarks] for line in lesson.scored().lines.values()]
    assert ["Read under half of the passage" in own for own in remarks] == [True, False]


def test_norms_apply_to_english_alone():
    medians = [norm_for("en", 3, date(2026, month, 1)).median for month in (9, 1, 5)]
    assert medians == [83, 97, 112]
    assert norm_for("zh", 3, date(2026, 9, 1)) is norm_for("en", 1, date(2026, 9, 1)) is None


def test_an_overruled_mark_moves_the_totals_can_be_undone_and_outlasts_a_corrected_passage(lesson):
    lesson.add("01.wav", b"++xx")
    (before,) = lesson.scored().readings
    with lesson.store.transaction() as db:
        reading = db.get(Reading, before.id)
        marks.set_mark(db, reading, 2, "correct")
        assert reading.total > before.total and reading.correct_per_minute == 50
        assert ("word", "shells", "") not in reading.misses
        assert db.scalar(select(StoredResult)).result().words[2].status == "mispronounced"
        marks.set_mark(db, reading, 2, None)
        assert reading.total == before.total
        marks.set_mark(db, reading, 2, "correct")
        passage = db.get(Assignment, lesson.id).passage
        passages.change_text(db, passage, "She sells sea shells by the shore.")
        with pytest.raises(InputError, match="new passage"):
            passages.change_text(db, passage, "Something else altogether.")
    with lesson.store.reading() as db:
        words = marks.marked_result(db, lesson.scored().readings[0]).words
    assert [(word.text, word.status) for word in words if word.machine_status] == [("shells", "correct")]
    assert count(lesson, StoredResult) == 1


@pytest.mark.parametrize("storage", ["sqlite"], indirect=True)
def test_a_passage_without_a_title_is_known_by_how_it_starts(store):
    titles = {
        "春晓\n春眠不觉晓": "春晓",
        "春天来了，小河里的冰慢慢化了。" * 3: "春天来了…",
        "A little fox lived near the river and the old bridge.": "A little fox lived near the…",
    }
    with store.transaction() as db:
        assert {text: passages.add_passage(db, "", text).title for text in titles} == titles


def test_pinyin_is_corrected_one_character_at_a_time():
    text = passages.with_pinyin("“第2行”，银行(yín háng)长得好。", 5, "zhang3")
    text = passages.with_pinyin(text, 6, "de")
    assert text == "“第2行”，银(yín)行(háng)长(zhǎng)得(de5)好。"
    assert [word.pinyin for word in parse_passage(text).words[4:7]] == ["háng", "zhǎng", "de"]
    assert passages.pinned_words(passages.with_pinyin(text, 3, "")) == {4, 5, 6}
    for wrong in ("hello", "hangg2", "<b>"):
        with pytest.raises(PassageError, match="pinyin"):
            passages.with_pinyin(text, 0, wrong)


def test_the_spreadsheets_have_every_pupil_and_keep_text_as_text(lesson):
    with lesson.store.transaction() as db:
        add_pupils(db, lesson.class_id, [Entry("=1+1", "007")])
    lesson.add("007.wav", b"x")
    lesson.add("01.wav", b"silence")
    view = lesson.scored()
    total = view.scored[0].reading.total
    rows = list(load_workbook(io.BytesIO(handover.assignment_workbook(view, "zh")))["成绩"].rows)
    assert [row[7].value for row in rows[1:3]] == ["未检测到语音。", "未交"]
    assert [rows[5][column].value for column in (0, 1, 4, 8)] == ["007", "=1+1", total, "she"]
    assert rows[5][1].data_type == "s"
    with lesson.store.reading() as db:
        term = load_workbook(io.BytesIO(handover.class_workbook(db, lesson.class_id, "en")))
    assert list(term["Total"].values)[5] == ("007", "=1+1", total)


def test_forgetting_a_pupil_leaves_nothing_of_theirs_on_disk(lesson):
    def on_disk():
        return everything_kept(lesson.store)

    lesson.add("学生甲.wav", b"x private voice")
    lesson.add("学生乙.wav", b"+ other voice")
    view, store = lesson.scored(), lesson.store
    store.playable_path(view.scored[0].reading.recording_id).write_bytes(b"private copy")
    with store.transaction() as db:
        store.add_recording(db, b"x private voice", "the same file in History")
        study = create_study(db, "Study")
        assert handover.send_to_panel(db, view, study.id) == 2
        expert = expert_named(db, study.id, "Expert A")
        for item in db.scalars(select(Item)):
            db.add(Task(item_id=item.id, expert_id=expert.id, round=1, fluency=7))
    assert "学生甲".encode() in on_disk()
    with store.transaction() as db:
        forget_pupils(store, db, Pupil.name == "学生甲")
    assert "学生甲".encode() not in on_disk() and b"private" not in on_disk() and b"other voice" in on_disk()
    assert [count(lesson, table) for table in (StoredRecording, StoredResult, Item, Task)] == [1] * 4

    with store.transaction() as db:
        forget_pupils(store, db, Pupil.name == "学生丁")
    assert "学生丁".encode() not in on_disk()

    lesson.add("unknown.wav", b"+ stray voice")
    with store.transaction() as db:
        forget_class(store, db, lesson.class_id)
    assert b"voice" not in on_disk() and "学生".encode() not in on_disk()
