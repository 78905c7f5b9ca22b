"""The owner's own analyses, and the readings that visitors offered for rating."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, joinedload

from intone.db.base import NotFoundError
from intone.db.recordings import Origin, StoredResult
from intone.db.store import Store
from intone.registry.emotion_results import EmotionResult
from intone.registry.reading_results import ReadingResult

IN_HISTORY = StoredResult.origin.in_(("history", "visitor"))
MAX_OFFERED = 500
"""Visitors' recordings in History, so that strangers cannot fill the storage."""


def save_result(
    store: Store, result: EmotionResult | ReadingResult, audio: bytes, name: str, origin: Origin = "history"
) -> str:
    """Keep a result with its recording, and return the result's id."""
    with store.transaction() as db:
        row = StoredResult.of(result, store.add_recording(db, audio, name, result.seconds).id, origin)
        db.add(row)
    return row.id


def has_room_for_visitors(store: Store) -> bool:
    with store.reading() as db:
        return db.scalars(select(func.count()).where(StoredResult.origin == "visitor")).one() < MAX_OFFERED


def count_entries(db: Session) -> int:
    return db.scalars(select(func.count()).where(IN_HISTORY)).one()


def list_entries(db: Session, skip: int = 0, limit: int | None = None) -> Iterator[StoredResult]:
    """The newest first."""
    return iter(db.scalars(_entries().order_by(StoredResult.created.desc()).offset(skip).limit(limit)))


def get_entry(db: Session, result_id: str) -> StoredResult:
    row = db.scalar(_entries().where(StoredResult.id == result_id))
    if row is None:
        raise NotFoundError
    return row


def delete_entries(store: Store, result_ids: Iterable[str]) -> None:
    with store.transaction() as db:
        chosen = select(StoredResult.recording_id).where(IN_HISTORY, StoredResult.id.in_(result_ids))
        store.delete_recordings(db, db.scalars(chosen))


def _entries() -> Select[StoredResult]:
    return select(StoredResult).where(IN_HISTORY).options(joinedload(StoredResult.recording))
