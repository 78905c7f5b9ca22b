"""Keeps a SQLite database on a storage bucket, where only whole files that are written once are safe.

The bucket holds the truth, and the local database is a working copy. Each transaction's statements go into a
numbered change file, which is closed before the transaction commits. Now and then a snapshot replaces all the
files before it. SQLite's `user_version` holds the number of the working copy's last change.
"""

import gzip
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import Connection, event

from intone.db.audio_files import write_once
from intone.db.engines import BUSY_SECONDS
from intone.db.faults import StorageError

SNAPSHOT_EVERY = 500
"""Changes. Start-up fetches each of those since the snapshot from the bucket."""

Statement = tuple[str, list[Any]]
"""SQL, and the parameters of each time that it ran."""

_log = logging.getLogger(__name__)


class Journal:
    def __init__(self, folder: Path, working_copy: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder, self._working_copy = folder, working_copy
        self.lock = FileLock(working_copy.with_suffix(".lock"))
        """Held from `catch_up` until a transaction has ended. A bucket's own locks cannot be relied on."""
        with self.lock:
            self._rebuild()

    def catch_up(self) -> None:
        """Take in what others have written, as a Space's old container does while its new one starts."""
        with self._connect() as copy:
            position = _position(copy)
            if max(self._numbers("snapshot"), default=0) > position:
                self._rebuild()
            elif self._path(position + 1, "change").exists():
                self._drop_unfinished()
                self._replay_changes(copy, position)

    @contextmanager
    def recording(self, connection: Connection) -> Iterator[None]:
        """Write what the block changes to the bucket. The caller commits afterwards."""
        statements: list[Statement] = []

        def note(_: Connection, cursor: Any, sql: str, parameters: Any, *rest: Any) -> None:
            if not sql.lstrip().startswith(("SELECT", "PRAGMA")):
                statements.append((sql, parameters if isinstance(parameters, list) else [parameters]))

        event.listen(connection, "after_cursor_execute", note)
        yield
        if statements:
            number = connection.exec_driver_sql("PRAGMA user_version").scalar_one() + 1
            connection.exec_driver_sql(f"PRAGMA user_version = {number}")
            _write(self._path(number, "change"), statements)

    def compact(self, *, now: bool) -> None:
        """Replace the files with a snapshot: `now`, to be rid of deleted rows, or when there are many."""
        with self._connect() as copy:
            position = _position(copy)
            if position - max(self._numbers("snapshot"), default=0) < (1 if now else SNAPSHOT_EVERY):
                return
            snapshot = self._path(position, "snapshot")
            try:
                _write(snapshot, ((sql, [()]) for sql in copy.iterdump()))
            except StorageError:
                _log.exception("No snapshot could be written to the bucket")  # The changes still hold it all.
                return
        # The newest first, so that while its last change is there, a snapshot can be done without.
        for path in sorted(self._folder.glob("*.gz"), reverse=True):
            if path.name < snapshot.name:
                path.unlink(missing_ok=True)

    def _rebuild(self) -> None:
        self._drop_unfinished()
        start = max(self._numbers("snapshot"), default=0)
        with closing(sqlite3.connect("", isolation_level=None)) as fresh, self._connect() as copy:
            if start:
                _replay(fresh, self._path(start, "snapshot"))
            self._replay_changes(fresh, start)
            fresh.backup(copy)

    def _replay_changes(self, database: sqlite3.Connection, after: int) -> None:
        end = max([after, *self._numbers("change")])
        while self._path(end + 1, "change").exists():  # A mount's listing can lag behind.
            end += 1
        database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
        for number in range(after + 1, end + 1):
            _replay(database, self._path(number, "change"))
        database.execute(f"PRAGMA user_version = {end}")
        database.execute("COMMIT")

    def _drop_unfinished(self) -> None:
        """A crash can leave the last file half written, and nobody was told that it was saved."""
        last = max(self._folder.glob("*.gz"), default=None)
        if last and self._path(_number(last), "change").exists() and _read(last) is None:
            last.unlink()

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._working_copy, timeout=BUSY_SECONDS, isolation_level=None))

    def _path(self, number: int, kind: str) -> Path:
        return self._folder / f"{number:012}.{kind}.gz"

    def _numbers(self, kind: str) -> list[int]:
        return [_number(path) for path in self._folder.glob(f"*.{kind}.gz")]


def _number(path: Path) -> int:
    return int(path.name.partition(".")[0])


def _position(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _write(path: Path, statements: Iterable[Statement]) -> None:
    text = json.dumps(list(statements), ensure_ascii=False, default=lambda blob: {"hex": blob.hex()})
    write_once(path, gzip.compress(text.encode(), compresslevel=1))


def _read(path: Path) -> list[Statement] | None:
    """None if the file is missing, cut short or damaged, which gzip's checksum tells."""
    try:
        return json.loads(
            gzip.decompress(path.read_bytes()), object_hook=lambda blob: bytes.fromhex(blob["hex"])
        )
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error, ValueError):
        return None


def _replay(database: sqlite3.Connection, path: Path) -> None:
    statements = _read(path)
    if statements is None:
        raise StorageError(
            f"The bucket's file {path} is missing or damaged. "
            "Put it back, or restore a backup into an empty bucket.",
            f"存储桶中的文件 {path} 缺失或已损坏。请放回该文件，或将备份恢复到空的存储桶中。",
        )
    for sql, rows in statements:
        for parameters in rows:
            database.execute(sql, parameters).fetchall()
