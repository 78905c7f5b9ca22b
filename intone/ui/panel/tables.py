"""Ratings in, and ratings, consensus and results out."""

from typing import Literal

from fastapi import APIRouter, Request, UploadFile
from fastapi.responses import Response

from intone.db.panel import Study
from intone.db.store import get_row
from intone.files.text import MAX_FILE_BYTES
from intone.panel.exporting import TableName, export_study
from intone.panel.importing import import_ratings
from intone.panel.rating_table import read_ratings_and_faults
from intone.ui.access import AppStore
from intone.ui.pages import download, redirect
from intone.ui.panel.shared import study_page

router = APIRouter(prefix="/{study_id}")


@router.get("/tables")
def show_tables(request: Request, store: AppStore, study_id: str, imported: int | None = None) -> Response:
    with store.reading() as db:
        return study_page(request, "tables", get_row(db, Study, study_id), imported=imported)


@router.post("/import")
def take_ratings(store: AppStore, study_id: str, table: UploadFile) -> Response:
    ratings, faults = read_ratings_and_faults(table.file.read(MAX_FILE_BYTES + 1))
    with store.transaction() as db:
        imported = import_ratings(db, study_id, ratings, faults)
    return redirect(f"/panel/{study_id}/tables?imported={imported}")


@router.get("/export")
def export(
    store: AppStore, study_id: str, table: TableName | Literal["all"] = "all", anonymous: bool = False
) -> Response:
    with store.reading() as db:
        name = "study" if anonymous else get_row(db, Study, study_id).name
        content = export_study(db, study_id, None if table == "all" else table, anonymous=anonymous)
    return download(content, f"{name}.xlsx" if table == "all" else f"{name}-{table}.csv")
