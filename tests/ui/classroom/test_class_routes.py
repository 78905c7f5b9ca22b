import re
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from intone.classroom import practice
from intone.classroom.scoring import ScoringQueue
from intone.db.classroom import Assignment, Reading
from tests.classroom.scripted import score_script

MARKUP = "<img src=x>"


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr("intone.analysis.reading.score_reading", score_script)
    # The tests run the queue themselves, so that they never wait for it.
    monkeypatch.setattr(ScoringQueue, "_work", lambda _: None)


@pytest.fixture
def school(scripted, owner, store):
    home = owner.post("/classes", data={"name": MARKUP, "roster": f"01\t{MARKUP}\n02\t学生02"}).url.path
    form = {"day": "2026-10-01", "title": MARKUP, "text": f"春眠不觉晓，处处闻啼鸟。{MARKUP}"}
    assignment = owner.post(f"{home}/assignments", data=form).url.path
    links = re.findall(r'data-copy="http://localhost(.*?)"', owner.post(f"{home}/links").text)

    def score():
        while ScoringQueue(store).score_next():
            pass
        with store.reading() as db:
            return db.scalars(select(Reading).order_by(Reading.created)).all()

    return SimpleNamespace(home=home, assignment=assignment, links=links, score=score, form=form)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_keeps_names_as_text_and_says_nothing_of_emotion(school, owner, store, language):
    files = {f"{MARKUP}.wav": b"x-", "01.wav": b"+?", "02.wav": b"silence", f"take 2 {MARKUP[:5]}.wav": b"+"}
    for file in files.items():
        owner.post(f"{school.assignment}/files", files={"file": file})
    readings = school.score()
    with store.reading() as db:
        passage_id = db.scalar(select(Assignment.passage_id))
    paths = [
        *("/classes", "/classes/passages", f"/classes/passages/{passage_id}", school.home, school.links[0]),
        *(school.assignment + page for page in ("", "/record", "/print")),
        *(f"/classes/readings/{reading.id}" for reading in readings),
        f"/classes/pupils/{readings[0].pupil_id}",
    ]
    for path in paths:
        page = owner.get(path, headers={"accept-language": language})
        content = page.text.split("<main")[1]
        assert page.status_code == 200 and "&lt;img" in content and "<img" not in content, path
        assert not re.search("emotion|情绪", page.text, re.IGNORECASE)
    assert "01.wav" not in owner.get("/history").text


def test_a_pupil_sees_only_their_own_feedback(school, owner, visitor):
    first, second = (visitor.get(link).url.path for link in school.links)
    visitor.post(first, files={"file": ("a", b"+x")})
    assert "I am listening" in visitor.get(first).text
    (reading,) = school.score()
    page = visitor.get(first).text
    assert re.search("Words to practise.*?<ruby>眠", page, re.DOTALL) and "学生02" not in page
    assert "Words to practise" not in visitor.get(second).text
    assert visitor.get(f"{second}/audio/{reading.id}").status_code == 404
    assert visitor.get(f"/classes/readings/{reading.id}").status_code == 403

    owner.post(f"{school.assignment}/files", files={"file": ("02.wav", b"xx")})
    collected = school.score()[1]
    assert "Words to practise" not in visitor.get(second).text
    owner.post(f"/classes/readings/{collected.id}/checked")
    assert "Words to practise" in visitor.get(second).text


def test_a_link_opens_only_its_own_classs_open_assignments(school, owner, visitor, monkeypatch):
    other_class = owner.post("/classes", data={"name": "Other"}).url.path
    other = owner.post(f"{other_class}/assignments", data=school.form).url.path.split("/")[-1]
    assert visitor.post(f"{school.links[0]}/{other}", files={"file": ("a", b"+")}).status_code == 404

    own = visitor.get(school.links[0]).url.path
    monkeypatch.setattr(practice, "MAX_TRIES", 1)
    assert [visitor.post(own, files={"file": ("a", take)}).status_code for take in (b"+", b"x")] == [200, 400]
    (reading,) = school.score()
    settings = {"day": "2026-10-01", "scorer": "whisper-ctc", "rule": "cbm", "strictness": "strict"}
    assert "Scored 0 of 1" in owner.post(school.assignment, data=settings).text
    assert visitor.get(own).status_code == 404
    owner.post(f"/classes/pupils/{reading.pupil_id}/delete")
    assert visitor.get(school.links[0]).status_code == 403


def test_practice_does_not_replace_a_reading_that_the_teacher_collected(school, owner, visitor):
    owner.post(f"{school.assignment}/files", files={"file": ("01.wav", b"xxxxxxxx")})
    visitor.post(visitor.get(school.links[0]).url.path, files={"file": ("a", b"+")})
    collected, practised = school.score()
    table = owner.get(school.assignment).text
    assert collected.id in table and practised.id not in table


def test_a_trend_has_a_point_for_each_assignment_in_order_of_date(school, owner):
    earlier = owner.post(f"{school.home}/assignments", data={**school.form, "day": "2026-09-01"}).url.path
    for path, script in ((school.assignment, b"+"), (earlier, b"xxxx")):
        owner.post(f"{path}/files", files={"file": ("01.wav", script)})
    late, early = school.score()
    page = owner.get(f"/classes/pupils/{late.pupil_id}").text
    assert re.findall(r'readings/(\w+)"><circle', page)[:2] == [early.id, late.id]


def test_a_long_roster_from_a_text_file_is_shown_a_page_at_a_time(school, owner):
    roster = "\r\n".join(f"学生{number}" for number in range(100, 220)).encode("utf-16")
    first = owner.post(f"{school.home}/pupils", files={"file": ("名单.txt", roster)}).text
    last = owner.get(school.home, params={"start": 100}).text
    assert [page.count("/classes/pupils/") for page in (first, last)] == [100, 22]
    assert 'href="?start=100"' in first and "学生219" in last
