"""The Gradio pages in Chromium, on the shipped weights."""

import json
from importlib.metadata import EntryPoint

import av
import pytest
from playwright.sync_api import expect

from benchmarks.serving import intone_serve
from intone.audio import SAMPLE_RATE
from intone.audio.decode import decode
from intone.db.history import list_entries
from intone.db.store import Store
from intone.evaluation.splicing import wav_bytes
from intone.registry.discovery import installed_registry
from intone.ui.public.uploads import upload_folder
from intone.ui.server import create_app

PATHS = {"reading": "/", "emotion": "/emotion"}


def visit(page, example):
    page.goto(PATHS[example.kind])
    if example.kind == "reading":
        page.fill("#passage textarea", example.text)


def analyse(page):
    """Clicks the button, and returns the notice that ends the new result."""
    page.click("#analyse")
    return page.locator("#result .notice").last


def stored_origins(site):
    with site.store.reading() as db:
        return [row.origin for row in list_entries(db)]


def test_uploads_and_recordings_on_both_pages_are_in_history_after_a_restart(
    open_page, serving, examples, microphone_file, tmp_path
):
    with intone_serve(tmp_path) as server:
        page = open_page(server)
        page.goto(server.link)
        for example in examples.values():
            visit(page, example)
            page.set_input_files("input[type=file]", example.path)
            expect(analyse(page)).to_have_text("Saved to History")
            microphone_file.write_bytes(wav_bytes(decode(example.path, max_seconds=60).samples))
            visit(page, example)
            page.click("[data-record]")
            expect(page.locator("[data-stop]")).to_be_visible()
            page.wait_for_timeout(5000 if example.kind == "reading" else 2000)
            page.click("[data-stop]")
            expect(analyse(page)).to_have_text("Saved to History")
    with serving(create_app(Store.open(tmp_path), gradio=False)) as server:
        page.goto(f"{server.url}/history")
        entries = page.locator(".history a")
        expect(entries).to_have_count(4)
        for address in entries.evaluate_all("links => links.map(link => link.href)"):
            page.goto(address)
            expect(page.locator(".mark").first).to_be_visible()
            page.wait_for_function("document.querySelector('audio').duration > 1")


def test_a_visitor_hears_and_exports_a_result_of_which_nothing_is_kept(site, open_page, examples, tmp_path):
    # A format that no browser plays.
    with av.open(tmp_path / "voice.wma", "w") as container:
        stream = container.add_stream("wmav2", SAMPLE_RATE, layout="mono", bit_rate=64_000)
        frame = av.AudioFrame.from_ndarray(
            decode(examples["emotion"].path, max_seconds=60).samples[None], "fltp", "mono"
        )
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    page, requests, before = open_page(site), [], stored_origins(site)
    page.on("request", lambda request: requests.append(request.url))
    page.goto("/emotion")
    expect(page.get_by_text("not for use on pupils or staff")).to_be_visible()
    expect(analyse(page)).to_contain_text("choose a file first")
    page.set_input_files("input[type=file]", tmp_path / "voice.wma")
    expect(analyse(page)).to_contain_text("was not saved")
    page.get_by_label("side by side").check()
    page.click("#analyse")
    expect(page.locator(".side-by-side")).to_contain_text("acoustic-ensemble")
    assert stored_origins(site) == before
    assert not list(upload_folder().iterdir())
    page.locator(".chunk").first.click()
    page.wait_for_function("document.querySelector('#result audio').currentTime > 0.5")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    assert json.loads(download.value.path().read_bytes())["model"] == "whisper-gru"
    assert all(url.startswith((site.url, "blob:", "data:")) for url in requests)


def test_on_a_chinese_phone_a_visitor_tries_an_example_and_offers_it_for_rating(site, open_page):
    page = open_page(site, locale="zh-CN", width=360)
    page.goto("/")
    page.get_by_label("同意保留").check()
    page.locator("[data-example]").first.click()
    expect(page.locator("#result .notice").last).to_contain_text("录音已保留")
    assert stored_origins(site)[0] == "visitor"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="English").click()
    expect(page.locator("#analyse")).to_have_text("Score the reading")


@pytest.fixture
def outside_plugins(tmp_path, monkeypatch):
    (tmp_path / "outside_voice.py").write_text(
        "from intone.messages import Message\n"
        "from intone.registry.contracts import EmotionPlugin\n"
        "summary = Message('${1+1} {{x}} <b>', '')\n"
        "plugin = EmotionPlugin(name='outside', summary=summary, licence='', labels=(), load=list)\n"
        "plugins = lambda: [plugin]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    added = (
        EntryPoint("outside", "outside_voice:plugins", ""),
        EntryPoint("faulty", "not_there:plugins", ""),
    )
    registry = installed_registry()
    with monkeypatch.context() as patch:
        patch.setattr(registry, "_providers", (*registry._providers, *added))
        yield
    registry.refresh()


def test_plugins_that_arrive_later_are_offered_and_broken_ones_listed(site, open_page, outside_plugins):
    page = open_page(site, owner=True)
    page.goto("/emotion")
    page.get_by_label("outside").check()
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("heading", name="outside")).to_be_visible()
    expect(page.get_by_text("${1+1} {{x}} <b>")).to_be_visible()
    expect(page.locator(".notice", has_text="faulty")).to_contain_text("No module named 'not_there'")


def test_compare_shows_the_shipped_figures_and_evaluates_the_owners_manifest(
    site, open_page, examples, tmp_path
):
    manifest = tmp_path / "manifest.csv"
    manifest.write_text(f"path,emotion,speaker\n{examples['emotion'].path},neutral,one\n", encoding="utf-8")
    page = open_page(site, owner=True)
    page.goto("/compare")
    expect(page.locator(".figures").first).to_contain_text("whisper-bi-lstm")
    page.get_by_text("Evaluate on your own corpus").click()
    page.get_by_label("Manifest or folder").fill(f'"{manifest}"')
    page.get_by_role("button", name="Evaluate", exact=True).click()
    expect(page.locator("#result")).to_contain_text("1 clips of 1 speakers")
