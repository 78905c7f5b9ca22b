import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import Client, handle_file

from intone.db.store import Store
from intone.ui import limits
from intone.ui.limits import QUEUE_LENGTH, VISITOR_RATE, VISITOR_SHARE, BusyError, Limits
from intone.ui.logs import PrivateFormatter
from intone.ui.public.uploads import upload_folder
from intone.ui.server import create_app


@pytest.fixture(scope="module")
def public(serving, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("gradio")))
        with serving(create_app(Store.open(tmp_path_factory.mktemp("public")), loopback=False)) as server:
            yield server


def coming_from(number):
    return {"x-forwarded-for": f"192.0.2.{number}"}


def test_a_visitor_gets_one_turn_and_a_few_places_while_others_go_on():
    shared, release, running = Limits(public=True), threading.Event(), []

    def analyse(visitor):
        with shared.turn(visitor):
            running.append(visitor)
            release.wait()

    def until(condition):
        give_up = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < give_up
            time.sleep(0.01)

    with ThreadPoolExecutor(2 * QUEUE_LENGTH) as pool:
        try:
            jobs = [pool.submit(analyse, "greedy") for _ in range(VISITOR_SHARE + 1)]
            until(lambda: running and any(job.done() for job in jobs))
            with shared.turn("another"):
                assert running == ["greedy"]
            jobs += [pool.submit(analyse, str(n)) for n in range(QUEUE_LENGTH - VISITOR_SHARE + 1)]
            until(lambda: sum(job.done() for job in jobs) == 2 and len(running) == limits.AT_ONCE)
            jobs.append(pool.submit(analyse, None))
        finally:
            release.set()
    assert [type(job.exception()) for job in jobs if job.exception()] == [BusyError] * 2
    assert None in running


def test_a_visitors_rate_is_their_own():
    shared = Limits(public=True)
    with pytest.raises(BusyError, match="a minute from your address"):
        for _ in range(VISITOR_RATE.amount + 1):
            with shared.turn("hasty"):
                pass
    with shared.turn("another"):
        pass


def test_only_a_visitor_to_a_public_server_is_held_to_a_length(public, examples, monkeypatch):
    monkeypatch.setattr("intone.ui.public.uploads.VISITOR_SECONDS", 3)
    cookie = httpx.post(f"{public.url}/sign-in", data={"secret": public.secret}).headers["set-cookie"]
    answers = []
    for headers in ({}, {"cookie": cookie.partition(";")[0]}):
        client = Client(public.url, headers=headers, verbose=False, analytics_enabled=False)
        answers.append(client.predict(handle_file(examples["emotion"].path), api_name="/emotion"))
        client.close()
    assert "longer than the limit" in answers[0]["error"]
    assert answers[1]["seconds"] > 3
    assert not list(upload_folder().iterdir())


def test_a_visitors_uploads_are_bounded_in_size_and_in_sum(public, monkeypatch):
    for module in ("guard", "public.uploads"):
        monkeypatch.setattr(f"intone.ui.{module}.VISITOR_BYTES", 10_000)

    def upload(size, number):
        url = f"{public.url}/gradio_api/upload"
        return httpx.post(url, files={"files": bytes(size)}, headers=coming_from(number)).status_code

    assert upload(11_000, 1) == 413
    assert [upload(9000, 1) for _ in range(6)] == [200] * 5 + [429]
    assert upload(9000, 2) == 200
    for path in upload_folder().iterdir():
        path.unlink()


def test_signing_in_is_throttled(public):
    with httpx.Client(base_url=public.url, headers=coming_from(3)) as client:
        tries = [client.post("/sign-in", data={"secret": "mistyped"}) for _ in range(VISITOR_RATE.amount + 1)]
    assert [reply.status_code for reply in tries] == [403] * VISITOR_RATE.amount + [429]


def test_the_log_shows_where_a_fault_arose_and_not_on_what(caplog):
    name = "学生07"
    caplog.handler.setFormatter(PrivateFormatter())
    try:
        try:
            {}[name]
        except KeyError as error:
            raise ValueError(name) from error
    except ValueError:
        logging.getLogger("intone").exception("It failed")
    assert all(part in caplog.text for part in ("KeyError", "ValueError", "test_limits.py"))
    assert name not in caplog.text
