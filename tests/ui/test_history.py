import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from intone.audio.decode import decode
from intone.db.history import save_result
from intone.registry.reading_results import SoundMark
from intone.registry.sound_names import written
from intone.text.phones import PHONES
from intone.ui import history
from intone.ui.passage_view import describe_word, marked_words


@pytest.fixture
def audio(examples):
    return examples["reading"].path.read_bytes()


def test_history_pages_through_its_own_results_only(store, owner, reading, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 2)
    for name in "abc":
        save_result(store, reading, b"sound", f"{name}.wav")
    pupils = save_result(store, reading, b"pupil", "pupil.wav", "class")
    pages = [re.findall(r">(\w+)\.wav<", owner.get(f"/history?page={page}").text) for page in (1, 2, 99)]
    assert pages == [["c", "b"], ["a"], ["a"]]
    assert owner.get(f"/history/{pupils}").status_code == 404
    owner.post("/history/delete", data={"chosen": pupils})
    assert b"pupil" in {path.read_bytes() for path in store.playable_path("").parent.parent.glob("audio/*")}


def test_exports_keep_a_name_as_text(store, owner, reading):
    entry = save_result(store, reading, b"sound", '=1+1 <i>"春晓".wav')
    assert "<i>" not in owner.get("/history").text + owner.get(f"/history/{entry}").text
    [row] = csv.DictReader(io.StringIO(owner.get("/history/all.csv").content.decode("utf-8-sig")))
    assert not row["file"].startswith("=")
    assert row["total"] == "63.7"
    assert owner.get(f"/history/{entry}/result.json").json()["words"][3]["status"] == "mispronounced"
    assert "山,shān,mispronounced" in owner.get(f"/history/{entry}/result.csv").content.decode()
    assert owner.get(f"/history/{entry}/original").content == b"sound"


def test_the_playable_copy_keeps_time_allows_seeking_and_goes_with_the_result(store, owner, reading, audio):
    entry = save_result(store, reading, audio, "a.mp3")
    copy, given = (
        decode(content, max_seconds=60).samples
        for content in (owner.get(f"/history/{entry}/audio").content, audio)
    )
    assert np.corrcoef(copy[: len(given)], given)[0, 1] > 0.95
    assert owner.get(f"/history/{entry}/audio", headers={"range": "bytes=10-19"}).status_code == 206
    owner.post("/history/delete", data={"chosen": entry})
    assert owner.get(f"/history/{entry}/audio").status_code == 404
    assert not list(store.playable_path("").parent.iterdir())


def test_sounds_are_shown_in_ipa_or_pinyin(reading):
    def findings(*sounds):
        return describe_word(replace(reading.words[3], sounds=[SoundMark(*s, 0) for s in sounds]), "en")

    assert findings(("TH", "S"), ("IH", "IH"), ("N", ""))[:3] == [
        "/θ/ heard as /s/",
        "/n/ was dropped",
        "Expected: /θ ɪ n/",
    ]
    assert findings(("üe", "ie"))[0] == "üe heard as ie"
    assert written(" ".join(PHONES["en"])).startswith("/")


def test_a_long_passage_stays_light(reading):
    assert len(marked_words(replace(reading, words=reading.words * 500), "en").encode()) < 700_000


def test_a_word_is_heard_and_explained_by_mouse_or_keyboard(live, open_page, reading, audio):
    page = open_page(live, owner=True)
    page.goto(f"/history/{save_result(live.store, reading, audio, 'a.mp3')}")
    expect(page.get_by_text("not yet been checked by Mandarin experts")).to_be_visible()
    assert page.locator(".passage").text_content() == '白bái日rì‖↺依yī山shān<b>，<img src="x">\n尽jìn。'
    page.click(".word.mispronounced")
    expect(page.locator(".findings")).to_contain_text("sh heard as s")
    page.wait_for_function(
        "a => a.paused && a.currentTime > 1.7 && !a.ended", arg=page.query_selector("audio")
    )
    assert page.evaluate("document.querySelector('audio').played.start(0)") == pytest.approx(1.4, abs=0.1)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".findings")).to_contain_text("tone 1 heard as tone 4")
    expect(page.locator(".findings .pitch")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing yet")).to_be_visible()
