"""What a pupil can see and do through their own link."""

from dataclasses import dataclass
from typing import BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.classroom.assignments import assignments_of
from intone.classroom.classes import pupils_of
from intone.classroom.collecting import hand_in
from intone.classroom.misses import words_to_practise
from intone.db.base import NotFoundError
from intone.db.classroom import Assignment, Pupil, Reading
from intone.db.links import holders_with_links, issue_link
from intone.db.store import Store, get_row
from intone.errors import InputError
from intone.files.text import too_large
from intone.messages import Message
from intone.registry.reading_results import ReadingResult, WordMark

MAX_TRIES = 50
MAX_RECORDING_BYTES = 100_000_000

_PRAISE = (
    (85, 3, Message("Wonderful reading!", "读得真棒！")),
    (65, 2, Message("Good reading!", "读得不错！")),
    (0, 1, Message("Good try! Practice will make it easier.", "加油！多练几遍会更好。")),
)


@dataclass(frozen=True)
class Feedback:
    stars: int
    praise: Message
    right: int
    words: int
    stopped_early: bool
    to_practise: list[WordMark]


def feedback(result: ReadingResult) -> Feedback:
    # A few words read well must not earn what the whole passage does.
    _, stars, praise = next(step for step in _PRAISE if min(result.total, result.completeness) >= step[0])
    statuses = [word.status for word in result.words]
    right = statuses.count("correct") + statuses.count("unjudged")
    return Feedback(stars, praise, right, len(statuses), "not_reached" in statuses, words_to_practise(result))


def issue_links(db: Session, class_id: str, *, replace: bool) -> list[tuple[Pupil, str]]:
    """New secrets for the pupils who have none or, with `replace`, for all."""
    kept = set() if replace else holders_with_links(db, "pupil")
    return [
        (pupil, issue_link(db, "pupil", pupil.id))
        for pupil in pupils_of(db, class_id)
        if pupil.id not in kept
    ]


def open_assignments(db: Session, pupil: Pupil) -> list[Assignment]:
    return [assignment for assignment in assignments_of(db, pupil.class_id) if assignment.open_to_pupils]


def open_assignment(db: Session, pupil_id: str, assignment_id: str) -> Assignment:
    assignment = get_row(db, Assignment, assignment_id)
    if assignment.class_id != get_row(db, Pupil, pupil_id).class_id or not assignment.open_to_pupils:
        raise NotFoundError("This reading is closed. Ask your teacher.", "这次朗读已经结束了，请问问老师。")
    return assignment


def own_readings(db: Session, pupil_id: str, assignment_id: str) -> list[Reading]:
    """The latest first. A file matched by its name may be another child's, until the teacher has checked."""
    query = select(Reading).filter_by(pupil_id=pupil_id, assignment_id=assignment_id)
    return list(db.scalars(query.where(Reading.practice | Reading.checked).order_by(Reading.created.desc())))


def send_practice(store: Store, pupil_id: str, assignment_id: str, file: BinaryIO) -> None:
    with store.reading() as db:
        open_assignment(db, pupil_id, assignment_id)
        name, tries = get_row(db, Pupil, pupil_id).name, len(own_readings(db, pupil_id, assignment_id))
    if tries >= MAX_TRIES:
        raise InputError(
            f"You have read this {MAX_TRIES} times, which is the most. Ask your teacher for another passage.",
            f"这篇文章你已经读了 {MAX_TRIES} 遍，不能再交了。请老师布置一篇新的吧。",
        )
    if len(content := file.read(MAX_RECORDING_BYTES + 1)) > MAX_RECORDING_BYTES:
        raise too_large(MAX_RECORDING_BYTES)
    hand_in(store, assignment_id, pupil_id, f"{name} ({tries + 1})", content, practice=True)
