"""Puts a backup into a store: all of it, or nothing."""

import json
import re
import zlib
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from sqlalchemy import ColumnElement, Connection, Date, DateTime, Table, delete, insert, select, true
from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session

from intone.db.backup import MANIFEST, keep_backup, row_tables
from intone.db.contents import write_model
from intone.db.engines import sqlite_engine
from intone.db.faults import reason_of, storage_fault
from intone.db.links import Link
from intone.db.recordings import StoredRecording
from intone.db.schema import is_current, migrate
from intone.db.store import Store
from intone.errors import InputError
from intone.folders import models_folder

_BATCH = 500
_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, StatementError)


def restore(store: Store, source: Path | IO[bytes], *, replace: bool = False) -> Path | None:
    """With `replace`, what the store holds is backed up first, and that file's path is returned.

    Raises:
        InputError: the store has data and there is no `replace`, or the backup is damaged or too new.
    """
    try:
        with ZipFile(source) as archive, TemporaryDirectory(dir=store.storage.folder) as folder:
            # A database of its own, in which the backup is checked and brought up to this release.
            engine = sqlite_engine(Path(folder) / "staged.db")
            try:
                with engine.begin() as staged:
                    _stage(archive, staged)
                    return _take_in(store, archive, staged, replace)
            finally:
                engine.dispose()
    except OSError as error:
        raise storage_fault(error) or InputError(
            f"The backup cannot be read: {reason_of(error)}.", f"无法读取备份：{reason_of(error)}。"
        ) from error
    except _DAMAGE as error:
        raise storage_fault(error) or InputError(
            "This file is not an Intone backup, or is damaged. Nothing was changed.",
            "此文件不是 Intone 备份，或已损坏。数据未作改动。",
        ) from error


def _stage(archive: ZipFile, staged: Connection) -> None:
    manifest = json.loads(archive.read(MANIFEST))
    is_current(manifest["revision"] or "")
    if archive.testzip():
        raise BadZipFile
    migrate(staged, manifest["revision"])
    for table in row_tables(staged):
        rows = _rows(archive, table)
        while batch := list(islice(rows, _BATCH)):
            staged.execute(insert(table), batch)
    migrate(staged)
    for recording_id in manifest["deleted"]:
        staged.execute(delete(StoredRecording).filter_by(id=recording_id))


def _rows(archive: ZipFile, table: Table) -> Iterator[dict[str, Any]]:
    times = {
        column.name: datetime if isinstance(column.type, DateTime) else date
        for column in table.columns
        if isinstance(column.type, Date | DateTime)
    }
    with archive.open(f"tables/{table.name}.jsonl") as lines:
        for row in map(json.loads, lines):
            yield row | {name: kind.fromisoformat(row[name]) for name, kind in times.items() if row[name]}


def _take_in(store: Store, archive: ZipFile, staged: Connection, replace: bool) -> Path | None:
    names, models, tables = set(archive.namelist()), _models(archive), row_tables(staged)
    arriving = set(staged.scalars(select(StoredRecording.id)))
    if not all(re.fullmatch("[0-9a-f]{32}", recording_id) for recording_id in arriving):
        raise ValueError("A recording's id becomes a file's name")
    with store.transaction() as db:
        earlier = None
        if _has_rows(db, tables) or any(
            path.exists() and path.read_bytes() != archive.read(name) for name, path in models.items()
        ):
            if not replace:
                raise InputError(
                    "There is data here already, so nothing was restored. To replace it, pass --replace "
                    "or tick the box on the Storage page; it is then backed up first.",
                    "这里已有数据，因此未作恢复。"
                    "如需替换，请加上 --replace 或在“存储”页面勾选替换；原有数据会先行备份。",
                )
            earlier = keep_backup(store, "restore")  # No other writer can slip in after it.
        store.delete_recordings(db, set(db.scalars(select(StoredRecording.id))) - arriving)
        for table in reversed(tables):
            db.execute(delete(table).where(_moved(table)))
        for table in tables:
            for rows in staged.execute(select(table).where(_moved(table))).mappings().partitions(_BATCH):
                db.execute(insert(table), list(map(dict, rows)))
        for recording_id in arriving:
            if f"audio/{recording_id}" in names:
                store.write_audio(db, recording_id, archive.read(f"audio/{recording_id}"))
        for name, path in models.items():
            write_model(path, archive.read(name))
            store.keep_model(db, path)
    return earlier


def _models(archive: ZipFile) -> dict[str, Path]:
    """Where each belongs."""
    models = {}
    for name in archive.namelist():
        if match := re.fullmatch(r"models/(.+\.safetensors)", name):
            within = PureWindowsPath(match[1])  # It splits at both kinds of slash.
            if within.anchor or ".." in within.parts:
                raise ValueError("A model's path leaves its folder")
            models[name] = models_folder().joinpath(*within.parts)
    return models


def _has_rows(db: Session, tables: list[Table]) -> bool:
    return any(db.execute(select(table).where(_moved(table)).limit(1)).first() for table in tables)


def _moved(table: Table) -> ColumnElement[bool]:
    """The owner's signed-in browsers belong to the server, and not to its data."""
    return table.c.role != "owner" if table.name == Link.__tablename__ else true()
