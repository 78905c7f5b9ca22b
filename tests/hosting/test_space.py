"""Set INTONE_SPACE_PYTHON to run these in an environment that pip has really installed."""

import io
import os
import re
import time
from zipfile import ZipFile

import pytest
from gradio_client import Client, handle_file

from intone.examples import EMOTION_EXAMPLES, READING_EXAMPLES
from tests.hosting.space import SECRET, behind_proxy
from tests.ui.panel.conftest import Lead, make_tone

RECORDINGS = 6


@pytest.fixture(scope="module")
def space(tmp_path_factory, bare_python):
    python = os.environ.get("INTONE_SPACE_PYTHON", bare_python)
    with behind_proxy(tmp_path_factory.mktemp("space"), python) as space:
        yield space


def test_without_storage_visitors_are_served_and_nothing_is_taken_to_keep(space, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(space.certificate))
    reading = READING_EXAMPLES[2]
    with space.running():
        owner, api = space.owner(), Client(space.url, verbose=False, analytics_enabled=False)
        assert api.predict(handle_file(EMOTION_EXAMPLES[0].path), api_name="/emotion")["chunks"]
        assert api.predict(handle_file(reading.path), reading.text, api_name="/read")["accuracy"] > 50
        api.close()
        assert not list(space.disk.glob("gradio/*/*"))
        assert owner.get("/health").json() == {"status": "ok", "durable": False}
        for path in ("/classes", "/panel", "/storage"):
            for reply in (owner.get(path), owner.post(path, data={"name": "Autumn"})):
                assert (reply.status_code, "Storage Bucket at /data" in reply.text) == (503, True)
    assert SECRET not in space.log.read_text()
    assert reading.text[:4] not in space.log.read_text()


@pytest.mark.parametrize("kind", ["bucket", "postgresql"])
def test_what_was_acknowledged_is_back_after_a_kill_and_a_wiped_disk(space, new_storage, kind):
    storage = new_storage(kind)
    variables = {"INTONE_BUCKET": str(storage.bucket or ""), "INTONE_DATABASE_URL": storage.database_url}
    tones, acknowledged = [make_tone(number, seconds=0.05) for number in range(RECORDINGS)], {}
    with space.running(**variables):
        lead, expert = Lead(space.owner()), space.client()
        lead.add(range(RECORDINGS), audio=tones.__getitem__)
        page = lead.post("/experts", data={"names": "Expert A\nExpert B"})
        link, _ = re.findall(f"<code>({space.url}/expert/[^<]+)</code>", page)
        lead.post("/start")
        card = expert.get(f"{link}/queue").json()["current"]
        while len(acknowledged) < RECORDINGS - 1:
            time.sleep(0.06)
            number = int(card["passage"].split()[1])
            reply = expert.post(f"{link}/ratings/{card['id']}", json={"fluency": number})
            card, acknowledged[f"r{number:03}"] = reply.raise_for_status().json()["current"], number
    with space.running(**variables):
        assert {row["recording"]: float(row["fluency"]) for row in lead.table("ratings")} == acknowledged
        assert expert.get(f"{link}/queue").json()["current"]["id"] == card["id"]
        assert expert.get(f"{link}/audio/{card['id']}").headers["content-type"] == "audio/mpeg"
        with ZipFile(io.BytesIO(lead.client.get("/storage/backup").content)) as backup:
            audio = [backup.read(name) for name in backup.namelist() if name.startswith("audio/")]
        assert sorted(audio) == sorted(tones)
    assert not re.search(f"Pupil|Expert A|Passage|{link.rpartition('/')[2]}", space.log.read_text())
