"""Brings audio into a study: from uploads, a manifest or History."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.analysis.reading import MAX_SECONDS
from intone.audio import SAMPLE_RATE
from intone.audio.decode import MAX_FILE_BYTES, decode
from intone.db.history import IN_HISTORY
from intone.db.panel import Study
from intone.db.recordings import StoredRecording, StoredResult
from intone.db.store import Store, get_row
from intone.errors import InputError, IntoneError
from intone.files.names import name_key
from intone.files.tables import Row, read_table
from intone.files.text import FileSource
from intone.messages import Language, Message
from intone.panel.items import Entry, add_stored, fingerprints_in, require_room
from intone.panel.matching import NameIndex
from intone.panel.rating_table import is_given
from intone.registry.weights import fingerprint
from intone.text.parse import parse_passage

Read = Callable[[], bytes]
Upload = tuple[str, Read]
"""A file's name, and a way to get its content."""

MAX_AGE = 120

_AGE = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?(?:周?岁|y|yrs?|years?(?: old)?)?")
_BATCH_BYTES = 100_000_000
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls")


@dataclass
class Intake:
    added: int = 0
    already_there: int = 0
    faults: list[Message] = field(default_factory=list)
    odd_ages: list[Row] = field(default_factory=list)

    def summary(self) -> Message:
        en, zh = f"Recordings added: {self.added}.", f"已添加 {self.added} 段录音。"
        if self.already_there:
            en += f" Left out because the same audio is already here: {self.already_there}."
            zh += f"另有 {self.already_there} 段与已有录音完全相同，未重复添加。"
        if self.odd_ages:
            count, line, age = len(self.odd_ages), self.odd_ages[0].line, self.odd_ages[0]["age"]
            en += f" Ages left blank as they are not in years: {count}, such as “{age}” on line {line}."
            zh += f"有 {count} 个年龄无法识别，已留空，例如第 {line} 行的“{age}”。"
        return Message(en, zh)


@dataclass(frozen=True)
class _File:
    path: str
    read: Read
    passage: str
    name: str = ""
    reader: str = ""
    age: float | None = None


def add_uploads(store: Store, study_id: str, uploads: Sequence[Upload], passage: str) -> Intake:
    """Add named files. A table among them is their manifest; without one, all are readings of `passage`."""
    tables = [(name, read) for name, read in uploads if name.lower().endswith(_TABLE_ENDINGS)]
    audio = [upload for upload in uploads if upload not in tables]
    if len(tables) > 1:
        names = ", ".join(name for name, _ in tables)
        raise InputError(
            f"Give one manifest at a time, not {names}.", f"一次只能使用一份清单，现有：{names}。"
        )
    if tables:
        return add_manifest(store, study_id, tables[0][1](), audio, passage)
    if not passage:
        raise InputError(
            "Give the passage that was read, or a manifest with each file's.",
            "请填写朗读的文章，或提供一份注明每个文件所读文章的清单。",
        )
    _language(passage)
    return _add(store, study_id, [_File(name, read, passage) for name, read in audio], Intake())


def add_manifest(
    store: Store,
    study_id: str,
    manifest: FileSource,
    uploads: Sequence[Upload] | None = None,
    passage: str = "",
) -> Intake:
    """Add a manifest's rows. Its paths are looked for among `uploads`, or without those on the disk."""
    required = ["path"] if passage else ["path", "text"]
    rows = read_table(manifest, required=required, optional=["text", "id", "speaker", "name", "age"]).rows
    index = NameIndex((upload[0], upload) for upload in uploads or ())
    intake, files, listed = Intake(), [], set()
    for row in rows:
        try:
            if uploads is None:
                read: Read = partial(_read_file, row.path())
            else:
                listed.add(upload := _uploaded(row, index))
                read = upload[1]
            text = row["text"] or passage or row.text("text")
            files.append(
                _File(row["path"], read, text, row["id"], row["speaker"] or row["name"], _age(row, intake))
            )
        except InputError as error:
            intake.faults.append(error.message)
    for name in (upload[0] for upload in uploads or () if upload not in listed):
        intake.faults.append(
            Message(f"{name}: the manifest does not list it.", f"{name}：清单中没有此文件。")
        )
    return _add(store, study_id, files, intake)


def history_readings(db: Session, study_id: str, limit: int) -> list[StoredResult]:
    """The latest readings in History, visitors' offers included, that the study does not have."""
    query = (
        select(StoredResult)
        .join(StoredRecording)
        .where(StoredResult.kind == "reading", IN_HISTORY)
        .where(StoredRecording.fingerprint.not_in(fingerprints_in(study_id).correlate(None)))
    )
    return list(db.scalars(query.order_by(StoredResult.created.desc()).limit(limit)))


def add_from_history(store: Store, study_id: str, result_ids: Sequence[str]) -> Intake:
    """The study takes copies, so that clearing History cannot delete experts' ratings."""
    with store.reading() as db:
        files = [
            _File(result.recording.name, partial(store.audio, result.recording_id), result.content["passage"])
            for result in (get_row(db, StoredResult, result_id) for result_id in result_ids)
            if result.kind == "reading"
        ]
    return _add(store, study_id, files, Intake())


def _uploaded(row: Row, index: NameIndex[Upload]) -> Upload:
    match index.find(path := row.text("path")):
        case [upload]:
            return upload
        case []:
            raise row.error(f"“{path}” is not among the uploaded files.", f"上传的文件中没有“{path}”。")
        case _:
            raise row.error(f"“{path}” could be more than one file.", f"“{path}”对应多个文件。")


def _age(row: Row, intake: Intake) -> float | None:
    """An age is only for the breakdown, so one such as "twenties" does not keep a recording out."""
    if match := _AGE.fullmatch(name_key(row["age"])):
        age = float(match[1].replace(",", "."))
        if 0 < age <= MAX_AGE:
            return age
    if is_given(row["age"]):
        intake.odd_ages.append(row)
    return None


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_FILE_BYTES + 1))
    except OSError as error:
        raise InputError(
            f"The file cannot be opened: {error.strerror}.", f"无法打开文件：{error.strerror}。"
        ) from error


def _add(store: Store, study_id: str, files: Sequence[_File], intake: Intake) -> Intake:
    with store.reading() as db:
        require_room(get_row(db, Study, study_id))
        present = set(db.scalars(fingerprints_in(study_id)))
    usable = _usable(files, present, intake)
    # Decoding happens between transactions, so that experts who are rating do not wait for it.
    while batch := list(_batch(usable)):
        with store.transaction() as db:
            entries = [
                Entry(
                    recording_id=store.add_recording(db, content, file.path, seconds).id,
                    passage=file.passage,
                    language=_language(file.passage),
                    reader=file.reader,
                    age=file.age,
                    name=file.name,
                )
                for file, content, seconds in batch
            ]
            intake.added += add_stored(db, study_id, entries, owned=True)
    return intake


def _usable(
    files: Sequence[_File], present: set[str], intake: Intake
) -> Iterator[tuple[_File, bytes, float]]:
    for file in files:
        try:
            _language(file.passage)
            if fingerprint(content := file.read()) in present:
                intake.already_there += 1
                continue
            seconds = len(decode(content, max_seconds=MAX_SECONDS).samples) / SAMPLE_RATE
        except IntoneError as error:
            intake.faults.append(Message(f"{file.path}: {error}", f"{file.path}：{error.message.zh}"))
        else:
            present.add(fingerprint(content))
            yield file, content, seconds


def _batch(usable: Iterator[tuple[_File, bytes, float]]) -> Iterator[tuple[_File, bytes, float]]:
    size = 0
    for file, content, seconds in islice(usable, 1000):
        yield file, content, seconds
        if (size := size + len(content)) > _BATCH_BYTES:
            return


@lru_cache(maxsize=1000)
def _language(passage: str) -> Language:
    return parse_passage(passage).language
