from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from intone.db.base import NotFoundError, all_tables
from intone.db.history import has_room_for_visitors, save_result
from intone.db.links import find_holder, issue_link, revoke_links
from intone.db.recordings import StoredRecording, StoredResult
from intone.db.store import Store
from intone.errors import InputError
from intone.registry.emotion_results import ChunkResult, EmotionResult
from tests.db.contents import everything_kept

RESULT = EmotionResult(
    label="sad",
    unsure=np.False_,
    probabilities={"sad": 0.75, "happy": 0.25},
    chunks=(ChunkResult(0, 2.5, "sad", {"sad": 0.75, "happy": 0.25}, (0.5, 0.5)),),
    seconds_per_label={"sad": 2.5},
    seconds=np.float32(2.5),
    waveform=(0.5, 1.0),
    model="made-up",
    weights_hash="abc",
    voting="soft",
)


@pytest.fixture(params=["sqlite", "postgresql", "bucket", "postgresql+bucket"])
def storage(request, new_storage):
    return new_storage(request.param, "数据 100%")


def test_migrations_make_the_tables_that_the_code_declares(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_a_result_and_its_audio_come_back_whole_after_reopening(storage, open_store):
    first = open_store(storage)
    with first.transaction() as db:
        db.add(StoredResult.of(RESULT, first.add_recording(db, b"sound", "a.wav").id, "history"))
    first.close()
    second = open_store(storage)
    with second.reading() as db:
        row = db.scalars(select(StoredResult)).one()
        assert row.result() == RESULT
        assert (row.model, row.weights_hash, row.options) == ("made-up", "abc", {"voting": "soft"})
        assert second.audio(row.recording_id) == b"sound"


def test_deleting_a_recording_leaves_no_trace_on_disk(store):
    with store.transaction() as db:
        recording = store.add_recording(db, b"private sound", "private name")
        db.add(StoredResult.of(RESULT, recording.id, "history"))
    store.playable_path(recording.id).write_bytes(b"private copy")
    assert b"private name" in everything_kept(store)
    with store.transaction() as db:
        store.delete_recordings(db, [recording.id])
    assert b"private" not in everything_kept(store)
    assert b"made-up" not in everything_kept(store)
    with pytest.raises(NotFoundError):
        store.audio(recording.id)


def test_a_failed_transaction_changes_neither_rows_nor_audio(store):
    with store.transaction() as db:
        kept = store.add_recording(db, b"kept", "kept")
    with pytest.raises(ZeroDivisionError), store.transaction() as db:
        store.add_recording(db, b"abandoned sound", "new")
        store.delete_recordings(db, [kept.id])
        raise ZeroDivisionError
    assert store.audio(kept.id) == b"kept"
    assert b"abandoned sound" not in everything_kept(store)


def test_writers_of_two_stores_never_lose_an_update(storage, open_store):
    stores = [open_store(storage), open_store(storage)]
    with stores[0].transaction() as db:
        recording_id = stores[0].add_recording(db, b"sound", "a", seconds=0).id

    def add_one(turn):
        with stores[turn % 2].transaction() as db:
            db.get(StoredRecording, recording_id).seconds += 1

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(40)))
    with stores[1].reading() as db:
        assert db.get(StoredRecording, recording_id).seconds == 40


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "intone.db").write_bytes(b"some other file" * 100)
    with pytest.raises(InputError, match="not a database"):
        Store.open(tmp_path)
    assert (tmp_path / "intone.db").read_bytes() == b"some other file" * 100


def test_a_link_opens_one_role_until_it_is_replaced_or_revoked(store):
    with store.transaction() as db:
        first = issue_link(db, "expert", "7")
        assert (find_holder(db, "expert", first), find_holder(db, "pupil", first)) == ("7", None)
        second = issue_link(db, "expert", "7")
        assert (find_holder(db, "expert", first), find_holder(db, "expert", second)) == (None, "7")
        revoke_links(db, "expert", "7")
        assert find_holder(db, "expert", second) is None
    assert second.encode() not in everything_kept(store)


def test_a_long_recording_and_a_name_with_a_nul_are_kept(store):
    content = np.random.default_rng(0).bytes(9_000_000)
    with store.transaction() as db:
        recording_id = store.add_recording(db, content, "a\0b.wav").id
    assert store.audio(recording_id) == content
    with store.reading() as db:
        assert db.get(StoredRecording, recording_id).name == "ab.wav"


def test_a_reader_sees_one_moment(store):
    with store.reading() as reader:
        assert reader.scalars(select(StoredRecording)).all() == []
        with store.transaction() as db:
            store.add_recording(db, b"sound", "later")
        assert reader.scalars(select(StoredRecording)).all() == []


def test_only_visitors_recordings_use_up_their_room(store, monkeypatch):
    monkeypatch.setattr("intone.db.history.MAX_OFFERED", 1)
    for origin, room in (("history", True), ("visitor", False)):
        save_result(store, RESULT, b"sound", "a.wav", origin)
        assert has_room_for_visitors(store) == room
