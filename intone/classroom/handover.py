"""A class's results as spreadsheets, and its readings as an expert panel's recordings."""

from collections.abc import Iterator, Sequence

from sqlalchemy.orm import Session

from intone.classroom.assignments import assignments_of
from intone.classroom.classes import pupils_of
from intone.classroom.overview import Line, Overview
from intone.classroom.trends import trends
from intone.db.classroom import Pupil
from intone.files.spreadsheets import Cell, xlsx_bytes
from intone.messages import Language, Message
from intone.panel.items import Entry, add_stored

_RATE = {
    "en": Message("Correct words a minute", "每分钟正确词数"),
    "zh": Message("Correct characters a minute", "每分钟正确字数"),
}
_NUMBER, _NAME, _TOTAL = Message("Number", "学号"), Message("Name", "姓名"), Message("Total", "总分")
_UNCHECKED_FLUENCY = Message(
    "Fluency (not yet checked by Mandarin experts)", "流利度（尚未经普通话专家检验）"
)


def assignment_workbook(view: Overview, language: Language) -> bytes:
    """Every pupil in the roster's order, and then what the class missed most."""
    passage = view.assignment.passage
    header = [
        _NUMBER,
        _NAME,
        Message("Accuracy", "准确度"),
        _UNCHECKED_FLUENCY if passage.language == "zh" else Message("Fluency", "流利度"),
        _TOTAL,
        _RATE[passage.language],
        Message("Completeness %", "完整度 %"),
        Message("Remarks", "备注"),
        Message("Missed words", "读错或漏读的字词"),
    ]
    results = [[title(language) for title in header]]
    return xlsx_bytes(
        {
            Message("Results", "成绩")(language): [
                *results,
                *(_pupil_row(pupil, view.lines.get(pupil.id), language) for pupil in view.pupils),
            ],
            Message("Most missed", "易错字词")(language): _missed_rows(view, language),
        }
    )


def _pupil_row(pupil: Pupil, line: Line | None, language: Language) -> list[Cell]:
    if line is None:
        return [pupil.number, pupil.name, *[None] * 5, Message("No recording", "未交")(language)]
    reading = line.reading
    notes = [remark(language) for remark, _ in line.remarks] + (
        [reading.error[language]] if reading.error else []
    )
    figures = (
        reading.accuracy,
        reading.fluency,
        reading.total,
        reading.correct_per_minute,
        reading.completeness,
    )
    missed = " ".join(word for kind, word, _ in reading.misses if kind == "word")
    return [pupil.number, pupil.name, *figures, Message("; ", "；")(language).join(notes), missed]


def _missed_rows(view: Overview, language: Language) -> Iterator[list[Cell]]:
    header = (
        ("Kind", "类别"),
        ("Expected", "应读"),
        ("Pinyin, or heard as", "拼音或读成"),
        ("Pupils", "人数"),
    )
    kinds = {
        "word": Message("Word", "字词"),
        "sound": Message("Sound", "发音"),
        "tone": Message("Tone", "声调"),
    }
    yield [Message(*title)(language) for title in header]
    for kind, found in view.most_missed().items():
        for missed in found:
            yield [kinds[kind](language), missed.expected, missed.detail, missed.readers]


def class_workbook(db: Session, class_id: str, language: Language) -> bytes:
    """A row for each pupil and a column for each assignment."""
    pupils, assignments = pupils_of(db, class_id), assignments_of(db, class_id)[::-1]
    points = trends(db, assignments)
    header = [_NUMBER(language), _NAME(language), *(f"{a.day} {a.passage.title}" for a in assignments)]

    def rows(figure: str) -> Iterator[Sequence[Cell]]:
        yield header
        for pupil in pupils:
            own = {point.assignment.id: getattr(point, figure) for point in points[pupil.id]}
            yield [pupil.number, pupil.name, *(own.get(assignment.id) for assignment in assignments)]

    rate = Message("Correct per minute", "每分钟正确字词数")
    return xlsx_bytes({_TOTAL(language): rows("total"), rate(language): rows("correct_per_minute")})


def send_to_panel(db: Session, view: Overview, study_id: str) -> int:
    """Add each pupil's counted reading to a study, under no pupil's name, and return how many were new."""
    passage = view.assignment.passage
    entries = [
        Entry(
            recording_id=line.reading.recording_id,
            passage=passage.text,
            language=passage.language,
            reader=line.pupil.id[:8],
            name=f"{passage.title} {line.pupil.number or line.pupil.position}",
        )
        for line in view.scored
    ]
    return add_stored(db, study_id, entries)
