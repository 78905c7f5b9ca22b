"""One reading: hearing it, overruling its marks, and saying whose it is."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import Response

from intone.classroom import collecting, marks
from intone.classroom.misses import words_to_practise
from intone.classroom.overview import overview
from intone.db.classroom import Assignment, Reading
from intone.db.store import get_row
from intone.registry.reading_results import WordStatus
from intone.ui.access import AppStore
from intone.ui.classroom.forms import Text
from intone.ui.pages import redirect, render
from intone.ui.playback import audio_response

router = APIRouter(prefix="/readings/{reading_id}")


@router.get("")
def reading_page(request: Request, store: AppStore, reading_id: str) -> Response:
    with store.reading() as db:
        reading = get_row(db, Reading, reading_id)
        view = overview(db, get_row(db, Assignment, reading.assignment_id))
        return render(
            request,
            "classroom/reading.html",
            view=view,
            reading=reading,
            line=view.lines.get(reading.pupil_id or ""),
            result=marks.marked_result(db, reading),
            words_to_practise=words_to_practise,
        )


@router.get("/audio")
def audio(store: AppStore, reading_id: str) -> Response:
    with store.reading() as db:
        recording_id = get_row(db, Reading, reading_id).recording_id
    return audio_response(store, recording_id)


@router.post("/mark")
def overrule(
    store: AppStore,
    reading_id: str,
    word: Annotated[int, Form()],
    status: Annotated[WordStatus | None, Form()] = None,
) -> Response:
    with store.transaction() as db:
        marks.set_mark(db, get_row(db, Reading, reading_id), word, status)
    return redirect(f"/classes/readings/{reading_id}#word-{word}")


@router.post("/checked")
def checked(store: AppStore, reading_id: str) -> Response:
    """Go on to the next in the class table that has not been checked."""
    with store.transaction() as db:
        reading = get_row(db, Reading, reading_id)
        reading.checked = True
        view = overview(db, get_row(db, Assignment, reading.assignment_id))
    unchecked = (f"/classes/readings/{line.reading.id}" for line in view.scored if not line.reading.checked)
    return redirect(next(unchecked, _assignment_path(reading)))


@router.post("/pupil")
def give_to_pupil(store: AppStore, reading_id: str, pupil_id: Text) -> Response:
    with store.transaction() as db:
        reading = get_row(db, Reading, reading_id)
        collecting.give_to(db, reading, pupil_id)
    return redirect(_assignment_path(reading))


@router.post("/choose")
def choose(store: AppStore, reading_id: str) -> Response:
    with store.transaction() as db:
        reading = get_row(db, Reading, reading_id)
        collecting.choose(db, reading)
    return redirect(_assignment_path(reading))


@router.post("/delete")
def delete_reading(store: AppStore, reading_id: str) -> Response:
    with store.transaction() as db:
        reading = get_row(db, Reading, reading_id)
        store.delete_recordings(db, [reading.recording_id])
    return redirect(_assignment_path(reading))


def _assignment_path(reading: Reading) -> str:
    return f"/classes/assignments/{reading.assignment_id}"
