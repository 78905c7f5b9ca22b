"""Walks every route and Gradio handler, so that none can be added without a role."""

import re

import gradio as gr
import pytest
from fastapi.routing import APIRoute, iter_route_contexts
from starlette.requests import Request

from intone.db.links import issue_link, revoke_links
from intone.ui import access
from intone.ui.public.mount import build_blocks

PUBLIC_ROUTES = {"/sign-in", "/sign-out", "/health", "/examples/{name}", "/gradio_api/upload"}
PUBLIC_HANDLERS = {"score", "recognise", "list_scorers", "list_models", "describe_models", "emotion", "read"}


def stated_roles(dependant):
    roles = {dependant.call} & set(access.ROLE_CHECKS)
    return roles.union(*map(stated_roles, dependant.dependencies))


def routes_by_role(app):
    routes = {role: [] for role in access.ROLE_CHECKS}
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, APIRoute):
            assert route.path in {"/ui", ""}, f"{route.path} is mounted where no role is checked"
            continue
        roles = stated_roles(route.dependant)
        assert len(roles) == 1, f"{route.path} must state one role"
        routes[roles.pop()] += [(method, route.path) for method in route.methods]
    return routes


def test_only_the_listed_routes_are_public(site):
    assert {path for _, path in routes_by_role(site.app)[access.anyone]} == PUBLIC_ROUTES


def test_a_route_with_no_role_fails_the_walk(app):
    app.get("/forgotten")(lambda: "secret")
    with pytest.raises(AssertionError, match="/forgotten must state one role"):
        routes_by_role(app)


@pytest.mark.parametrize("who", ["visitor", "expert", "pupil", "revoked expert"])
def test_every_route_refuses_those_without_its_role(app, store, visitor, who):
    with store.transaction() as db:
        secret = "none" if who == "visitor" else issue_link(db, who.split()[-1], "someone")
        if who == "revoked expert":
            revoke_links(db, "expert", "someone")
    visitor.cookies.set(access.OWNER_COOKIE, secret)
    for role, routes in routes_by_role(app).items():
        assert routes
        if role.__name__ not in {"anyone", who}:
            for method, path in routes:
                address = re.sub(r"{.*?}", "1", path.replace("{secret}", secret))
                assert visitor.request(method, address).status_code == 403, (method, path)


def test_every_gradio_handler_is_listed_as_public_or_refuses_a_visitor(store):
    handlers = [event for event in build_blocks(store, "en").fns.values() if event.fn]
    assert {event.fn.__name__ for event in handlers if event.fn.role == "anyone"} == PUBLIC_HANDLERS
    restricted = [event for event in handlers if event.fn.role != "anyone"]
    assert restricted
    with store.transaction() as db:
        cookie = f"{access.OWNER_COOKIE}={issue_link(db, 'expert', 'someone')}".encode()
    for event in restricted:
        for headers in ([], [(b"cookie", cookie)]):
            request = Request({"type": "http", "headers": headers, "owner_gate": access.OwnerGate(store)})
            assert "Only the owner" in event.fn(*["x"] * len(event.inputs), gr.Request(request))
