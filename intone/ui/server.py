"""Puts the app together."""

from importlib import import_module
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from intone.audio.decode import MAX_FILE_BYTES
from intone.db.store import Store
from intone.ui.access import OwnerGate
from intone.ui.error_pages import add_error_pages
from intone.ui.guard import Guard
from intone.ui.site import KEEPING_DATA, ROUTERS
from intone.ui.storage import require_durable


def create_app(
    store: Store, *, gradio: bool = True, loopback: bool = True, max_upload_bytes: int = MAX_FILE_BYTES
) -> FastAPI:
    """The whole site, or without `gradio` only the pages that need a role.

    With `loopback`, it answers only to this machine's own names. Without it, visitors are limited.
    """
    app = FastAPI(openapi_url=None)
    app.state.store, app.state.gate = store, OwnerGate(store)
    app.add_middleware(Guard, gate=app.state.gate, loopback=loopback, max_upload_bytes=max_upload_bytes)
    add_error_pages(app)
    for name in ROUTERS:
        checks = [Depends(require_durable)] if name in KEEPING_DATA else []
        app.include_router(import_module(name).router, dependencies=checks)
    app.mount("/ui", StaticFiles(directory=Path(__file__).parent / "static"))
    if gradio:
        from intone.ui.public.mount import mount_public_pages

        mount_public_pages(app)
    return app
