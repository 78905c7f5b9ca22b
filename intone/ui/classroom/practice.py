"""A pupil's own pages."""

from fastapi import APIRouter, Request, UploadFile
from fastapi.responses import Response

from intone.classroom import practice
from intone.classroom.marks import marked_result
from intone.db.base import NotFoundError
from intone.db.classroom import Pupil
from intone.db.store import get_row
from intone.text.parse import parse_passage
from intone.ui.access import AppStore, PupilId
from intone.ui.classroom.queue import wake_scoring
from intone.ui.pages import redirect, render
from intone.ui.playback import audio_response

router = APIRouter(prefix="/pupil/{secret}")


@router.get("")
def choice_page(request: Request, store: AppStore, pupil_id: PupilId) -> Response:
    with store.reading() as db:
        pupil = get_row(db, Pupil, pupil_id)
        assignments = practice.open_assignments(db, pupil)
    if len(assignments) == 1:
        return redirect(f"{request.url.path}/{assignments[0].id}")
    return render(request, "classroom/practice_list.html", pupil=pupil, assignments=assignments)


@router.get("/{assignment_id}")
def practice_page(request: Request, store: AppStore, pupil_id: PupilId, assignment_id: str) -> Response:
    with store.reading() as db:
        assignment = practice.open_assignment(db, pupil_id, assignment_id)
        latest = next(iter(practice.own_readings(db, pupil_id, assignment_id)), None)
        result = latest and marked_result(db, latest)
        return render(
            request,
            "classroom/practice.html",
            pupil=get_row(db, Pupil, pupil_id),
            assignment=assignment,
            passage=parse_passage(assignment.passage.text),
            latest=latest,
            feedback=result and practice.feedback(result),
        )


@router.post("/{assignment_id}")
def send_reading(
    request: Request, store: AppStore, pupil_id: PupilId, assignment_id: str, file: UploadFile
) -> None:
    practice.send_practice(store, pupil_id, assignment_id, file.file)
    wake_scoring(request)


@router.get("/{assignment_id}/audio/{reading_id}")
def own_audio(store: AppStore, pupil_id: PupilId, assignment_id: str, reading_id: str) -> Response:
    with store.reading() as db:
        practice.open_assignment(db, pupil_id, assignment_id)
        own = {
            reading.id: reading.recording_id for reading in practice.own_readings(db, pupil_id, assignment_id)
        }
    if reading_id not in own:
        raise NotFoundError
    return audio_response(store, own[reading_id])
