"""One pupil's trend and readings, and the links that pupils are given."""

import segno
from fastapi import APIRouter, Request
from fastapi.responses import Response
from markupsafe import Markup

from intone.classroom import trends
from intone.classroom.assignments import assignments_of
from intone.classroom.classes import change_pupil
from intone.classroom.collecting import match_again
from intone.classroom.forgetting import forget_pupils
from intone.classroom.practice import issue_links
from intone.classroom.rosters import entry
from intone.db.classroom import Pupil, SchoolClass
from intone.db.links import holders_with_links, issue_link, revoke_links
from intone.db.store import get_row
from intone.ui.access import AppStore, personal_url
from intone.ui.classroom.forms import Flag, Text
from intone.ui.guard import LOOPBACK_HOSTS
from intone.ui.pages import redirect, render

router = APIRouter()


@router.get("/pupils/{pupil_id}")
def pupil_page(request: Request, store: AppStore, pupil_id: str) -> Response:
    with store.reading() as db:
        pupil = get_row(db, Pupil, pupil_id)
        assignments = assignments_of(db, pupil.class_id)
        return render(
            request,
            "classroom/pupil.html",
            pupil=pupil,
            school_class=get_row(db, SchoolClass, pupil.class_id),
            assignments={assignment.id: assignment for assignment in assignments},
            points=trends.trends(db, assignments, pupil)[pupil.id],
            readings=trends.readings_of(db, pupil),
            has_link=pupil.id in holders_with_links(db, "pupil"),
        )


@router.post("/pupils/{pupil_id}")
def rename_pupil(store: AppStore, pupil_id: str, name: Text, number: Text = "") -> Response:
    with store.transaction() as db:
        pupil = get_row(db, Pupil, pupil_id)
        change_pupil(db, pupil, entry(name, number))
        match_again(db, pupil.class_id)
    return redirect(f"/classes/pupils/{pupil_id}")


@router.post("/pupils/{pupil_id}/delete")
def delete_pupil(store: AppStore, pupil_id: str) -> Response:
    with store.transaction() as db:
        class_id = get_row(db, Pupil, pupil_id).class_id
        forget_pupils(store, db, Pupil.id == pupil_id)
    return redirect(f"/classes/{class_id}")


@router.post("/pupils/{pupil_id}/link")
def make_link(request: Request, store: AppStore, pupil_id: str) -> Response:
    with store.transaction() as db:
        pupil = get_row(db, Pupil, pupil_id)
        links = [(pupil, issue_link(db, "pupil", pupil_id))]
        school_class = get_row(db, SchoolClass, pupil.class_id)
    return _slips(request, school_class, links)


@router.post("/pupils/{pupil_id}/link/revoke")
def revoke_link(store: AppStore, pupil_id: str) -> Response:
    with store.transaction() as db:
        revoke_links(db, "pupil", pupil_id)
    return redirect(f"/classes/pupils/{pupil_id}")


@router.post("/{class_id}/links")
def make_links(request: Request, store: AppStore, class_id: str, replace: Flag = False) -> Response:
    with store.transaction() as db:
        school_class, links = get_row(db, SchoolClass, class_id), issue_links(db, class_id, replace=replace)
    return _slips(request, school_class, links)


def _slips(request: Request, school_class: SchoolClass, links: list[tuple[Pupil, str]]) -> Response:
    urls = [(pupil, personal_url(request, "pupil", secret)) for pupil, secret in links]
    # Any mask scans well, and trying all eight would take most of the time.
    slips = [
        (pupil, url, Markup(segno.make_qr(url, mask=2).svg_inline(omitsize=True))) for pupil, url in urls
    ]
    local = request.url.hostname in LOOPBACK_HOSTS
    return render(request, "classroom/links.html", school_class=school_class, slips=slips, local=local)
