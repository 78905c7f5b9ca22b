"""Inviting a study's experts, and letting them go."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import Response

from intone.db.links import holders_with_links, revoke_links
from intone.db.panel import Expert
from intone.panel.rounds import fill_queues, hand_over
from intone.panel.studies import expert_named, invite
from intone.ui.access import AppStore, personal_url
from intone.ui.pages import redirect
from intone.ui.panel.shared import part_of
from intone.ui.panel.studies import progress_page

router = APIRouter(prefix="/{study_id}/experts")


@router.post("")
def invite_experts(
    request: Request, store: AppStore, study_id: str, names: Annotated[str, Form(max_length=5000)]
) -> Response:
    links = {}
    with store.transaction() as db:
        for name in filter(str.strip, names.splitlines()):
            expert = expert_named(db, study_id, name)
            if expert.id not in holders_with_links(db, "expert"):
                links[expert.name] = personal_url(request, "expert", invite(db, expert))
        fill_queues(db, study_id)
    return progress_page(request, store, study_id, links=links)


@router.post("/{expert_id}/link")
def renew_link(request: Request, store: AppStore, study_id: str, expert_id: str) -> Response:
    with store.transaction() as db:
        expert = part_of(db, study_id, Expert, expert_id)
        links = {expert.name: personal_url(request, "expert", invite(db, expert))}
        fill_queues(db, study_id)
    return progress_page(request, store, study_id, links=links)


@router.post("/{expert_id}/revoke")
def revoke(store: AppStore, study_id: str, expert_id: str) -> Response:
    with store.transaction() as db:
        revoke_links(db, "expert", part_of(db, study_id, Expert, expert_id).id)
    return redirect(f"/panel/{study_id}")


@router.post("/{expert_id}/hand-over")
def hand_queue_over(store: AppStore, study_id: str, expert_id: str) -> Response:
    with store.transaction() as db:
        hand_over(db, part_of(db, study_id, Expert, expert_id))
    return redirect(f"/panel/{study_id}")
