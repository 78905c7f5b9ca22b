"""Looks into a store."""

import gzip

from sqlalchemy import select

from intone.db.backup import row_tables
from intone.db.base import all_tables
from intone.db.recordings import StoredRecording


def contents_of(store):
    """Every row and recording, in a form that compares across databases."""
    with store.reading() as db:
        rows = {
            table.name: sorted(repr(tuple(row)) for row in db.execute(select(table)))
            for table in row_tables(db.connection())
        }
        return rows, {key: store.read_audio(db, key) for key in db.scalars(select(StoredRecording.id)).all()}


def everything_kept(store):
    """The bytes of all its files and, in PostgreSQL, of all its rows."""
    storage, kept = store.storage, []
    for path in {*storage.folder.rglob("*"), *storage.files.rglob("*")}:
        if path.is_file():
            kept.append(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    if storage.database_url:
        with store.reading() as db:
            for table in all_tables().sorted_tables:
                kept += [repr(row._asdict()).encode() for row in db.execute(select(table))]
    return b"".join(kept)
