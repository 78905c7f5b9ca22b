"""Setting a passage for a class."""

from dataclasses import asdict
from datetime import date

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.classroom.scoring import score_again
from intone.db.classroom import Assignment, Reading, SavedPassage, SchoolClass
from intone.registry.reading_results import DEFAULT_SCORER, ReadingOptions


def assign(db: Session, school_class: SchoolClass, passage: SavedPassage, day: date) -> Assignment:
    """It is marked as the class's latest in that language was, so that a pupil's scores can be compared."""
    earlier = (a for a in assignments_of(db, school_class.id) if a.passage.language == passage.language)
    latest = next(earlier, None)
    assignment = Assignment(
        school_class=school_class,
        passage=passage,
        day=day,
        scorer=latest.scorer if latest else DEFAULT_SCORER,
        options=latest.options if latest else asdict(ReadingOptions()),
    )
    db.add(assignment)
    db.flush()
    return assignment


def assignments_of(db: Session, class_id: str) -> list[Assignment]:
    """The latest first."""
    query = select(Assignment).where(Assignment.class_id == class_id)
    return list(db.scalars(query.order_by(Assignment.day.desc(), Assignment.created.desc())))


def change_marking(db: Session, assignment: Assignment, scorer: str, options: ReadingOptions) -> None:
    if (scorer, asdict(options)) != (assignment.scorer, assignment.options):
        assignment.scorer, assignment.options = scorer, asdict(options)
        score_again(db, Reading.assignment_id == assignment.id)
