import shutil
import socket
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from intone.db.store import Store
from intone.ui.server import create_app


@pytest.fixture
def store(tmp_path):
    store = Store.open(tmp_path / "store")
    yield store
    store.close()


@pytest.fixture
def app(store):
    return create_app(store, gradio=False)


@pytest.fixture
def visitor(app):
    """A client that is not signed in. It is an expert or a pupil at the address of their link."""
    with TestClient(app, base_url="http://localhost") as client:
        yield client


@pytest.fixture
def owner(app, visitor):
    client = TestClient(app, base_url="http://localhost")
    client.post("/sign-in", data={"secret": app.state.gate.secret}, follow_redirects=False)
    return client


@pytest.fixture(scope="session")
def serving():
    """Runs an app on a free loopback port for the length of a `with` block."""

    @contextmanager
    def run(app):
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            while not server.started:
                assert thread.is_alive()
                time.sleep(0.02)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            try:
                yield SimpleNamespace(url=url, store=app.state.store, secret=app.state.gate.secret)
            finally:
                server.should_exit = True
                thread.join()

    return run


@pytest.fixture(scope="session")
def live(serving, tmp_path_factory):
    """One server, without Gradio, for the whole session: its `url`, `store` and owner's `secret`."""
    with serving(create_app(Store.open(tmp_path_factory.mktemp("live")), gradio=False)) as server:
        yield server


@pytest.fixture(scope="session")
def microphone_file(tmp_path_factory):
    """Write a WAV file here, and the browser's microphone plays it from the next recording on."""
    return tmp_path_factory.mktemp("microphone") / "microphone.wav"


@pytest.fixture(scope="session")
def browser(microphone_file):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=60_000)
    arguments = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone_file}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def open_page(browser):
    """Opens a page for a server in a browser profile of its own. A script error fails the test."""
    contexts, errors = [], []

    def open_(server, *, owner=False, locale="en-GB", width=1280):
        context = browser.new_context(
            base_url=server.url, locale=locale, viewport={"width": width, "height": 900}
        )
        context.set_default_timeout(60_000)
        contexts.append(context)
        if owner:
            context.request.post("/sign-in", form={"secret": server.secret}, max_redirects=0)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not errors
