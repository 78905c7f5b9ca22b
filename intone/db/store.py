"""The database and the audio that belongs to it, changed together or not at all."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import delete, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from intone.db.audio_files import AudioFolder
from intone.db.backup import keep_backup
from intone.db.base import Base, NotFoundError, all_tables, new_id
from intone.db.contents import KeptModel, fetch_models, get_audio, put_audio
from intone.db.engines import BUSY_SECONDS, postgresql_engine, sqlite_engine
from intone.db.faults import naming_faults, reason_of
from intone.db.journal import Journal
from intone.db.recordings import StoredRecording
from intone.db.schema import is_current, migrate, revision_of
from intone.db.storage import Storage
from intone.errors import InputError
from intone.folders import models_folder
from intone.registry.weights import fingerprint

_Row = TypeVar("_Row", bound=Base)
_log = logging.getLogger(__name__)


class Store:
    def __init__(self, storage: Storage) -> None:
        self.storage, self._journal = storage, None
        self._playable_folder = storage.folder / "playable"
        storage.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._playable_folder.mkdir(mode=0o700, exist_ok=True)
        self._audio_files = AudioFolder(storage.files / "audio")
        # SQLite's own waiting polls, which starves some of many writers. A lock makes them queue.
        self._writing = threading.RLock()
        if storage.database_url:
            self.engine = postgresql_engine(storage.database_url)
        elif storage.bucket:
            self._journal = Journal(storage.bucket / "journal", storage.folder / "bucket.db")
            self.engine = sqlite_engine(storage.folder / "bucket.db")
        else:
            self.engine = sqlite_engine(storage.folder / "intone.db")
        all_tables()
        self._upgrade()
        self.refresh()

    @classmethod
    def open(cls, where: Storage | Path | None = None) -> Self:
        """The store in a folder, or by default where the environment says, created or migrated as needed."""
        storage = Storage(where) if isinstance(where, Path) else where or Storage.from_environment()
        try:
            return cls(storage)
        except (OSError, DBAPIError, sqlite3.Error) as error:
            reason = reason_of(error)
            if storage.remote:
                raise InputError(
                    f"The database or bucket cannot be used: {reason}", f"无法使用数据库或存储桶：{reason}"
                ) from error
            raise InputError(
                f"The data folder {storage.folder} cannot be used: {reason}. INTONE_HOME chooses another.",
                f"无法使用数据文件夹 {storage.folder}：{reason}。可用 INTONE_HOME 另选位置。",
            ) from error

    def close(self) -> None:
        self.engine.dispose()

    def reading(self) -> Session:
        """A session for a `with` block that only reads. It never waits for a writer."""
        return Session(self.engine)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Every write goes through here, one at a time: keep the block short, and never nest two."""
        engine = self.engine.execution_options(writes=True)
        with self._sole_writer(), Session(engine, expire_on_commit=False, info={"added": []}) as db:
            try:
                with db.begin():
                    with self._journal.recording(db.connection()) if self._journal else nullcontext():
                        yield db
                        db.flush()
                    if self.storage.remote:  # From here on, the rows may be kept even if this fails.
                        db.info["added"] = []
            except BaseException:
                self._remove_audio(db.info["added"])
                raise
            self._remove_audio(db.info.get("deleted", []))
            if self._journal:
                self._journal.compact(now="deleted" in db.info)
        if "deleted" in db.info:
            self._erase_log()

    def refresh(self) -> None:
        """Bring this machine's copies in step with what other machines have done."""
        if not self.storage.remote:
            return
        with self._sole_writer():
            pass  # Becoming the writer catches up with a bucket.
        played = [path.stem for path in self._playable_folder.glob("*.mp3")]
        with self.reading() as db:
            fetch_models(db, models_folder())
            present = set(db.scalars(select(StoredRecording.id))) if played else set()
        for recording_id in set(played) - present:
            self.playable_path(recording_id).unlink(missing_ok=True)

    def add_recording(
        self, db: Session, content: bytes, name: str, seconds: float | None = None
    ) -> StoredRecording:
        recording = StoredRecording(id=new_id(), name=name, fingerprint=fingerprint(content), seconds=seconds)
        db.add(recording)
        db.flush()
        self.write_audio(db, recording.id, content)
        return recording

    def delete_recordings(self, db: Session, recording_ids: Iterable[str]) -> None:
        """Remove recordings, every row that refers to them and, once committed, their audio."""
        deleted = db.info.setdefault("deleted", [])
        for recording_id in list(recording_ids):
            gone = delete(StoredRecording).where(StoredRecording.id == recording_id)
            deleted += db.scalars(gone.returning(StoredRecording.id))

    def audio(self, recording_id: str) -> bytes:
        """A recording's file, as it was given."""
        with self.reading() as db:
            get_row(db, StoredRecording, recording_id)
            content = self.read_audio(db, recording_id)
        if content is None:
            raise NotFoundError(
                "The recording's audio is missing from the data folder.", "数据文件夹中找不到这段录音的音频。"
            )
        return content

    def read_audio(self, db: Session, recording_id: str) -> bytes | None:
        in_database = get_audio(db, recording_id) if self.storage.database_url else None
        return self._audio_files.get(recording_id) if in_database is None else in_database

    def write_audio(self, db: Session, recording_id: str, content: bytes) -> None:
        if self.storage.database_url and not self.storage.bucket:
            put_audio(db, recording_id, content)
        elif self._audio_files.get(recording_id) != content:  # A restored one may be here already.
            self._audio_files.delete(recording_id)
            self._audio_files.put(recording_id, content)
            db.info["added"].append(recording_id)

    def keep_model(self, db: Session, path: Path) -> None:
        """Have a file in the models folder outlast this machine's disk, and reach the other machines."""
        if self.storage.remote:
            db.merge(KeptModel(path=path.relative_to(models_folder()).as_posix(), content=path.read_bytes()))

    def playable_path(self, recording_id: str) -> Path:
        """Where a copy for browsers belongs, so that it is deleted with the recording."""
        return self._playable_folder / f"{recording_id}.mp3"

    @contextmanager
    def _sole_writer(self) -> Iterator[None]:
        with naming_faults(), self._writing, ExitStack() as stack:
            if self._journal:
                stack.enter_context(self._journal.lock)
                self._journal.catch_up()
            yield

    def _remove_audio(self, recording_ids: list[str]) -> None:
        for recording_id in recording_ids:
            self._audio_files.delete(recording_id)
            self.playable_path(recording_id).unlink(missing_ok=True)

    def _erase_log(self) -> None:
        """Deleted rows would otherwise stay readable in SQLite's write-ahead log."""
        if self.engine.dialect.name == "sqlite":
            with self.engine.raw_connection() as connection:
                # A reader that outlasts this wait leaves the erasing to the next deletion, or to closing.
                for pragma in (
                    "busy_timeout=2000",
                    "wal_checkpoint(TRUNCATE)",
                    f"busy_timeout={BUSY_SECONDS * 1000}",
                ):
                    connection.cursor().execute(f"PRAGMA {pragma}").fetchall()

    def _upgrade(self) -> None:
        with self.engine.connect() as connection:
            revision = revision_of(connection)
        if is_current(revision):
            return
        if revision:
            _log.warning("Before migrating, the data was backed up to %s", keep_backup(self, "migration"))
        with self.transaction() as db:
            migrate(db.connection())


def get_row(db: Session, table: type[_Row], key: Any) -> _Row:
    """The row with this primary key, or `NotFoundError`."""
    row = db.get(table, key)
    if row is None:
        raise NotFoundError
    return row
