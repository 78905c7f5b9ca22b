"""The recordings in a study."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from intone.db.panel import Item, Purpose, Study
from intone.db.recordings import StoredRecording
from intone.db.store import Store, get_row
from intone.errors import InputError
from intone.messages import Language
from intone.panel.matching import NameIndex
from intone.panel.rounds import fill_queues
from intone.panel.studies import takes_recordings


@dataclass(frozen=True, kw_only=True)
class Entry:
    recording_id: str
    passage: str
    language: Language
    reader: str = ""
    """The same for all of one person's recordings. Experts never see it."""
    age: float | None = None
    name: str = ""
    """What tables call the recording. By default, its file's name."""


def add_stored(db: Session, study_id: str, entries: Iterable[Entry], *, owned: bool = False) -> int:
    """Add recordings that are not in the study already, and return how many that was."""
    require_room(get_row(db, Study, study_id))
    items = list(db.scalars(select(Item).where(Item.study_id == study_id)))
    names, present = {item.name for item in items}, set(db.scalars(fingerprints_in(study_id)))
    without_audio = {item.id: item for item in items if item.recording_id is None}
    index = NameIndex((item.name, item.id) for item in without_audio.values())
    added = 0
    for entry in entries:
        recording = get_row(db, StoredRecording, entry.recording_id)
        if recording.fingerprint in present:
            continue
        present.add(recording.fingerprint)
        name = entry.name or recording.name
        found = index.find(name) or index.find(recording.name)
        if len(found) == 1 and found[0] in without_audio:
            item = without_audio.pop(found[0])
        else:
            numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
            item = Item(study_id=study_id, name=next(free for free in numbered if free not in names))
            names.add(item.name)
            db.add(item)
        item.recording_id, item.owns_recording = recording.id, owned
        item.passage, item.language = entry.passage, entry.language
        item.reader, item.age = entry.reader, entry.age
        added += 1
    fill_queues(db, study_id)
    return added


def require_room(study: Study) -> None:
    if not takes_recordings(study):
        raise InputError(
            "The first round is closed, so no recording can be added. Start a new study.",
            "第一轮已结束，不能再添加录音。请新建一项评审。",
        )


def fingerprints_in(study_id: str) -> Select[str]:
    return select(StoredRecording.fingerprint).join(Item).where(Item.study_id == study_id)


def set_purpose(db: Session, item: Item, purpose: Purpose, reference: float | None) -> None:
    if purpose != item.purpose and get_row(db, Study, item.study_id).round:
        raise InputError(
            "Anchors and practice recordings are chosen before the study starts.",
            "样例录音和练习录音需要在评审开始前选定。",
        )
    if purpose == "anchor" and reference is None:
        raise InputError("An anchor needs the rating that it stands for.", "样例录音需要填写参考分。")
    item.purpose, item.reference = purpose, reference


def remove_item(store: Store, db: Session, item: Item) -> None:
    """Its ratings go too, and its audio unless that came from a class."""
    if item.recording_id and item.owns_recording:
        store.delete_recordings(db, [item.recording_id])
    else:
        db.delete(item)
