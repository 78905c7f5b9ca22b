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
from intone.examples import EXAMPLES
from intone.registry.reading_results import (
    Extra,
    Pause,
    ReadingOptions,
    ReadingResult,
    SoundMark,
    ToneMark,
    WordMark,
)
from intone.ui.server import create_app


@pytest.fixture
def storage(new_storage):
    return new_storage("sqlite")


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
                yield SimpleNamespace(url=url, app=app, store=app.state.store, secret=app.state.gate.secret)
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
def site(serving, tmp_path_factory):
    """Like `live`, with the Gradio pages too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("gradio")))
        with serving(create_app(Store.open(tmp_path_factory.mktemp("site")))) as server:
            yield server


@pytest.fixture(scope="session")
def examples():
    """The first synthetic example of each kind."""
    return {example.kind: example for example in reversed(EXAMPLES)}


@pytest.fixture
def reading():
    """A made-up Mandarin result with every kind of mark."""
    tone = ToneMark(expected=(1,), heard=4, correct=False, contour=(4.0, 1.0, -3.0))
    sounds = (SoundMark("sh", "s", 10), SoundMark("an", "an", 95))
    words = (
        WordMark(text="白", pinyin="bái", status="correct", score=96, start=0.1, end=0.4),
        WordMark(text="日", pinyin="rì", status="omitted", score=0),
        WordMark(text="依", pinyin="yī", status="correct", score=90, start=1.2, end=1.4, tones=(tone,)),
        WordMark(
            text="山", pinyin="shān", status="mispronounced", score=31, start=1.4, end=1.7, sounds=sounds
        ),
        WordMark(text="<b>", status="unjudged", after='，<img src="x">\n'),
        WordMark(text="尽", pinyin="jìn", status="not_reached", after="。"),
    )
    return ReadingResult(
        accuracy=61,
        fluency=72,
        total=63.7,
        correct_per_minute=112,
        completeness=67,
        words=words,
        extras=(Extra("repeated", 0.9, 1.2, before_word=2, heard="b ai"),),
        pauses=(Pause(0.4, 0.9, 2, at_punctuation=False), Pause(1.7, 2, 5, at_punctuation=True)),
        language="zh",
        passage="白日依山<b>，尽。",
        before="",
        seconds=2,
        scorer="made-up",
        weights_hash="abc",
        options=ReadingOptions(),
    )


@pytest.fixture(scope="session")
def microphone_file(tmp_path_factory):
    """Write a WAV file here, and the browser's microphone plays it from the next recording on."""
    return tmp_path_factory.mktemp("microphone") / "microphone.wav"


@pytest.fixture(scope="session")
def browser(microphone_file):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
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
