import io
from datetime import date

import pytest

from intone.classroom.assignments import assign
from intone.classroom.classes import add_pupils, save_class
from intone.classroom.collecting import collect
from intone.classroom.overview import overview
from intone.classroom.passages import add_passage
from intone.classroom.rosters import roster_from_text
from intone.classroom.scoring import ScoringQueue
from intone.db.classroom import Assignment, SchoolClass
from tests.classroom.scripted import score_script


class Lesson:
    """A class of four with one assignment."""

    def __init__(self, store):
        self.store = store
        with store.transaction() as db:
            school_class = save_class(db, SchoolClass(), "Class", grade=2)
            add_pupils(db, school_class.id, roster_from_text("01 学生甲\n02 学生乙\n03 学生丙\n04 学生丁"))
            passage = add_passage(db, "", "She sells shells by the shore.")
            self.id = assign(db, school_class, passage, date(2026, 10, 1)).id
        self.class_id = school_class.id

    def add(self, name, content):
        return collect(self.store, self.id, name, io.BytesIO(content))

    def view(self):
        with self.store.reading() as db:
            return overview(db, db.get(Assignment, self.id))

    def scored(self):
        while ScoringQueue(self.store).score_next():
            pass
        return self.view()


@pytest.fixture
def lesson(store, monkeypatch):
    monkeypatch.setattr("intone.analysis.reading.score_reading", score_script)
    return Lesson(store)
