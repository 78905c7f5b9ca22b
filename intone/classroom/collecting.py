"""Taking recordings in, and settling whose each one is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import BinaryIO

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from intone.classroom.classes import pupils_of
from intone.classroom.matching import Matcher
from intone.classroom.rosters import Entry
from intone.db.base import NotFoundError
from intone.db.classroom import Assignment, Pupil, Reading
from intone.db.recordings import StoredRecording
from intone.db.store import Store, get_row
from intone.errors import InputError
from intone.files.archives import is_clutter, read_upload, zip_members
from intone.messages import Message
from intone.registry.weights import fingerprint

_NAME_LENGTH = 255
_DOCUMENTS = {".txt", ".csv", ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".jpg", ".jpeg", ".png", ".heic"}
_ARCHIVES = {".zip", ".rar", ".7z"}


@dataclass
class Intake:
    added: int = 0
    already_here: int = 0
    left_out: list[tuple[str, Message]] = field(default_factory=list)


def collect(store: Store, assignment_id: str, file_name: str, file: BinaryIO) -> Intake:
    """Take in a recording or a zip of them. Each is saved by itself, and giving it again changes nothing."""
    with store.reading() as db:
        assignment = get_row(db, Assignment, assignment_id)
        matcher = matcher_for(assignment, pupils_of(db, assignment.class_id))
    intake = Intake()
    for name, content in _recordings(file_name, file, intake):
        name = name.replace("\0", "")[-_NAME_LENGTH:]
        if hand_in(store, assignment_id, matcher.match(name).pupil_id, name, content):
            intake.added += 1
        else:
            intake.already_here += 1
    return intake


def _recordings(file_name: str, file: BinaryIO, intake: Intake) -> Iterator[tuple[str, bytes]]:
    readers = [] if is_clutter(file_name) else [(file_name, lambda: read_upload(file))]
    try:
        if _suffix(file_name) == ".zip":
            members = zip_members(file)
            # A pupil may send one recording in a zip that carries their name.
            folder = f"{PurePosixPath(file_name).stem}/" if len(members) == 1 else ""
            readers = [(folder + member.name, member.read) for member in members]
    except InputError as error:
        intake.left_out.append((file_name, error.message))
        return
    for name, read in readers:
        try:
            _require_recording(name)
            yield name, read()
        except InputError as error:
            intake.left_out.append((name, error.message))


def _require_recording(name: str) -> None:
    if _suffix(name) in _DOCUMENTS:
        raise InputError("This is not a recording.", "这不是录音文件。")
    if _suffix(name) in _ARCHIVES:
        raise InputError("Unpack this archive and add its files.", "请先解压这个压缩包，再添加其中的文件。")


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def hand_in(
    store: Store,
    assignment_id: str,
    pupil_id: str | None,
    name: str,
    content: bytes,
    *,
    practice: bool = False,
    chosen: bool = False,
) -> bool:
    """Save a recording to be scored, unless it is here already."""
    mark = fingerprint(content)
    with store.transaction() as db:
        assignment = get_row(db, Assignment, assignment_id)
        _require_in_class(db, assignment, pupil_id)
        same = select(StoredRecording.id).where(StoredRecording.fingerprint == mark)
        for twin in db.scalars(select(Reading).where(Reading.recording_id.in_(same))):
            if twin.assignment_id != assignment_id:
                continue
            if twin.pupil_id is None and pupil_id:  # The file has been renamed to match.
                twin.pupil_id, twin.recording.name = pupil_id, name
            if chosen and twin.pupil_id == pupil_id:
                choose(db, twin)
            # A file that the teacher gave to another pupil stays theirs when it is dropped again.
            # Otherwise the same sound for another pupil is kept, so that the teacher is shown both.
            if pupil_id in {None, twin.pupil_id} or (twin.recording.name == name and not chosen):
                return False
        recording = store.add_recording(db, content, name)
        reading = Reading(
            assignment_id=assignment_id, pupil_id=pupil_id, recording=recording, practice=practice
        )
        db.add(reading)
        db.flush()
        if not practice:
            choose(db, reading, chosen=chosen)
    return True


def matcher_for(assignment: Assignment, pupils: list[Pupil]) -> Matcher:
    return Matcher({pupil.id: Entry(pupil.name, pupil.number) for pupil in pupils}, assignment.passage.title)


def match_again(db: Session, class_id: str) -> None:
    """After the roster has changed, find owners for the files that had none."""
    pupils = pupils_of(db, class_id)
    unmatched = select(Reading).where(Reading.pupil_id.is_(None))
    having = Assignment.id.in_(unmatched.with_only_columns(Reading.assignment_id))
    for assignment in db.scalars(select(Assignment).where(Assignment.class_id == class_id, having)):
        matcher = matcher_for(assignment, pupils)
        for reading in db.scalars(unmatched.where(Reading.assignment_id == assignment.id)):
            reading.pupil_id = matcher.match(reading.recording.name).pupil_id


def give_to(db: Session, reading: Reading, pupil_id: str) -> None:
    _require_in_class(db, get_row(db, Assignment, reading.assignment_id), pupil_id)
    if pupil_id != reading.pupil_id:
        reading.pupil_id, reading.practice = pupil_id, False
        choose(db, reading, chosen=False)


def choose(db: Session, reading: Reading, *, chosen: bool = True) -> None:
    """Make this the one of the pupil's readings that counts or, if not `chosen`, open the choice again."""
    others = update(Reading).filter_by(assignment_id=reading.assignment_id, pupil_id=reading.pupil_id)
    db.execute(others.values(chosen=chosen and Reading.id == reading.id))


def _require_in_class(db: Session, assignment: Assignment, pupil_id: str | None) -> None:
    if pupil_id is not None and get_row(db, Pupil, pupil_id).class_id != assignment.class_id:
        raise NotFoundError
