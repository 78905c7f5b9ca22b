"""What the lead's pages have in common."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.responses import HTMLResponse
from sqlalchemy.orm import Session

from intone.db.base import NotFoundError
from intone.db.panel import Expert, Item, Study
from intone.db.store import get_row
from intone.messages import Message
from intone.ui.pages import render

_Part = TypeVar("_Part", Expert, Item)

STATUSES = {
    "agreed": Message("Agreed", "已一致"),
    "waiting": Message("Waiting for ratings", "等待评分"),
    "disputed": Message("Disputed", "有分歧"),
    "too_few": Message("Too few ratings", "评分不足"),
    "unrateable": Message("Cannot be rated", "无法评分"),
    "dropped": Message("Dropped", "已剔除"),
}
SCALES = {
    "fluency": Message("Fluency", "流利度"),
    "accuracy": Message("Accuracy", "准确度"),
    "total": Message("Total", "总分"),
}


def study_page(request: Request, page: str, study: Study, **context: Any) -> HTMLResponse:
    context |= {
        "page": page,
        "study": study,
        "home": f"/panel/{study.id}",
        "STATUSES": STATUSES,
        "SCALES": SCALES,
    }
    return render(request, f"panel/{page}.html", **context)


def part_of(db: Session, study_id: str, table: type[_Part], key: str) -> _Part:
    part = get_row(db, table, key)
    if part.study_id != study_id:
        raise NotFoundError
    return part
