"""Builds the Gradio pages in each language, and serves them inside the site's own frame."""

import asyncio
import re
import sys
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, get_args

import gradio as gr
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.responses import FileResponse, HTMLResponse, Response
from gradio_client.utils import is_file_obj, is_http_url_like, traverse
from starlette.concurrency import run_in_threadpool
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.types import Receive, Scope, Send

from intone.db.base import NotFoundError
from intone.db.store import Store
from intone.examples import EXAMPLES
from intone.messages import Language
from intone.ui.access import anyone, is_owner
from intone.ui.limits import limits_of
from intone.ui.pages import fragment, language_of
from intone.ui.public import uploads
from intone.ui.public.api import add_api
from intone.ui.public.catalogue import compare_page, models_page
from intone.ui.public.emotion import emotion_page
from intone.ui.public.reading import reading_page

PAGES = ("/", "/emotion", "/compare", "/models")

# Gradio has many more routes, some of which serve cached files to anyone or fetch a URL.
_NEEDED = re.compile(
    r"/(assets|static|svelte)/.*|/(config/?|theme\.css|manifest\.json|robots\.txt)"
    r"|/gradio_api/(info/?|app_id|cancel|reset|queue/(join|data)|(heartbeat|call)/.*)"
)


class _Blocks(gr.Blocks):
    async def process_api(self, *arguments: Any, **options: Any) -> Any:
        try:
            return await super().process_api(*arguments, **options)
        finally:
            # Gradio would keep 10,000 visitors' last inputs and results, for deep links that are not served.
            options["state"].config_values.clear()

    async def preprocess_data(self, block_fn: Any, inputs: list[Any], *arguments: Any, **options: Any) -> Any:
        # Gradio would download a file that is given as a URL, for any input and before any handler runs.
        traverse(inputs, _refuse_url, is_file_obj)
        try:
            return await super().preprocess_data(block_fn, inputs, *arguments, **options)
        except Exception as error:  # Gradio would print it, and it can quote what was typed.
            reason = error.message if isinstance(error, gr.Error) else "An input is not valid."
            raise gr.Error(reason, print_exception=False) from error


def _refuse_url(file: dict[str, Any]) -> None:
    if is_http_url_like(file["path"]):
        raise gr.Error("Intone fetches no URLs. Upload the file itself.", print_exception=False)


def build_blocks(store: Store, language: Language) -> gr.Blocks:
    with _Blocks(title="Intone", analytics_enabled=False) as blocks:
        reading_page(blocks, store, language)
        add_api()
    with blocks.route("emotion"):
        emotion_page(blocks, store, language)
    with blocks.route("compare"):
        compare_page(language)
    with blocks.route("models"):
        models_page(blocks, language)
    # A direct call would skip the queue.
    blocks.queue(api_open=False, default_concurrency_limit=8)
    # Any number but the default gives Gradio threads of its own, so those who wait hold up no other page.
    blocks.max_threads = 48
    # By default the queue wakes a thousand times a second, and tabulates its whole past after every event.
    queue = blocks._queue
    queue.sleep_when_free, queue.progress_update_sleep_when_free = 0.015, 0.1
    queue.ANAYLTICS_CACHE_FREQUENCY = sys.maxsize
    return blocks


def mount_public_pages(app: FastAPI) -> None:
    sites = {language: _site(app.state.store, language) for language in get_args(Language)}

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.callback(asyncio.create_task(uploads.keep_removing_abandoned()).cancel)
            for site in sites.values():
                await stack.enter_async_context(site.router.lifespan_context(site))
            yield

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        site = sites[language_of(Request(scope))]
        if scope["path"] in PAGES:
            await BaseHTTPMiddleware(site, _framed)(scope, receive, send)
        elif _NEEDED.fullmatch(scope["path"]):
            await site(scope, receive, send)
        else:
            raise NotFoundError

    router = APIRouter(lifespan=lifespan, dependencies=[Depends(anyone)])
    router.add_api_route("/examples/{name}", _example)
    router.include_router(uploads.router)
    app.include_router(router)
    app.mount("/", serve, name="gradio")


def _example(name: str) -> Response:
    for example in EXAMPLES:
        if example.path.name == name:
            return FileResponse(example.path)
    raise NotFoundError


def _site(store: Store, language: Language) -> FastAPI:
    warnings.filterwarnings("ignore", "SSR mode is not supported")  # Said even when it is turned off.
    return gr.mount_gradio_app(
        FastAPI(openapi_url=None),
        build_blocks(store, language),
        "/",
        theme=_theme(),
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=False,
    )


async def _framed(request: Request, call_next: Callable[[Request], Awaitable[Any]]) -> Response:
    """Gradio's page with the site's styles and navigation, which so appear before its scripts have run."""
    request.scope["headers"] = [
        header for header in request.scope["headers"] if header[0] != b"accept-encoding"
    ]
    response = await call_next(request)
    page = b"".join([part async for part in response.body_iterator]).decode()
    language, signed_in = language_of(request), await run_in_threadpool(is_owner, request)
    navigation = fragment("navigation.html", language, path=request.url.path, signed_in=signed_in)
    role = "owner" if signed_in else "visitor"
    before, _, after = page.rpartition("</head>")
    limited = bool(await run_in_threadpool(limits_of(request).visitor, request))
    marks = f'data-role="{role}" data-limited="{limited}" theme_mode="light"'
    after = after.replace("<gradio-app", f"{navigation}<gradio-app {marks}", 1)
    return HTMLResponse(
        f"{before}{fragment('public/head.html', language)}</head>{after}", response.status_code
    )


def _theme() -> gr.themes.Base:
    """The colours of site.css."""
    return gr.themes.Base(
        primary_hue="teal", neutral_hue="gray", font=["var(--sans)"], font_mono=["monospace"]
    ).set(
        body_text_color="var(--ink)",
        body_text_color_subdued="var(--muted)",
        checkbox_label_background_fill="var(--paper)",
        checkbox_border_color="var(--muted)",
        body_text_size="15px",
        input_text_size="16px",
        block_title_text_color="var(--ink)",
        block_title_text_weight="600",
        block_radius="var(--radius)",
        border_color_primary="var(--line)",
        input_background_fill="var(--paper)",
        color_accent="var(--accent)",
        slider_color="var(--accent)",
        checkbox_background_color_selected="var(--accent)",
        button_primary_background_fill="var(--accent)",
        button_primary_background_fill_hover="#0b5652",
        button_large_radius="8px",
    )
