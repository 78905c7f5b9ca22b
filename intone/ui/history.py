"""The History pages."""

from math import ceil
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import Response

from intone.db.base import NotFoundError
from intone.db.history import count_entries, delete_entries, get_entry, list_entries
from intone.files.spreadsheets import csv_bytes
from intone.ui.access import AppStore, owner
from intone.ui.exports import EXPORTS
from intone.ui.pages import download, redirect, render
from intone.ui.playback import audio_response

router = APIRouter(prefix="/history", dependencies=[Depends(owner)])

PAGE_SIZE = 50
_COLUMNS = (
    "kind",
    "model",
    "weights_hash",
    "label",
    "doubtful",
    "accuracy",
    "fluency",
    "total",
    "correct_per_minute",
)


@router.get("")
def history_page(request: Request, store: AppStore, page: int = 1) -> Response:
    with store.reading() as db:
        pages = max(1, ceil(count_entries(db) / PAGE_SIZE))
        page = min(max(page, 1), pages)
        rows = list(list_entries(db, (page - 1) * PAGE_SIZE, PAGE_SIZE))
    return render(request, "history.html", rows=rows, page=page, pages=pages)


@router.get("/all.csv")
def export_all(store: AppStore) -> Response:
    with store.reading() as db:
        rows = (
            [
                row.created.isoformat(timespec="seconds"),
                row.recording.name,
                row.recording.seconds,
                *(getattr(row, column) for column in _COLUMNS),
            ]
            for row in list_entries(db)
        )
        return download(csv_bytes(["time", "file", "seconds", *_COLUMNS], rows), "history.csv")


@router.post("/delete")
def delete(store: AppStore, chosen: Annotated[list[str], Form(default_factory=list)]) -> Response:
    delete_entries(store, chosen)
    return redirect("/history")


@router.get("/{result_id}")
def entry_page(request: Request, store: AppStore, result_id: str) -> Response:
    with store.reading() as db:
        row = get_entry(db, result_id)
        result = row.result()
    return render(
        request, "history_entry.html", row=row, result=result, exports=export_links(row.kind, row.id)
    )


@router.get("/{result_id}/audio")
def audio(store: AppStore, result_id: str) -> Response:
    with store.reading() as db:
        row = get_entry(db, result_id)
    return audio_response(store, row.recording_id)


@router.get("/{result_id}/original")
def original(store: AppStore, result_id: str) -> Response:
    with store.reading() as db:
        row = get_entry(db, result_id)
    return download(store.audio(row.recording_id), row.recording.name)


@router.get("/{result_id}/result.{extension}")
def export(store: AppStore, result_id: str, extension: str) -> Response:
    with store.reading() as db:
        row = get_entry(db, result_id)
        if extension not in EXPORTS[row.kind]:
            raise NotFoundError
        content = EXPORTS[row.kind][extension].write(row.result())
    return download(content, f"{PurePath(row.recording.name).stem}.{extension}")


def export_links(kind: str, result_id: str) -> dict[str, str]:
    return {extension: f"/history/{result_id}/result.{extension}" for extension in EXPORTS[kind]}
