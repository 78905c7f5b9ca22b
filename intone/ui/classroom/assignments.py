"""One assignment: collecting its recordings, the class table, and handing the results over."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile
from fastapi.responses import Response

from intone.classroom import collecting, forgetting, handover
from intone.classroom.assignments import change_marking
from intone.classroom.marks import marked_result
from intone.classroom.misses import words_to_practise
from intone.classroom.overview import HELP_BELOW, overview
from intone.classroom.scoring import score_again
from intone.db.classroom import Assignment, Reading
from intone.db.store import get_row
from intone.errors import InputError
from intone.files.archives import read_upload
from intone.messages import Message
from intone.panel.studies import create_study, studies_taking_recordings
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import MarkingRule, ReadingOptions, Strictness
from intone.text.parse import parse_passage
from intone.ui.access import AppStore
from intone.ui.classroom.forms import Flag, Start, Text
from intone.ui.classroom.queue import wake_scoring
from intone.ui.pages import download, language_of, redirect, render

router = APIRouter(prefix="/assignments/{assignment_id}")

SHEETS_AT_ONCE = 50


@router.get("")
def assignment_page(request: Request, store: AppStore, assignment_id: str, start: Start = 0) -> Response:
    with store.reading() as db:
        view = overview(db, get_row(db, Assignment, assignment_id))
        return render(
            request,
            "classroom/assignment.html",
            view=view,
            start=start,
            help_below=HELP_BELOW,
            studies=studies_taking_recordings(db),
            scorers=_scorers(view.assignment),
        )


@router.post("")
def change_assignment(
    store: AppStore,
    assignment_id: str,
    day: Annotated[date, Form()],
    scorer: Text,
    rule: Annotated[MarkingRule, Form()],
    strictness: Annotated[Strictness, Form()],
    count_tones: Flag = False,
    open_to_pupils: Flag = False,
) -> Response:
    with store.transaction() as db:
        assignment = get_row(db, Assignment, assignment_id)
        if scorer not in _scorers(assignment):
            raise InputError(
                f"There is no scorer “{scorer}” for this passage.", f"这篇文章不能使用评分器“{scorer}”。"
            )
        assignment.day, assignment.open_to_pupils = day, open_to_pupils
        options = ReadingOptions(rule=rule, strictness=strictness, count_tones=count_tones)
        change_marking(db, assignment, scorer, options)
    return redirect(f"/classes/assignments/{assignment_id}")


@router.post("/files")
def add_files(request: Request, store: AppStore, assignment_id: str, file: UploadFile) -> dict[str, object]:
    intake = collecting.collect(store, assignment_id, file.filename or "", file.file)
    wake_scoring(request)
    left_out = [f"{name}: {reason(language_of(request))}" for name, reason in intake.left_out]
    return {"added": intake.added, "alreadyHere": intake.already_here, "leftOut": left_out}


@router.get("/record")
def record_page(request: Request, store: AppStore, assignment_id: str) -> Response:
    with store.reading() as db:
        view = overview(db, get_row(db, Assignment, assignment_id))
    passage = parse_passage(view.assignment.passage.text)
    return render(request, "classroom/record.html", view=view, passage=passage)


@router.post("/record")
def add_recording(
    request: Request, store: AppStore, assignment_id: str, pupil_id: Text, file: UploadFile
) -> None:
    name = Message("Recorded in class", "课堂录音")(language_of(request))
    collecting.hand_in(store, assignment_id, pupil_id, name, read_upload(file.file), chosen=True)
    wake_scoring(request)


@router.post("/retry")
def retry_failures(store: AppStore, assignment_id: str) -> Response:
    with store.transaction() as db:
        score_again(db, Reading.assignment_id == assignment_id, Reading.state == "failed")
    return redirect(f"/classes/assignments/{assignment_id}")


@router.get("/export")
def export(request: Request, store: AppStore, assignment_id: str) -> Response:
    with store.reading() as db:
        assignment = get_row(db, Assignment, assignment_id)
        content = handover.assignment_workbook(overview(db, assignment), language_of(request))
    return download(
        content, f"{assignment.school_class.name} {assignment.passage.title} {assignment.day}.xlsx"
    )


@router.get("/print")
def print_page(request: Request, store: AppStore, assignment_id: str, start: Start = 0) -> Response:
    with store.reading() as db:
        view = overview(db, get_row(db, Assignment, assignment_id))
        lines = [line for line in view.lines.values() if line.reading.total is not None]
        sheets = [(line.pupil, marked_result(db, line.reading)) for line in lines[start:][:SHEETS_AT_ONCE]]
    return render(
        request,
        "classroom/print.html",
        view=view,
        sheets=sheets,
        paging=(len(lines), start, SHEETS_AT_ONCE),
        words_to_practise=words_to_practise,
    )


@router.post("/panel")
def send_to_panel(store: AppStore, assignment_id: str, study_id: Text = "", name: Text = "") -> Response:
    with store.transaction() as db:
        study_id = study_id or create_study(db, name).id
        handover.send_to_panel(db, overview(db, get_row(db, Assignment, assignment_id)), study_id)
    return redirect(f"/panel/{study_id}")


@router.post("/delete")
def delete_assignment(store: AppStore, assignment_id: str) -> Response:
    with store.transaction() as db:
        class_id = get_row(db, Assignment, assignment_id).class_id
        forgetting.delete_assignment(store, db, assignment_id)
    return redirect(f"/classes/{class_id}")


def _scorers(assignment: Assignment) -> list[str]:
    plugins = installed_registry().reading_plugins.values()
    names = [plugin.name for plugin in plugins if assignment.passage.language in plugin.languages]
    return list(dict.fromkeys([assignment.scorer, *names]))
