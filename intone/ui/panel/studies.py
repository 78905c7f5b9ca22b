"""The list of studies, and one study's progress, rounds and settings."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from intone.db.panel import Study
from intone.db.store import Store, get_row
from intone.panel.rating_table import LAST_ROUND, TOP_RATING
from intone.panel.rounds import close_round, fill_queues, start_study
from intone.panel.snapshot import Snapshot
from intone.panel.studies import all_studies, create_study, delete_study, rename_study
from intone.ui.access import AppStore
from intone.ui.guard import LOOPBACK_HOSTS
from intone.ui.pages import redirect, render
from intone.ui.panel.shared import study_page

router = APIRouter()

Rubric = Annotated[str, Field(max_length=5000)]


class Settings(BaseModel):
    name: str
    raters_each: int = Field(ge=1, le=50)
    max_spread: float = Field(ge=0, le=TOP_RATING)
    repeats: int = Field(ge=0, le=100)
    listen_seconds: int = Field(ge=1, le=1200)
    rates_accuracy: bool = False
    fluency_en: Rubric = ""
    fluency_zh: Rubric = ""
    accuracy_en: Rubric = ""
    accuracy_zh: Rubric = ""


@router.get("")
def list_studies(request: Request, store: AppStore) -> Response:
    with store.reading() as db:
        return render(request, "panel/studies.html", studies=all_studies(db))


@router.post("")
def new_study(store: AppStore, name: Annotated[str, Form()]) -> Response:
    with store.transaction() as db:
        return redirect(f"/panel/{create_study(db, name).id}")


@router.get("/{study_id}")
def show_progress(request: Request, store: AppStore, study_id: str) -> Response:
    return progress_page(request, store, study_id, links={})


def progress_page(request: Request, store: Store, study_id: str, *, links: Mapping[str, str]) -> Response:
    """`links` are new ones by expert's name, which can be shown only this once."""
    with store.reading() as db:
        snapshot = Snapshot.read(db, study_id)
    answered = [task for task in snapshot.tasks if task.answered]
    return study_page(
        request,
        "progress",
        snapshot.study,
        snapshot=snapshot,
        links=links,
        local=request.url.hostname in LOOPBACK_HOSTS,
        last_round=LAST_ROUND,
        given=Counter((task.expert_id, task.round) for task in snapshot.tasks),
        done=Counter((task.expert_id, task.round) for task in answered),
        unanswered=sum(task.round == snapshot.study.round and not task.answered for task in snapshot.tasks),
        statuses=Counter(verdict.status for verdict in snapshot.verdicts.values()),
        unsettled=len(snapshot.unsettled_if_closed()),
    )


@router.post("/{study_id}/start")
def start(store: AppStore, study_id: str) -> Response:
    with store.transaction() as db:
        start_study(db, study_id)
    return redirect(f"/panel/{study_id}")


@router.post("/{study_id}/rounds/{number}/close")
def close(store: AppStore, study_id: str, number: int, finish: bool = False) -> Response:
    with store.transaction() as db:
        close_round(db, study_id, number, finish=finish)
    return redirect(f"/panel/{study_id}")


@router.get("/{study_id}/settings")
def show_settings(request: Request, store: AppStore, study_id: str) -> Response:
    with store.reading() as db:
        return study_page(request, "settings", get_row(db, Study, study_id))


@router.post("/{study_id}/settings")
def save_settings(store: AppStore, study_id: str, settings: Annotated[Settings, Form()]) -> Response:
    with store.transaction() as db:
        study = get_row(db, Study, study_id)
        rename_study(db, study, settings.name)
        study.raters_each, study.max_spread = settings.raters_each, settings.max_spread
        study.repeats, study.listen_seconds = settings.repeats, settings.listen_seconds
        if not study.round:
            study.rates_accuracy = settings.rates_accuracy
        study.rubrics = {
            scale: {language: getattr(settings, f"{scale}_{language}") for language in texts}
            for scale, texts in study.rubrics.items()
        }
        fill_queues(db, study_id)
    return redirect(f"/panel/{study_id}")


@router.post("/{study_id}/delete")
def delete(store: AppStore, study_id: str) -> Response:
    delete_study(store, study_id)
    return redirect("/panel")
