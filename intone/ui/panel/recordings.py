"""A study's recordings: adding them, hearing them, and every round's ratings of each."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Request, UploadFile
from fastapi.responses import Response
from pydantic import BaseModel, BeforeValidator, Field

from intone.db.base import NotFoundError
from intone.db.panel import Item, Purpose
from intone.db.store import Store
from intone.errors import InputError
from intone.files.archives import read_upload, zip_members
from intone.panel.intake import MAX_AGE, Intake, Upload, add_from_history, add_uploads, history_readings
from intone.panel.items import remove_item, set_purpose
from intone.panel.rating_table import TOP_RATING
from intone.panel.snapshot import Snapshot
from intone.panel.studies import takes_recordings
from intone.ui.access import AppStore
from intone.ui.pages import redirect
from intone.ui.panel.shared import part_of, study_page
from intone.ui.playback import audio_response

router = APIRouter(prefix="/{study_id}/recordings")

_PAGE_SIZE = 50
_HISTORY_SHOWN = 500

_OR_EMPTY = BeforeValidator(lambda typed: typed or None)


class Details(BaseModel):
    purpose: Purpose
    reference: Annotated[Annotated[float, Field(ge=0, le=TOP_RATING)] | None, _OR_EMPTY] = None
    reader: str = ""
    age: Annotated[Annotated[float, Field(gt=0, le=MAX_AGE)] | None, _OR_EMPTY] = None
    page: int = 1


@router.get("")
def list_recordings(
    request: Request, store: AppStore, study_id: str, status: str = "", page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    return _recordings_page(request, store, study_id, status=status, page=page)


def _recordings_page(
    request: Request,
    store: Store,
    study_id: str,
    *,
    status: str = "",
    page: int = 1,
    intake: Intake | None = None,
) -> Response:
    with store.reading() as db:
        snapshot = Snapshot.read(db, study_id)
        items = sorted(snapshot.items, key=lambda item: item.purpose)
        if status:
            items = [item for item in snapshot.rated if snapshot.verdicts[item.id].status == status]
        is_open = takes_recordings(snapshot.study)
        return study_page(
            request,
            "recordings",
            snapshot.study,
            snapshot=snapshot,
            items=items[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE],
            status=status,
            number=page,
            pages=-(-len(items) // _PAGE_SIZE),
            names={expert.id: expert.name for expert in snapshot.experts},
            is_open=is_open,
            history=history_readings(db, study_id, _HISTORY_SHOWN) if is_open else [],
            intake=intake,
        )


@router.post("")
def upload(
    request: Request,
    store: AppStore,
    study_id: str,
    files: Annotated[list[UploadFile], File()],
    manifest: Annotated[UploadFile | None, File()] = None,
    passage: Annotated[str, Form()] = "",
) -> Response:
    given = [*files, manifest] if manifest else files
    intake = add_uploads(store, study_id, list(_unpacked(given)), passage.strip())
    return _recordings_page(request, store, study_id, intake=intake)


def _unpacked(uploads: Sequence[UploadFile]) -> Iterator[Upload]:
    for upload in uploads:
        if (name := upload.filename or "").lower().endswith(".zip"):
            yield from ((member.name, member.read) for member in zip_members(upload.file))
        elif name:
            yield name, partial(read_upload, upload.file)


@router.post("/from-history")
def take_from_history(
    request: Request, store: AppStore, study_id: str, results: Annotated[list[str] | None, Form()] = None
) -> Response:
    if not results:
        raise InputError("Tick the readings to add.", "请勾选要添加的朗读。")
    return _recordings_page(request, store, study_id, intake=add_from_history(store, study_id, results))


@router.get("/{item_id}/audio")
def play(store: AppStore, study_id: str, item_id: str) -> Response:
    with store.reading() as db:
        recording_id = part_of(db, study_id, Item, item_id).recording_id
    if recording_id is None:
        raise NotFoundError
    return audio_response(store, recording_id)


@router.post("/{item_id}")
def edit(store: AppStore, study_id: str, item_id: str, details: Annotated[Details, Form()]) -> Response:
    with store.transaction() as db:
        item = part_of(db, study_id, Item, item_id)
        set_purpose(db, item, details.purpose, details.reference)
        item.reader, item.age = details.reader.strip(), details.age
    return redirect(f"/panel/{study_id}/recordings?page={details.page}#{item_id}")


@router.post("/{item_id}/delete")
def delete(store: AppStore, study_id: str, item_id: str, page: Annotated[int, Form()] = 1) -> Response:
    with store.transaction() as db:
        remove_item(store, db, part_of(db, study_id, Item, item_id))
    return redirect(f"/panel/{study_id}/recordings?page={page}")
