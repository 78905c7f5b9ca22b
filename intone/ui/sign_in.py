"""Signing the owner in and out."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import Response

from intone.db.links import revoke_links
from intone.ui.access import OWNER_COOKIE, AccessError, AppStore, anyone
from intone.ui.limits import limits_of
from intone.ui.pages import language_of, redirect, render

router = APIRouter(dependencies=[Depends(anyone)])

_COOKIE_SECONDS = 30 * 24 * 3600


@router.get("/sign-in")
def sign_in_page(request: Request, secret: str = "") -> Response:
    return sign_in(request, secret) if secret else render(request, "sign_in.html", error="")


@router.post("/sign-in")
def sign_in(request: Request, secret: Annotated[str, Form()]) -> Response:
    limits = limits_of(request)
    limits.count("sign-in", limits.visitor(request))
    try:
        cookie = request.app.state.gate.sign_in(secret)
    except AccessError as error:
        return render(request, "sign_in.html", status_code=403, error=error.message(language_of(request)))
    response = redirect("/")
    secure = request.url.scheme == "https"
    response.set_cookie(OWNER_COOKIE, cookie, _COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-out")
def sign_out(request: Request, store: AppStore) -> Response:
    if browser_id := request.app.state.gate.browser_id(request.cookies.get(OWNER_COOKIE, "")):
        with store.transaction() as db:
            revoke_links(db, "owner", browser_id)
    response = redirect("/")
    response.delete_cookie(OWNER_COOKIE)
    return response
