"""Saved passages, and checking their pinyin."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile
from fastapi.responses import Response

from intone.classroom import passages
from intone.db.classroom import SavedPassage
from intone.db.store import get_row
from intone.files.names import tidy_name
from intone.text.parse import parse_passage
from intone.ui.access import AppStore
from intone.ui.classroom.forms import Text, typed_or_chosen
from intone.ui.pages import redirect, render

router = APIRouter(prefix="/passages")


@router.get("")
def passages_page(request: Request, store: AppStore) -> Response:
    with store.reading() as db:
        return render(request, "classroom/passages.html", passages=passages.all_passages(db))


@router.post("")
def create_passage(
    store: AppStore, title: Text = "", text: Text = "", file: UploadFile | None = None
) -> Response:
    text = typed_or_chosen(text, file)
    with store.transaction() as db:
        return redirect(f"/classes/passages/{passages.add_passage(db, title, text).id}")


@router.get("/{passage_id}")
def passage_page(request: Request, store: AppStore, passage_id: str) -> Response:
    with store.reading() as db:
        saved = get_row(db, SavedPassage, passage_id)
        assignments = passages.assignments_with(db, saved)
    passage = parse_passage(saved.text)
    return render(
        request,
        "classroom/passage.html",
        saved=saved,
        passage=passage,
        assignments=assignments,
        pinned=passages.pinned_words(saved.text),
        choices=passages.pinyin_choices(passage),
    )


@router.post("/{passage_id}")
def change_passage(store: AppStore, passage_id: str, title: Text, text: Text) -> Response:
    with store.transaction() as db:
        saved = get_row(db, SavedPassage, passage_id)
        saved.title = tidy_name(title)
        passages.change_text(db, saved, text)
    return redirect(f"/classes/passages/{passage_id}")


@router.post("/{passage_id}/pinyin")
def correct_pinyin(
    store: AppStore, passage_id: str, word: Annotated[int, Form()], pinyin: Text = ""
) -> Response:
    with store.transaction() as db:
        saved = get_row(db, SavedPassage, passage_id)
        passages.change_text(db, saved, passages.with_pinyin(saved.text, word, pinyin))
    return redirect(f"/classes/passages/{passage_id}#word-{word}")


@router.post("/{passage_id}/delete")
def delete_passage(store: AppStore, passage_id: str) -> Response:
    with store.transaction() as db:
        passages.delete_passage(db, get_row(db, SavedPassage, passage_id))
    return redirect("/classes/passages")
