"""Deleting for good. A recording takes its audio, cached copy, results and experts' ratings with it."""

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from intone.db.classroom import Assignment, Pupil, Reading, SchoolClass
from intone.db.links import Link
from intone.db.recordings import StoredRecording
from intone.db.store import Store


def delete_readings(store: Store, db: Session, which: ColumnElement[bool]) -> None:
    store.delete_recordings(db, db.scalars(select(Reading.recording_id).where(which)))


def delete_assignment(store: Store, db: Session, assignment_id: str) -> None:
    delete_readings(store, db, Reading.assignment_id == assignment_id)
    db.execute(delete(Assignment).where(Assignment.id == assignment_id))


def forget_pupils(store: Store, db: Session, which: ColumnElement[bool]) -> None:
    """The same files also go from History and from studies, where they may have been added separately."""
    pupils = select(Pupil.id).where(which)
    theirs = select(StoredRecording.fingerprint).join(Reading).where(Reading.pupil_id.in_(pupils))
    others = select(Reading.id).where(
        Reading.recording_id == StoredRecording.id,
        Reading.pupil_id.is_not(None),
        Reading.pupil_id.not_in(pupils),
    )
    copies = select(StoredRecording.id).where(
        StoredRecording.fingerprint.in_(theirs.correlate(None)), ~others.exists()
    )
    store.delete_recordings(db, db.scalars(copies))
    db.execute(delete(Link).where(Link.role == "pupil", Link.holder_id.in_(pupils)))
    db.execute(delete(Pupil).where(which))


def forget_class(store: Store, db: Session, class_id: str) -> None:
    forget_pupils(store, db, Pupil.class_id == class_id)
    delete_readings(store, db, Reading.assignment_id.in_(select(Assignment.id).filter_by(class_id=class_id)))
    db.execute(delete(SchoolClass).where(SchoolClass.id == class_id))
