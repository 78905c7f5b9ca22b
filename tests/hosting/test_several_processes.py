import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from intone.db.faults import StorageError
from intone.db.storage import Storage
from intone.db.store import Store
from intone.errors import InputError
from intone.ui.server import create_app
from tests.classroom.conftest import Lesson

SCORER = """
import sys, time
import intone.analysis.reading
from intone.classroom.scoring import ScoringQueue
from intone.db.store import Store
from tests.classroom.scripted import score_script

def score(audio, *arguments, **options):
    print(audio.decode())
    time.sleep(0.05)
    return score_script(audio, *arguments, **options)

intone.analysis.reading.score_reading = score
queue = ScoringQueue(Store.open())
print("ready", flush=True)
sys.stdin.read()
while queue.score_next():
    pass
"""


@pytest.fixture
def storage(new_storage):
    return new_storage("postgresql")


def test_processes_with_disks_of_their_own_score_each_reading_once(
    storage, open_store, monkeypatch, tmp_path
):
    monkeypatch.setenv("INTONE_DATABASE_URL", storage.database_url)
    scorers, pipes = [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    for name in ("one", "two"):  # Both find the database empty, and race to make its tables.
        monkeypatch.setenv("INTONE_HOME", str(tmp_path / name))
        scorers.append(subprocess.Popen([sys.executable, "-c", SCORER], **pipes))
    assert [scorer.stdout.readline() for scorer in scorers] == ["ready\n"] * 2
    lesson, takes = Lesson(open_store(storage)), [f"+ {take:02}" for take in range(20)]
    for take in takes:
        lesson.add(f"take{take}.wav", take.encode())
    for scorer in scorers:
        scorer.stdin.close()
    first, second = (scorer.stdout.read().splitlines() for scorer in scorers)
    assert [scorer.wait() for scorer in scorers] == [0, 0]
    assert first and second and sorted(first + second) == takes
    assert {reading.state for reading in lesson.view().readings} == {"scored"}


def test_an_outage_is_named_and_passes_without_a_restart(store, postgresql):
    app = create_app(store, gradio=False)
    client = TestClient(app, "http://localhost", raise_server_exceptions=False, follow_redirects=False)
    client.post("/sign-in", data={"secret": app.state.gate.secret})
    postgresql.stop()
    try:
        assert client.get("/health").status_code == 503
        assert "database cannot be used" in client.get("/classes", headers={"accept": "text/html"}).text
        with pytest.raises(StorageError), store.transaction() as db:
            store.add_recording(db, b"sound", "a.wav")
    finally:
        postgresql.start()
    assert [client.get(path).status_code for path in ("/health", "/classes")] == [200, 200]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("intone:", "intone:wrong", "password authentication failed"),
        ("=prefer", "=require", "refuses SSL"),
        ("postgres:", "mysql:", "must look like"),
        ("://", " ", "must look like"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(storage, old, new, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        Store.open(Storage(storage.folder, database_url=storage.database_url.replace(old, new)))
    assert storage.database_url.split(":")[2].partition("@")[0] not in str(refusal.value)
