"""Everything in a store as one zip file, whichever database holds it.

manifest.json       the tables' revision, and the recordings that were deleted while the file was written
tables/NAME.jsonl   a row a line
audio/ID            recordings as they were given
models/...          trained models
"""

import json
import os
from pathlib import Path
from typing import IO, TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sqlalchemy import Connection, MetaData, Table, select

from intone.db.base import all_tables, new_id, now
from intone.db.contents import AudioPart, KeptModel
from intone.db.faults import reason_of, storage_fault
from intone.db.recordings import StoredRecording
from intone.db.schema import revision_of
from intone.errors import InputError
from intone.folders import models_folder

if TYPE_CHECKING:
    from intone.db.store import Store

MANIFEST = "manifest.json"


def back_up(store: "Store", path: Path) -> int:
    """Write a new file, which appears only once it is whole, and return the number of recordings in it."""
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.", f"{path} 已存在，请换一个文件名。")
    unfinished = path.with_name(f"{new_id()}.part")
    try:
        with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            recordings = _write(store, file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise storage_fault(error) or InputError(
            f"{path} cannot be written: {reason_of(error)}.", f"无法写入 {path}：{reason_of(error)}。"
        ) from error
    finally:
        unfinished.unlink(missing_ok=True)
    return recordings


def keep_backup(store: "Store", before: str) -> Path:
    """A backup among the store's own files, ahead of a change that cannot be undone."""
    path = store.storage.files / "backups" / f"before-{before}-{now():%Y%m%d-%H%M%S}-{new_id()[:4]}.zip"
    path.parent.mkdir(exist_ok=True)
    back_up(store, path)
    return path


def row_tables(connection: Connection) -> list[Table]:
    """Intone's tables as this database has them, parents first, less those that hold files."""
    names = all_tables().tables.keys() - {AudioPart.__tablename__, KeptModel.__tablename__}
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in names)
    return found.sorted_tables


def _write(store: "Store", file: IO[bytes]) -> int:
    with ZipFile(_Forward(file), "w", ZIP_DEFLATED, strict_timestamps=False) as archive:  # type: ignore[call-overload]
        with store.reading() as db:
            revision = revision_of(db.connection())
            for table in row_tables(db.connection()):
                with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as lines:
                    for row in db.execute(select(table).execution_options(yield_per=500)).mappings():
                        lines.write(f"{json.dumps(dict(row), default=str)}\n".encode())
            recording_ids = db.scalars(select(StoredRecording.id)).all()
        for recording_id in recording_ids:
            with store.reading() as db:
                content = store.read_audio(db, recording_id)
            if content is not None:
                archive.writestr(f"audio/{recording_id}", content, ZIP_STORED)
        with store.reading() as db:
            deleted = set(recording_ids).difference(db.scalars(select(StoredRecording.id)))
        for path in models_folder().rglob("*.safetensors"):
            archive.write(path, f"models/{path.relative_to(models_folder()).as_posix()}", ZIP_STORED)
        archive.writestr(MANIFEST, json.dumps({"revision": revision, "deleted": sorted(deleted)}))
    return len(recording_ids) - len(deleted)


class _Forward:
    """Hides `seek` from `ZipFile`, since a bucket's files can only be written from start to end."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write, self.flush = file.write, file.flush
