import csv
import html
import io
import re
from datetime import timedelta
from itertools import count

import numpy as np
import pytest

from intone.audio import SAMPLE_RATE
from intone.db.base import now
from intone.evaluation.splicing import wav_bytes

SETTINGS = {"raters_each": 2, "max_spread": 2, "repeats": 0, "listen_seconds": 20}


def make_tone(number, seconds=0.4):
    return wav_bytes(0.3 * np.sin(np.arange(int(SAMPLE_RATE * seconds)) * (0.1 + number / 1000)))


class Lead:
    """Runs a study through its pages' forms. Recording n is a tone, whose passage is "Passage n"."""

    def __init__(self, client, name="Autumn", **settings):
        self.client, self.name = client, name
        self.home = client.post("/panel", data={"name": name}, follow_redirects=True).url.path
        self.configure(**settings)

    def post(self, path, **options):
        reply = self.client.post(self.home + path, follow_redirects=True, **options)
        assert reply.status_code == 200, reply.text
        return html.unescape(reply.text)

    def page(self, path=""):
        reply = self.client.get(self.home + path)
        assert reply.status_code == 200, reply.text
        return html.unescape(reply.text)

    def configure(self, **settings):
        self.post("/settings", data={"name": self.name, **SETTINGS, **settings})

    def add(self, numbers, audio=make_tone):
        rows = [f"r{n:03},secret-{n}.wav,Passage {n},Pupil {n // 2:02},{6 + n % 3}" for n in numbers]
        manifest = "\n".join(["id,path,text,speaker,age", *rows]).encode()
        files = [("files", (f"secret-{n}.wav", audio(n))) for n in numbers]
        return self.post("/recordings", files=[*files, ("manifest", ("manifest.csv", manifest))])

    def invite(self, *names):
        page = self.post("/experts", data={"names": "\n".join(names)})
        return re.findall(r"<code>http://[^/]+(/expert/[^<]+)</code>", page)

    def item_ids(self):
        found = re.findall(r'id="(\w{32})">\s*<div>\s*<b>(.+?)</b>', self.page("/recordings"))
        return {name: item_id for item_id, name in found}

    def import_(self, table):
        return self.client.post(f"{self.home}/import", files={"table": ("ratings.csv", table.encode())})

    def table(self, name, **options):
        reply = self.client.get(f"{self.home}/export", params={"table": name, **options})
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


@pytest.fixture(params=["sqlite", "postgresql", "bucket"])
def storage(request, new_storage):
    return new_storage(request.param)


@pytest.fixture
def tone():
    return make_tone


@pytest.fixture
def new_study():
    return Lead


@pytest.fixture
def lead(owner):
    return Lead(owner)


@pytest.fixture
def rate_all(visitor, monkeypatch):
    """Rates a link's whole queue by `rating(n)`, with a clock that leaves time to listen."""
    minutes = count()
    monkeypatch.setattr("intone.panel.rating.now", lambda: now() + timedelta(minutes=next(minutes)))

    def rate(link, rating, *, most=1000):
        cards, queue = [], visitor.get(f"{link}/queue").json()
        while (card := queue["current"]) and len(cards) < most:
            cards.append(number := int(card["passage"].split()[1]))
            reply = visitor.post(f"{link}/ratings/{card['id']}", json={"fluency": rating(number)})
            assert reply.status_code == 200, reply.text
            queue = reply.json()
        return cards

    return rate
