"""An expert's one page."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from intone.panel.rating import (
    HEARD_SHARE,
    Answer,
    Queue,
    anchors,
    audible_recording,
    open_queue,
    save_answer,
    study_of,
)
from intone.panel.rating_table import TOP_RATING
from intone.ui.access import AppStore, ExpertId, expert
from intone.ui.pages import render
from intone.ui.panel.shared import SCALES
from intone.ui.playback import audio_response

router = APIRouter(prefix="/expert/{secret}", dependencies=[Depends(expert)])

Rating = Annotated[int, Field(ge=0, le=TOP_RATING, strict=True)]


class Given(BaseModel):
    fluency: Rating | None
    accuracy: Rating | None = None
    note: str = Field("", max_length=1000)
    correction: bool = False


@router.get("")
def rating_page(request: Request, store: AppStore, expert_id: ExpertId) -> Response:
    with store.reading() as db:
        study = study_of(db, expert_id)
        scales = {scale: SCALES[scale] for scale in ("fluency", "accuracy")[: 1 + study.rates_accuracy]}
        examples = anchors(db, study.id)
    return render(
        request, "panel/rate.html", study=study, scales=scales, anchors=examples, heard_share=HEARD_SHARE
    )


@router.get("/queue")
def queue(store: AppStore, expert_id: ExpertId) -> Queue:
    with store.transaction() as db:
        return open_queue(db, expert_id)


@router.post("/ratings/{task_id}")
def rate(store: AppStore, expert_id: ExpertId, task_id: str, given: Given) -> Queue:
    """The reply leaves only once the rating is committed."""
    answer = Answer(given.fluency, given.accuracy, given.note.replace("\0", "").strip())
    with store.transaction() as db:
        save_answer(db, expert_id, task_id, answer, correction=given.correction)
        return open_queue(db, expert_id)


@router.get("/audio/{card_id}")
def play(store: AppStore, expert_id: ExpertId, card_id: str) -> Response:
    with store.reading() as db:
        recording_id = audible_recording(db, expert_id, card_id)
    return audio_response(store, recording_id)
