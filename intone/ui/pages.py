"""Templates to responses, in the reader's language."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import HTTPConnection

from intone.messages import Language, Message
from intone.ui import emotion_view, passage_view
from intone.ui.access import is_owner
from intone.ui.exports import EXPORTS
from intone.ui.site import NAVIGATION

LANGUAGE_COOKIE = "intone_language"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}"


templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(
    NAVIGATION=NAVIGATION, EXPORTS=EXPORTS, emotion_view=emotion_view, passage_view=passage_view
)
templates.filters.update(clock=clock)


def language_of(request: HTTPConnection) -> Language:
    """The language chosen with the switch, or else the browser's."""
    wanted = request.cookies.get(LANGUAGE_COOKIE) or request.headers.get("accept-language", "")
    return "zh" if wanted.lower().startswith("zh") else "en"


def translator(language: Language) -> Callable[[str, str], str]:
    return lambda en, zh: Message(en, zh)(language)


def fragment(template: str, language: Language, /, **context: Any) -> str:
    return templates.get_template(template).render(language=language, t=translator(language), **context)


def render(request: Request, template: str, /, *, status_code: int = 200, **context: Any) -> HTMLResponse:
    """A page. Its template also gets `request`, `language`, `t(en, zh)` and `signed_in`."""
    context = {"request": request, "path": request.url.path, **context}
    if "signed_in" not in context:
        context["signed_in"] = is_owner(request)
    return HTMLResponse(fragment(template, language_of(request), **context), status_code)


def redirect(path: str) -> RedirectResponse:
    """Where to go after a form is posted."""
    return RedirectResponse(path, status_code=303)


def download(content: bytes | str, file_name: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"
    return Response(
        content, headers={"Content-Disposition": disposition}, media_type="application/octet-stream"
    )
