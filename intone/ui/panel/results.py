"""A study's dashboard, and the scoring and learning that it starts."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, Query, Request
from fastapi.responses import Response

from intone.db.panel import Study
from intone.db.store import get_row
from intone.messages import Message
from intone.panel.jobs import Jobs
from intone.panel.learning import Learned, learn
from intone.panel.report import Scale, make_report, scales_of
from intone.panel.scoring import score_study
from intone.panel.snapshot import Snapshot
from intone.plugins.panel_fluency import base_plugins
from intone.registry.discovery import installed_registry
from intone.ui.access import AppStore
from intone.ui.pages import redirect
from intone.ui.panel.shared import study_page

_COMPARED = 5


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.panel_jobs = Jobs()
    yield
    app.state.panel_jobs.stop()


router = APIRouter(prefix="/{study_id}", lifespan=_lifespan)


@router.get("/results")
def show_results(
    request: Request,
    store: AppStore,
    study_id: str,
    scale: Scale = "fluency",
    scorer: str = "",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    # Before the figures, or a job that ends in between would leave old ones with no progress bar.
    job = request.app.state.panel_jobs.latest.get(study_id)
    running = bool(job and job.running)
    installed_registry().refresh()  # The command line may have made a scorer.
    with store.reading() as db:
        snapshot = Snapshot.read(db, study_id)
        report = make_report(db, snapshot, scale)
    measured = {result.plugin.name: result for result in report.scorers if result.points}
    scores = {name: {point.item: point.score for point in result.points} for name, result in measured.items()}
    compared = [item for item in report.consensus if any(item in by_item for by_item in scores.values())]
    learned = snapshot.study.learned
    return study_page(
        request,
        "results",
        snapshot.study,
        snapshot=snapshot,
        report=report,
        scales=scales_of(snapshot),
        measured=measured,
        chosen=measured.get(scorer) or next(iter(measured.values()), None),
        scores=scores,
        compared=compared[(page - 1) * _COMPARED : page * _COMPARED],
        number=page,
        pages=-(-len(compared) // _COMPARED),
        job=job,
        running=running,
        bases=list(base_plugins()),
        learned=Learned(**learned) if learned else None,
    )


@router.get("/job")
def job_progress(request: Request, study_id: str) -> dict[str, int]:
    job = request.app.state.panel_jobs.latest.get(study_id)
    return {"running": job.running, "done": job.done, "total": job.total} if job else {"running": False}


@router.post("/score")
def run_scorers(request: Request, store: AppStore, study_id: str) -> Response:
    work = partial(score_study, store, study_id)
    request.app.state.panel_jobs.start(study_id, Message("Scoring the recordings", "正在给录音评分"), work)
    return redirect(f"/panel/{study_id}/results#scorers")


@router.post("/learn")
def learn_from_ratings(
    request: Request,
    store: AppStore,
    study_id: str,
    base: Annotated[str, Form()],
    name: Annotated[str, Form()] = "",
) -> Response:
    with store.transaction() as db:
        get_row(db, Study, study_id).learned = None
    work = partial(learn, store, study_id, base, name)
    request.app.state.panel_jobs.start(
        study_id, Message("Learning from the ratings", "正在从评分中学习"), work
    )
    return redirect(f"/panel/{study_id}/results#learning")
