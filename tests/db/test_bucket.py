import shutil
from dataclasses import replace

import pytest
from sqlalchemy import select

from intone.db import journal
from intone.db.audio_files import write_once
from intone.db.faults import StorageError
from intone.db.recordings import StoredRecording
from intone.db.storage import Storage
from intone.errors import InputError


@pytest.fixture
def storage(new_storage):
    return new_storage("bucket")


@pytest.fixture
def restart(storage, open_store, tmp_path_factory):
    """Opens the bucket from a new, empty disk."""
    return lambda: open_store(replace(storage, folder=tmp_path_factory.mktemp("disk")))


def add(store, *names):
    for name in names:
        with store.transaction() as db:
            recording = store.add_recording(db, name.encode(), name, seconds=0.1 + 0.2)
    return recording.id


def names_in(store):
    with store.reading() as db:
        return sorted(db.scalars(select(StoredRecording.name)))


def journal_files(storage):
    return sorted((storage.bucket / "journal").iterdir())


def test_files_are_written_once_and_snapshots_keep_them_few(store, storage, restart, monkeypatch):
    monkeypatch.setattr(journal, "SNAPSHOT_EVERY", 4)
    names, seen = [f"it's 录音 {number}\n" for number in range(10)], {}
    for name in names:
        add(store, name)
        for path in storage.bucket.glob("*/*"):
            assert seen.setdefault(path, path.read_bytes()) == path.read_bytes()
        assert len(journal_files(storage)) <= 4
    assert not any(content.startswith(b"SQLite") for content in seen.values())
    assert names_in(restart()) == names


@pytest.mark.parametrize("kind", ["change", "snapshot"])
@pytest.mark.parametrize("length", [0, 30])
def test_a_file_that_a_crash_cut_short_is_passed_over(store, storage, restart, kind, length):
    add(store, "acknowledged")
    last = journal_files(storage)[-1]
    number = int(last.name[:12]) + (kind == "change")
    last.with_name(f"{number:012}.{kind}.gz").write_bytes(last.read_bytes()[:length])
    add(restart(), "later")
    assert names_in(restart()) == ["acknowledged", "later"]


@pytest.mark.parametrize("fault", ["lost change", "damaged snapshot"])
def test_a_hole_in_the_journal_is_refused_and_left_alone(storage, restart, fault):
    store = restart()
    last = add(store, "a", "b", "c")
    if fault == "lost change":
        journal_files(storage)[1].unlink()
    else:
        with store.transaction() as db:
            store.delete_recordings(db, [last])
        journal_files(storage)[-1].write_bytes(b"damaged")
    before = journal_files(storage)
    with pytest.raises(StorageError, match="missing or damaged"):
        restart()
    assert journal_files(storage) == before


def test_nothing_is_acknowledged_that_the_bucket_did_not_take(store, storage):
    folder, away = storage.bucket / "journal", storage.bucket / "away"
    folder.rename(away)
    with pytest.raises(StorageError, match="could not be saved"):
        add(store, "refused")
    assert names_in(store) == list((storage.bucket / "audio").iterdir()) == []
    away.rename(folder)
    add(store, "taken")
    assert names_in(store) == ["taken"]


def test_a_snapshot_that_does_not_fit_fails_no_change_that_did(store, restart, monkeypatch):
    def write_all_but_snapshots(path, content):
        if "snapshot" in path.name:
            raise StorageError("The disk is full.", "")
        write_once(path, content)

    monkeypatch.setattr(journal, "SNAPSHOT_EVERY", 1)
    monkeypatch.setattr(journal, "write_once", write_all_but_snapshots)
    add(store, "a", "b")
    assert names_in(restart()) == ["a", "b"]


def test_a_new_container_takes_in_what_the_old_one_went_on_to_write(restart):
    old = restart()
    doomed = add(old, "doomed")
    new = restart()
    new.playable_path(doomed).write_bytes(b"copy")
    add(old, "during the start")
    add(new, "after it")
    with old.transaction() as db:
        old.delete_recordings(db, [doomed])
    new.refresh()
    assert names_in(new) == names_in(restart()) == ["after it", "during the start"]
    assert not new.playable_path(doomed).exists()


def test_a_missing_bucket_and_a_data_folder_on_the_bucket_are_refused(storage):
    with pytest.raises(InputError, match="SQLite cannot run on a bucket"):
        Storage(storage.bucket / "home", storage.bucket)
    shutil.rmtree(storage.bucket)
    with pytest.raises(InputError, match="No bucket is mounted"):
        Storage(storage.folder, storage.bucket)
