import csv
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _scratch_folders(tmp_path_factory):
    """Keeps every test away from the user's own data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INTONE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("INTONE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("INTONE_CORPORA")
    if not folder:
        pytest.skip("needs the speech corpora: set INTONE_CORPORA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def corpus_rows(corpora):
    """A corpus's manifest rows that have the given values, with `path` made whole."""

    def rows(name, **wanted):
        with (corpora / name / "manifest.csv").open(encoding="utf-8") as file:
            return [
                {**row, "path": str(corpora / name / row["path"])}
                for row in csv.DictReader(file)
                if wanted.items() <= row.items()
            ]

    return rows
