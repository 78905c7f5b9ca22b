import csv
import os
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

from intone.db.storage import Storage
from intone.db.store import Store
from tests.db.contents import contents_of
from tests.postgresql import running_cluster

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _scratch_folders(tmp_path_factory):
    """Keeps every test away from the user's own data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INTONE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("INTONE_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in ("INTONE_DATABASE_URL", "INTONE_BUCKET", "SPACE_ID"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def postgresql():
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def new_storage(request, tmp_path):
    """Makes empty storage: "sqlite", "postgresql", "bucket" or "postgresql+bucket"."""
    databases = iter(["first", "second"])

    def make(kind, name="store"):
        bucket = tmp_path / f"{name} bucket" if "bucket" in kind else None
        if bucket:
            bucket.mkdir()
        url = (
            request.getfixturevalue("postgresql").empty_database(next(databases))
            if "postgresql" in kind
            else ""
        )
        return Storage(tmp_path / name, bucket, url)

    return make


@pytest.fixture(params=["sqlite", "postgresql", "bucket"])
def storage(request, new_storage):
    return new_storage(request.param)


@pytest.fixture
def open_store():
    """Opens stores, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda storage: stack.enter_context(closing(Store.open(storage)))


@pytest.fixture
def store(storage, open_store):
    """On a bucket, whatever a test has done must also come back from the bucket alone."""
    store = open_store(storage)
    yield store
    if storage.bucket and not storage.database_url:
        store.refresh()
        restarted = open_store(replace(storage, folder=storage.folder.with_name("wiped")))
        assert contents_of(restarted) == contents_of(store)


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
