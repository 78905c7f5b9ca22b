"""Scoring in the background. The queue is the database, so it outlasts a restart and can be shared."""

import logging
import threading
from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import ColumnElement, Select, or_, select, update
from sqlalchemy.orm import Session

from intone.classroom.marks import keep_result
from intone.db.base import new_id, now
from intone.db.classroom import Assignment, Reading, ReadingState
from intone.db.store import Store, get_row
from intone.errors import AudioError, IntoneError, WrongPassageError
from intone.messages import Message
from intone.registry.reading_results import ReadingOptions, ReadingResult

LEASE = timedelta(seconds=8)
"""How long the one reading that a killed process was scoring has to wait."""
MAX_ATTEMPTS = 3

_POLL_SECONDS = 2
_UNEXPECTED = Message("Scoring failed. The server's log has the details.", "评分出错，详情请查看服务器日志。")
_KEPT_STOPPING = Message(
    "Intone stopped each time that it scored this recording.", "每次为这段录音评分时 Intone 都中断了。"
)
_log = logging.getLogger(__name__)


def score_again(db: Session, *which: ColumnElement[bool]) -> None:
    """Queue readings anew. Their old results stand meanwhile, and one being worked out is dropped."""
    queued = update(Reading).where(*which).values(state="waiting", worker=None, lease_until=None, attempts=0)
    db.execute(queued.execution_options(synchronize_session=False))


class ScoringQueue:
    """Scores waiting readings one at a time, holding a lease on each that it renews while it lives."""

    def __init__(self, store: Store) -> None:
        self._store, self._id = store, new_id()
        self._woken, self._stopping = threading.Event(), False
        self._worker = threading.Thread(target=self._work, name="class scoring", daemon=True)

    def start(self) -> None:
        self._worker.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Finish the reading in hand, and leave the rest for the next start."""
        self._stopping = True
        self.wake()
        self._worker.join()

    def score_next(self) -> bool:
        """Score one reading, and say whether there was one."""
        claimed = self._claim()
        if claimed is None:
            return False
        reading, assignment = claimed
        done = threading.Event()
        threading.Thread(target=self._renew, args=(reading.id, done), daemon=True).start()
        try:
            self._finish(reading.id, *self._score(reading, assignment))
        finally:
            done.set()
        return True

    def _work(self) -> None:
        while not self._stopping:
            try:
                if self.score_next():
                    continue
            except Exception:  # Such as a full disk, which may clear.
                _log.exception("The scoring queue could not use the store")
            # Nothing wakes it for another process's readings, or for a lease that lapses.
            self._woken.wait(_POLL_SECONDS)
            self._woken.clear()

    def _claim(self) -> tuple[Reading, Assignment] | None:
        with self._store.reading() as db:
            if db.scalar(_next_waiting()) is None:  # Spares an idle server the write lock.
                return None
        with self._store.transaction() as db:
            reading = db.scalar(_next_waiting().with_for_update(skip_locked=True, of=Reading))
            if reading is None:
                return None
            reading.worker, reading.lease_until = self._id, now() + LEASE
            reading.attempts += 1
            return reading, get_row(db, Assignment, reading.assignment_id)

    def _renew(self, reading_id: str, done: threading.Event) -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with self._store.transaction() as db:
                held = update(Reading).filter_by(id=reading_id, worker=self._id)
                db.execute(held.values(lease_until=now() + LEASE))

    def _score(
        self, reading: Reading, assignment: Assignment
    ) -> tuple[ReadingState, ReadingResult | Message]:
        from intone.analysis.reading import score_reading

        if reading.attempts > MAX_ATTEMPTS:
            return "failed", _KEPT_STOPPING
        try:
            audio, options = self._store.audio(reading.recording_id), ReadingOptions(**assignment.options)
            return "scored", score_reading(
                audio, assignment.passage.text, scorer=assignment.scorer, options=options
            )
        except (AudioError, WrongPassageError) as error:
            return "refused", error.message
        except IntoneError as error:
            return "failed", error.message
        except Exception:  # A plugin can fail in any way, and must not stop the class.
            _log.exception("A reading could not be scored")
            return "failed", _UNEXPECTED

    def _finish(self, reading_id: str, state: ReadingState, outcome: ReadingResult | Message) -> None:
        with self._store.transaction() as db:
            held = select(Reading).filter_by(id=reading_id, worker=self._id)
            reading = db.scalar(held.with_for_update(of=Reading))
            if reading is None:  # Deleted, queued anew or taken over meanwhile.
                return
            reading.state, reading.worker, reading.lease_until = state, None, None
            reading.error = asdict(outcome) if isinstance(outcome, Message) else None
            if isinstance(outcome, ReadingResult):
                keep_result(db, reading, outcome)


def _next_waiting() -> Select[Reading]:
    unclaimed = or_(Reading.lease_until.is_(None), Reading.lease_until < now())
    # The newest first: a child is waiting for it, while nobody waits for a term's readings scored again.
    return (
        select(Reading).where(Reading.state == "waiting", unclaimed).order_by(Reading.created.desc()).limit(1)
    )
