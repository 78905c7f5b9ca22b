import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from intone.classroom import scoring
from intone.classroom.forgetting import forget_pupils
from intone.classroom.scoring import MAX_ATTEMPTS, ScoringQueue, score_again
from intone.db.base import now
from intone.db.classroom import Pupil, Reading
from tests.classroom.scripted import score_script


@pytest.fixture
def while_scoring(monkeypatch):
    """Has a function called with each recording as its scoring starts."""

    def install(hook):
        def score(audio, *args, **options):
            hook(audio)
            return score_script(audio, *args, **options)

        monkeypatch.setattr("intone.analysis.reading.score_reading", score)

    return install


def die(_):
    raise SystemExit


def test_queues_that_share_a_database_score_each_reading_once(lesson, open_store, while_scoring):
    calls = []
    while_scoring(calls.append)
    for take in range(20):
        lesson.add(f"take {take}.wav", f"+ {take}".encode())

    def work(_):
        queue = ScoringQueue(open_store(lesson.store.storage))
        while queue.score_next():
            pass

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert len(calls) == len(set(calls)) == 20
    assert Counter(reading.state for reading in lesson.view().readings) == {"scored": 20}


def test_after_a_crash_the_rest_go_on_and_the_interrupted_one_follows_its_lease(
    lesson, while_scoring, monkeypatch
):
    lesson.add("01.wav", b"+ one")
    lesson.add("02.wav", b"+ two")
    while_scoring(die)
    with pytest.raises(SystemExit):
        lesson.scored()
    while_scoring(lambda _: None)
    assert lesson.scored().waiting == 1
    monkeypatch.setattr(scoring, "now", lambda: now() + scoring.LEASE)
    assert len(lesson.scored().scored) == 2


def test_a_slow_reading_keeps_its_lease(lesson, while_scoring, monkeypatch):
    monkeypatch.setattr(scoring, "LEASE", timedelta(seconds=0.1))
    lesson.add("01.wav", b"+")
    leases = set()

    def await_renewal(_):
        for _ in range(500):
            leases.add(lesson.view().readings[0].lease_until)
            if len(leases) > 1:
                return
            threading.Event().wait(0.02)

    while_scoring(await_renewal)
    lesson.scored()
    assert len(leases) > 1


def test_a_recording_that_keeps_killing_the_server_is_given_up(lesson, while_scoring, monkeypatch):
    monkeypatch.setattr(scoring, "LEASE", timedelta(hours=1))
    lesson.add("01.wav", b"+")
    while_scoring(die)
    for attempt in range(1, MAX_ATTEMPTS + 1):
        with pytest.raises(SystemExit):
            lesson.scored()
        monkeypatch.setattr(scoring, "now", lambda days=attempt: now() + timedelta(days))
    assert lesson.scored().readings[0].state == "failed"


def test_a_bad_file_or_a_scorers_fault_stops_nothing(lesson):
    for name, script in (("01.wav", b"silence"), ("02.wav", b"unknown signs"), ("03.wav", b"+")):
        lesson.add(name, script)
    view = lesson.scored()
    assert [line.reading.state for line in view.lines.values()] == ["refused", "failed", "scored"]
    assert view.troubled[0][1].error == {"en": "No speech found.", "zh": "未检测到语音。"}


def test_a_result_is_dropped_if_the_reading_was_queued_anew_or_deleted_meanwhile(lesson, while_scoring):
    lesson.add("01.wav", b"+")

    def requeue(_):
        with lesson.store.transaction() as db:
            score_again(db, Reading.assignment_id == lesson.id)

    def forget(_):
        with lesson.store.transaction() as db:
            forget_pupils(lesson.store, db, Pupil.number == "01")

    while_scoring(requeue)
    assert ScoringQueue(lesson.store).score_next()
    assert (lesson.view().waiting, lesson.view().scored) == (1, [])
    while_scoring(forget)
    assert lesson.scored().readings == []
