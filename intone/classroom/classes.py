"""Classes and their pupils."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from intone.classroom.norms import GRADES
from intone.classroom.rosters import MAX_PUPILS, Entry, too_many_pupils
from intone.db.classroom import Pupil, SchoolClass
from intone.errors import InputError
from intone.files.names import name_key, tidy_name


def save_class(db: Session, school_class: SchoolClass, name: str, grade: int | None = None) -> SchoolClass:
    if grade is not None and grade not in GRADES:
        raise InputError("The norms cover grades 1 to 6.", "常模只涵盖一至六年级。")
    school_class.name, school_class.grade = tidy_name(name), grade
    db.add(school_class)
    db.flush()
    return school_class


def classes_with_sizes(db: Session) -> list[tuple[SchoolClass, int]]:
    size = select(func.count()).where(Pupil.class_id == SchoolClass.id).scalar_subquery()
    return list(db.execute(select(SchoolClass, size).order_by(SchoolClass.created.desc())))


def pupils_of(db: Session, class_id: str) -> list[Pupil]:
    return list(db.scalars(select(Pupil).where(Pupil.class_id == class_id).order_by(Pupil.position)))


def add_pupils(db: Session, class_id: str, entries: Sequence[Entry]) -> int:
    """Add those who are not in the class yet, and return how many, so that a list can be imported again."""
    if len(entries) > MAX_PUPILS:
        raise too_many_pupils()
    pupils = pupils_of(db, class_id)
    before, position = len(pupils), max((pupil.position for pupil in pupils), default=0)
    _require_told_apart(entries)
    by_number = {_number_key(pupil.number): pupil for pupil in pupils if pupil.number}
    by_name = {name_key(pupil.name): pupil for pupil in pupils}
    for entry in entries:
        holder, namesake = by_number.get(_number_key(entry.number)), by_name.get(name_key(entry.name))
        if holder and name_key(holder.name) != name_key(entry.name):
            raise _number_taken(entry, holder.name)
        if holder or (namesake and not entry.number):
            continue
        if namesake and not namesake.number:
            pupil = namesake
        else:
            pupil = Pupil(class_id=class_id, name=entry.name, position=(position := position + 1))
            pupils.append(pupil)
        pupil.number = entry.number
        if entry.number:
            by_number[_number_key(entry.number)] = pupil
    if len(pupils) > MAX_PUPILS:
        raise too_many_pupils()
    db.add_all(pupils)
    db.flush()
    return len(pupils) - before


def change_pupil(db: Session, pupil: Pupil, entry: Entry) -> None:
    for other in pupils_of(db, pupil.class_id):
        if other is not pupil and entry.number and _number_key(other.number) == _number_key(entry.number):
            raise _number_taken(entry, other.name)
    pupil.name, pupil.number = entry.name, entry.number


def _require_told_apart(entries: Sequence[Entry]) -> None:
    names = Counter(name_key(entry.name) for entry in entries)
    for entry in entries:
        if not entry.number and names[name_key(entry.name)] > 1:
            raise InputError(
                f"“{entry.name}” is listed twice. If these are two pupils, give each a number.",
                f"名单中“{entry.name}”出现了两次。如果是两名同名学生，请分别写上学号。",
            )


def _number_key(number: str) -> str:
    # Excel drops the zeros of 007.
    return number and f"#{number.casefold().lstrip('0')}"


def _number_taken(entry: Entry, holder: str) -> InputError:
    return InputError(
        f"“{entry.name}” and “{holder}” both have the number {entry.number}. Change one.",
        f"“{entry.name}”和“{holder}”的学号都是 {entry.number}，请修改其中一个。",
    )
