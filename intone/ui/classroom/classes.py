"""The list of classes, and one class: its assignments and its roster."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile
from fastapi.responses import Response

from intone.classroom import classes, forgetting, trends
from intone.classroom.assignments import assign, assignments_of
from intone.classroom.collecting import match_again
from intone.classroom.handover import class_workbook
from intone.classroom.norms import GRADES
from intone.classroom.passages import add_passage, all_passages
from intone.classroom.rosters import Entry, roster_from_file, roster_from_text
from intone.db.classroom import SavedPassage, SchoolClass
from intone.db.store import get_row
from intone.files.text import read_text
from intone.ui.access import AppStore
from intone.ui.classroom.forms import Start, Text, chosen_file, typed_or_chosen
from intone.ui.pages import download, language_of, redirect, render

router = APIRouter()

_RECENT_ASSIGNMENTS = 6


@router.get("")
def classes_page(request: Request, store: AppStore) -> Response:
    with store.reading() as db:
        return render(request, "classroom/classes.html", classes=classes.classes_with_sizes(db))


@router.post("")
def create_class(store: AppStore, name: Text, roster: Text = "", file: UploadFile | None = None) -> Response:
    entries = _entries(roster, file)
    with store.transaction() as db:
        school_class = classes.save_class(db, SchoolClass(), name)
        added = classes.add_pupils(db, school_class.id, entries)
    return redirect(f"/classes/{school_class.id}?added={added}")


@router.get("/{class_id}")
def class_page(
    request: Request, store: AppStore, class_id: str, added: int | None = None, start: Start = 0
) -> Response:
    with store.reading() as db:
        assignments, scored = assignments_of(db, class_id), trends.pupils_scored(db, class_id)
        recent = [assignment for assignment in assignments if assignment.id in scored][:_RECENT_ASSIGNMENTS]
        return render(
            request,
            "classroom/class.html",
            school_class=get_row(db, SchoolClass, class_id),
            pupils=classes.pupils_of(db, class_id),
            assignments=assignments,
            scored=scored,
            trends=trends.trends(db, recent),
            passages=all_passages(db),
            added=added,
            start=start,
            today=date.today(),
            grades=GRADES,
        )


@router.post("/{class_id}")
def change_class(
    store: AppStore, class_id: str, name: Text, grade: Annotated[int | None, Form()] = None
) -> Response:
    with store.transaction() as db:
        classes.save_class(db, get_row(db, SchoolClass, class_id), name, grade)
    return redirect(f"/classes/{class_id}")


@router.post("/{class_id}/pupils")
def add_pupils(store: AppStore, class_id: str, roster: Text = "", file: UploadFile | None = None) -> Response:
    entries = _entries(roster, file)
    with store.transaction() as db:
        added = classes.add_pupils(db, get_row(db, SchoolClass, class_id).id, entries)
        match_again(db, class_id)
    return redirect(f"/classes/{class_id}?added={added}")


@router.post("/{class_id}/assignments")
def create_assignment(
    store: AppStore,
    class_id: str,
    day: Annotated[date, Form()],
    passage_id: Text = "",
    title: Text = "",
    text: Text = "",
    file: UploadFile | None = None,
) -> Response:
    text = typed_or_chosen(text, file)
    with store.transaction() as db:
        passage = get_row(db, SavedPassage, passage_id) if passage_id else add_passage(db, title, text)
        assignment = assign(db, get_row(db, SchoolClass, class_id), passage, day)
    return redirect(f"/classes/assignments/{assignment.id}")


@router.get("/{class_id}/export")
def export_class(request: Request, store: AppStore, class_id: str) -> Response:
    with store.reading() as db:
        name = get_row(db, SchoolClass, class_id).name
        return download(class_workbook(db, class_id, language_of(request)), f"{name}.xlsx")


@router.post("/{class_id}/delete")
def delete_class(store: AppStore, class_id: str) -> Response:
    with store.transaction() as db:
        forgetting.forget_class(store, db, class_id)
    return redirect("/classes")


def _entries(roster: str, file: UploadFile | None) -> list[Entry]:
    content = chosen_file(file)
    if file and content and str(file.filename).lower().endswith(".txt"):  # A list, which needs no header.
        return roster_from_text(read_text(content)) + roster_from_text(roster)
    return ([] if content is None else roster_from_file(content)) + roster_from_text(roster)
