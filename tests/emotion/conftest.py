import csv
import io

import numpy as np
import pytest
from scipy.io import wavfile

from intone.audio import SAMPLE_RATE
from intone.audio.decode import decode
from intone.registry.discovery import installed_registry

LABELS = ("angry", "happy", "neutral", "sad")


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    """A data folder whose trained models no other test sees."""
    monkeypatch.setenv("INTONE_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    monkeypatch.undo()
    installed_registry().refresh()


@pytest.fixture(scope="session")
def unseen_actors(corpus_rows):
    """A sample of the four-class clips of CREMA-D's test speakers."""
    return [row for row in corpus_rows("crema-d", split="test") if row["emotion"] in LABELS][::13]


@pytest.fixture(scope="session")
def samples_of():
    return lambda path: np.array(decode(path, max_seconds=600).samples)


@pytest.fixture
def manifest(tmp_path):
    def write(rows, columns=("path", "emotion", "speaker"), name="manifest.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def wav():
    def encode(samples):
        file = io.BytesIO()
        wavfile.write(file, SAMPLE_RATE, samples.astype(np.float32))
        return file.getvalue()

    return encode
