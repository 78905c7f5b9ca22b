"""The database and the audio that belongs to it, changed together or not at all."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, Connection, Engine, create_engine, delete, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from intone.db.audio_files import AudioFiles, AudioFolder
from intone.db.base import Base, NotFoundError, all_tables, new_id
from intone.db.recordings import StoredRecording
from intone.errors import InputError
from intone.folders import data_folder
from intone.registry.weights import fingerprint

_Row = TypeVar("_Row", bound=Base)
_BUSY_SECONDS = 60


class Store:
    def __init__(self, engine: Engine, audio_files: AudioFiles, playable_folder: Path) -> None:
        self.engine, self.audio_files, self._playable_folder = engine, audio_files, playable_folder
        # SQLite's own waiting polls, which starves some of many writers. A lock makes them queue.
        self._writing = threading.RLock()
        playable_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        all_tables()
        self._upgrade()

    @classmethod
    def open(cls, folder: Path | None = None) -> Self:
        """The store in `folder`, by default the user's data folder, created or migrated as needed."""
        folder = folder or data_folder()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return cls(
                _sqlite_engine(folder / "intone.db"), AudioFolder(folder / "audio"), folder / "playable"
            )
        except (OSError, DBAPIError) as error:
            reason = error.orig if isinstance(error, DBAPIError) else error.strerror
            raise InputError(
                f"The data folder {folder} cannot be used: {reason}. INTONE_HOME chooses another.",
                f"无法使用数据文件夹 {folder}：{reason}。可用 INTONE_HOME 另选位置。",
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
        with (
            self._writing,
            Session(engine, expire_on_commit=False, info={"added": []}) as db,
        ):
            try:
                with db.begin():
                    yield db
            except BaseException:
                self._remove_audio(db.info["added"])
                raise
        if "deleted" in db.info:
            self._remove_audio(db.info["deleted"])
            self._erase_log()

    def add_recording(
        self, db: Session, content: bytes, name: str, seconds: float | None = None
    ) -> StoredRecording:
        recording = StoredRecording(id=new_id(), name=name, fingerprint=fingerprint(content), seconds=seconds)
        db.info["added"].append(recording.id)
        self.audio_files.put(recording.id, content)
        db.add(recording)
        db.flush()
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
        try:
            return self.audio_files.get(recording_id)
        except FileNotFoundError as error:
            raise NotFoundError(
                "The recording's audio is missing from the data folder.", "数据文件夹中找不到这段录音的音频。"
            ) from error

    def playable_path(self, recording_id: str) -> Path:
        """Where a copy for browsers belongs, so that it is deleted with the recording."""
        return self._playable_folder / f"{recording_id}.mp3"

    def _remove_audio(self, recording_ids: list[str]) -> None:
        for recording_id in recording_ids:
            self.audio_files.delete(recording_id)
            self.playable_path(recording_id).unlink(missing_ok=True)

    def _erase_log(self) -> None:
        """Deleted rows would otherwise stay readable in SQLite's write-ahead log."""
        if self.engine.dialect.name == "sqlite":
            with self.engine.raw_connection() as connection:
                # A reader that outlasts this wait leaves the erasing to the next deletion, or to closing.
                for pragma in (
                    "busy_timeout=2000",
                    "wal_checkpoint(TRUNCATE)",
                    f"busy_timeout={_BUSY_SECONDS * 1000}",
                ):
                    connection.cursor().execute(f"PRAGMA {pragma}").fetchall()

    def _upgrade(self) -> None:
        config = Config()
        config.set_main_option("script_location", "intone.db:migrations")
        with self.transaction() as db:
            config.attributes["connection"] = db.connection()
            command.upgrade(config, "head")


def get_row(db: Session, table: type[_Row], key: Any) -> _Row:
    """The row with this primary key, or `NotFoundError`."""
    row = db.get(table, key)
    if row is None:
        raise NotFoundError
    return row


def _sqlite_engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,  # Or an error would put names and passages in the log.
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {setting}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes the lock before it reads, so what it read is still true when it commits.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
