import gc
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import pytest
from gradio.state_holder import SessionState
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from intone import recognise_emotion
from intone.ui.public.uploads import upload_folder


@pytest.fixture(scope="module")
def client(site):
    client = Client(site.url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_the_api_answers_as_the_cli_does_and_keeps_nothing(client, examples):
    path = examples["emotion"].path
    expected = json.loads(json.dumps(asdict(recognise_emotion(path, voting="hard"))))
    with ThreadPoolExecutor(4) as pool:  # The same file from several people at once.
        answers = pool.map(
            lambda _: client.predict(handle_file(path), voting="hard", api_name="/emotion"), range(4)
        )
    assert list(answers) == [expected] * 4
    assert not list(upload_folder().iterdir())


def test_the_api_marks_a_reading(client, examples):
    example = examples["reading"]
    answer = client.predict(handle_file(example.path), example.text, fluency_weight=0, api_name="/read")
    assert answer["total"] == pytest.approx(answer["accuracy"], abs=0.1)
    assert any(word["status"] == "correct" for word in answer["words"])


def test_a_visitors_session_does_not_hold_on_to_their_result(client, examples):
    example = examples["reading"]
    client.predict(handle_file(example.path), example.text, api_name="/read")
    sessions = [each for each in gc.get_objects() if type(each) is SessionState]
    assert sessions
    kept = str([list(session.components) for session in sessions])
    assert "correct_per_minute" not in kept


def test_a_bad_file_gets_a_sentence(client, tmp_path):
    (tmp_path / "notes.wav").write_text("not sound")
    assert "damaged" in client.predict(handle_file(tmp_path / "notes.wav"), api_name="/emotion")["error"]
    assert not list(upload_folder().iterdir())


def test_a_url_is_refused(client, site, examples):
    with pytest.raises(AppError, match="fetches no URLs"):
        client.predict(
            handle_file(f"{site.url}/examples/{examples['emotion'].path.name}"), api_name="/emotion"
        )


def test_an_upload_cannot_be_downloaded(site):
    [path] = httpx.post(f"{site.url}/gradio_api/upload", files={"files": b"sound"}).json()
    assert httpx.get(f"{site.url}/gradio_api/file={path}").status_code == 404
    (upload_folder() / path).unlink()
