"""Pupils' figures from one assignment to the next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import distinct, func, select
from sqlalchemy.orm import Session

from intone.classroom.overview import COUNTED_FIRST, norm_of
from intone.db.classroom import Assignment, Pupil, Reading


class Point(NamedTuple):
    assignment: Assignment
    reading_id: str
    total: float
    correct_per_minute: float

    @property
    def norm_median(self) -> int | None:
        norm = norm_of(self.assignment)
        return norm.median if norm else None


def trends(
    db: Session, assignments: Sequence[Assignment], pupil: Pupil | None = None
) -> dict[str, list[Point]]:
    """By pupil, the reading that counts for each of `assignments`, the earliest first."""
    by_id = {assignment.id: assignment for assignment in assignments}
    query = select(
        Reading.pupil_id, Reading.assignment_id, Reading.id, Reading.total, Reading.correct_per_minute
    )
    query = query.where(Reading.assignment_id.in_(by_id), Reading.total.is_not(None))
    query = query.where(Reading.pupil_id == pupil.id if pupil else Reading.pupil_id.is_not(None))
    counted: dict[str, dict[str, Point]] = defaultdict(dict)
    for pupil_id, assignment_id, reading_id, total, rate in db.execute(query.order_by(*COUNTED_FIRST)):
        point = Point(by_id[assignment_id], reading_id, total or 0, rate or 0)
        counted[assignment_id].setdefault(str(pupil_id), point)
    points = defaultdict(list)
    for assignment in sorted(assignments, key=lambda assignment: (assignment.day, assignment.created)):
        for reader, point in counted[assignment.id].items():
            points[reader].append(point)
    return points


def pupils_scored(db: Session, class_id: str) -> dict[str, int]:
    """By assignment."""
    of_class = Reading.assignment_id.in_(select(Assignment.id).where(Assignment.class_id == class_id))
    counts = select(Reading.assignment_id, func.count(distinct(Reading.pupil_id)))
    return dict(
        db.execute(counts.where(of_class, Reading.total.is_not(None)).group_by(Reading.assignment_id)).all()
    )


def readings_of(db: Session, pupil: Pupil) -> list[Reading]:
    """The latest first."""
    query = select(Reading).filter_by(pupil_id=pupil.id).join(Assignment)
    return list(db.scalars(query.order_by(Assignment.day.desc(), Reading.created.desc())))
