"""Checks that every request passes, whichever route or Gradio page it is for."""

from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from intone.messages import Message
from intone.ui.access import OwnerGate
from intone.ui.error_pages import error_response
from intone.ui.limits import VISITOR_BYTES, Limits

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
_MAX_CALL_BYTES = 2_000_000
"""A call to a Gradio handler holds a passage and options, and is kept in memory while it waits."""


class Guard:
    def __init__(self, app: ASGIApp, *, gate: OwnerGate, loopback: bool, max_upload_bytes: int) -> None:
        self._app, self._gate, self._loopback, self._max_bytes = app, gate, loopback, max_upload_bytes
        self._limits = Limits(public=not loopback)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # In the scope, because a request inside Gradio has Gradio's app and not ours.
        scope["owner_gate"], scope["limits"] = self._gate, self._limits
        request = Request(scope)
        max_bytes = await self._allowance(request)
        if refusal := self._refusal(request, max_bytes):
            response = await run_in_threadpool(error_response, request, refusal)
            await response(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Event:
            nonlocal received
            event = await receive()
            received += len(event.get("body", b""))
            if received > max_bytes:
                raise _too_large(max_bytes)
            return event

        async def send_with_headers(event: Event) -> None:
            if event["type"] == "http.response.start":
                headers = MutableHeaders(scope=event)
                headers.setdefault("X-Content-Type-Options", "nosniff")
                headers.setdefault("Referrer-Policy", "same-origin")  # Personal links hold a secret.
                headers.setdefault("Cache-Control", _caching(request.url.path))
            await send(event)

        await self._app(scope, receive_within_limit, send_with_headers)

    async def _allowance(self, request: Request) -> int:
        if request.url.path.startswith(("/gradio_api/queue/", "/gradio_api/call/")):
            return _MAX_CALL_BYTES
        if request.method in {"GET", "HEAD"}:
            return self._max_bytes
        visitor = await run_in_threadpool(self._limits.visitor, request)
        return min(self._max_bytes, VISITOR_BYTES) if visitor else self._max_bytes

    def _refusal(self, request: Request, max_bytes: int) -> HTTPException | None:
        # Another site can point its own name at this machine, and so read the answers.
        if self._loopback and request.url.hostname not in LOOPBACK_HOSTS:
            return HTTPException(
                400,
                Message(
                    "Open Intone at 127.0.0.1 or localhost.", "请通过 127.0.0.1 或 localhost 访问 Intone。"
                ),
            )
        if request.method not in {"GET", "HEAD"} and _from_another_site(request):
            return HTTPException(
                403, Message("Requests from other sites are refused.", "已拒绝来自其他网站的请求。")
            )
        if int(request.headers.get("content-length", 0)) > max_bytes:
            return _too_large(max_bytes)
        return None


def _too_large(max_bytes: int) -> HTTPException:
    limit = f"{max_bytes / 1e6:g} MB"
    return HTTPException(
        413, Message(f"The upload is larger than the limit of {limit}.", f"上传内容超过 {limit} 的上限。")
    )


def _from_another_site(request: Request) -> bool:
    # Browsers send the first header only to HTTPS and loopback addresses.
    if site := request.headers.get("sec-fetch-site"):
        return site not in {"same-origin", "none"}
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


def _caching(path: str) -> str:
    if path.startswith("/assets/"):  # Gradio's scripts, named by their content.
        return "max-age=31536000, immutable"
    # Nothing else may outlive its deletion in a browser's cache.
    return "no-cache" if path.startswith(("/ui/", "/static/")) else "no-store"
