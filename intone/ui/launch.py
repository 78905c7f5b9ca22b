"""Runs the app until it is stopped."""

import ctypes
import os
import platform
import socket
import threading
import webbrowser

import uvicorn

from intone.db.storage import on_space
from intone.db.store import Store
from intone.errors import InputError
from intone.ui.guard import LOOPBACK_HOSTS
from intone.ui.logs import start_logging
from intone.ui.public.warm_up import loading_for_good, start_warming
from intone.ui.server import create_app

DEFAULT_PORT = 7860
_PORTS_TRIED = 20
_M_ARENA_MAX = -8
_SPACE_PROXIES = "127.0.0.0/8,10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16"


def serve(
    host: str | None = None, port: int | None = None, *, open_browser: bool = True, public: bool = False
) -> None:
    """Without a `port`, takes the first free one from `DEFAULT_PORT` on.

    `public` says that others reach the server through a proxy, although it listens on loopback.
    """
    if on_space():
        host = host or os.environ.get("GRADIO_SERVER_NAME", "0.0.0.0")
        port = int(os.environ.get("GRADIO_SERVER_PORT", DEFAULT_PORT)) if port is None else port
        open_browser, public = False, True
        # Or every visitor would have the address, and so share the limits, of Hugging Face's proxy.
        os.environ.setdefault("FORWARDED_ALLOW_IPS", _SPACE_PROXIES)
    host = host or "127.0.0.1"
    _share_freed_memory()
    start_logging()
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    with _listen(host, port) as listener:
        store = Store.open()
        with loading_for_good():
            app = create_app(store, loopback=host in LOOPBACK_HOSTS and not public)
        shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = (
            f"http://{f'[{shown_host}]' if ':' in shown_host else shown_host}:{listener.getsockname()[1]}"
        )
        link = f"{address}/sign-in"
        # A chosen secret stays out of the log, which on a server others may read.
        if not app.state.gate.secret_is_chosen:
            link += " (first set INTONE_OWNER_SECRET)" if on_space() else f"?secret={app.state.gate.secret}"
        print(f"Intone is running at {address}\nSign in as its owner: {link}", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        start_warming()
        # An access log would hold the secrets of personal links.
        config = uvicorn.Config(
            app, log_config=None, log_level="warning", access_log=False, timeout_graceful_shutdown=2
        )
        try:
            uvicorn.Server(config).run([listener])
        finally:
            store.close()


def _share_freed_memory() -> None:
    """By default glibc keeps what each thread frees for that thread, so a busy server grows and grows."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    reason = ""
    for tried in range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            listener = socket.create_server((host, tried), family=family)
        except (OSError, OverflowError) as error:
            reason = str(error)
        else:
            # Connections inherit this. Without it, each small answer can wait 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Intone cannot listen on {host}: {reason}.", f"Intone 无法在 {host} 上监听：{reason}。")
