import json
from dataclasses import replace
from datetime import date
from zipfile import ZipFile

import pytest
from sqlalchemy import text

from intone.classroom.assignments import assign
from intone.classroom.classes import add_pupils, save_class
from intone.classroom.collecting import hand_in
from intone.classroom.passages import add_passage
from intone.classroom.rosters import roster_from_text
from intone.cli import main
from intone.db import schema
from intone.db.backup import back_up
from intone.db.classroom import SchoolClass
from intone.db.links import find_holder, issue_link
from intone.db.panel import Item, Task
from intone.db.restore import restore
from intone.db.store import Store
from intone.errors import InputError
from intone.folders import models_folder
from intone.panel.studies import create_study, expert_named
from tests.db.contents import contents_of


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    """Moves to a machine with models of its own."""

    def move(name):
        monkeypatch.setenv("INTONE_HOME", str(tmp_path / name))

    move("first machine")
    return move


@pytest.fixture
def file(tmp_path):
    return tmp_path / "备份.zip"


def fill(store, name="Autumn"):
    with store.transaction() as db:
        school_class = save_class(db, SchoolClass(), name, grade=2)
        add_pupils(db, school_class.id, roster_from_text("01 学生甲"))
        passage = add_passage(db, "", "She sells shells.")
        assignment = assign(db, school_class, passage, date(2026, 10, 1))
        study, recording = create_study(db, name), store.add_recording(db, b"rated", "a.wav", 1 / 3)
        db.add(item := Item(study_id=study.id, name="a", recording_id=recording.id))
        expert = expert_named(db, study.id, "Expert A")
        db.flush()
        db.add(Task(item_id=item.id, expert_id=expert.id, round=1, fluency=7.5))
        issue_link(db, "expert", expert.id)
    hand_in(store, assignment.id, None, "01.wav", name.encode())
    return recording.id


def rewrite(file, name, change):
    with ZipFile(file) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members.get(name))
    with ZipFile(file, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)


@pytest.mark.parametrize(
    "kinds", ["sqlite postgresql", "postgresql sqlite", "postgresql bucket", "bucket postgresql+bucket"]
)
def test_a_backup_moves_everything_between_kinds_of_storage(kinds, new_storage, open_store, file, machine):
    source, target = (open_store(new_storage(kind, f"{kind} store")) for kind in kinds.split())
    fill(source)
    (models_folder() / "panel").mkdir(parents=True)
    (models_folder() / "panel/mine.safetensors").write_bytes(b"\0weights")
    assert back_up(source, file) == 2
    machine("second machine")
    assert restore(target, file) is None
    if target.storage.remote:
        machine("wiped machine")
        target = open_store(replace(target.storage, folder=file.with_name("wiped")))
    assert contents_of(target) == contents_of(source)
    assert (models_folder() / "panel/mine.safetensors").read_bytes() == b"\0weights"


def test_restoring_replaces_data_only_when_told_and_backs_it_up_first(store, file):
    fill(store)
    back_up(store, file)
    autumn = contents_of(store)
    fill(store, "Spring")
    spring = contents_of(store)
    with pytest.raises(InputError, match="data here already"):
        restore(store, file)
    assert contents_of(store) == spring
    earlier = restore(store, file, replace=True)
    assert contents_of(store) == autumn
    with store.transaction() as db:
        cookie = issue_link(db, "owner", "browser")
    restore(store, earlier, replace=True)
    with store.transaction() as db:
        assert find_holder(db, "owner", cookie) == "browser"
        db.execute(text("DELETE FROM links WHERE role = 'owner'"))
    assert contents_of(store) == spring


def test_a_backup_stays_whole_while_others_write(store, file, new_storage, open_store, monkeypatch):
    doomed, read_audio = fill(store), store.read_audio

    def after_a_deletion(*arguments):
        with store.transaction() as db:
            store.delete_recordings(db, [doomed])
        return read_audio(*arguments)

    monkeypatch.setattr(store, "read_audio", after_a_deletion)
    assert back_up(store, file) == 1
    target = open_store(new_storage("sqlite", "target"))
    restore(target, file)
    monkeypatch.setattr(store, "read_audio", read_audio)
    assert contents_of(target) == contents_of(store)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-40]), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"rated", b"ratty")), "damaged"),
        (lambda file: rewrite(file, "tables/studies.jsonl", lambda _: b""), "damaged"),
        (lambda file: rewrite(file, "models/../out.safetensors", lambda _: b"x"), "damaged"),
        (lambda file: rewrite(file, "manifest.json", lambda _: json.dumps({"revision": "9999"})), "newer"),
        (lambda file: file.unlink(), "cannot be read"),
    ],
)
def test_a_bad_backup_changes_nothing(new_storage, open_store, file, spoil, complaint):
    store = open_store(new_storage("sqlite"))
    fill(store)
    back_up(store, file)
    fill(store, "Spring")
    before = contents_of(store)
    spoil(file)
    with pytest.raises(InputError, match=complaint):
        restore(store, file, replace=True)
    assert contents_of(store) == before


def test_the_commands_overwrite_neither_a_file_nor_data(open_store, file, machine, capsys):
    fill(source := open_store(None))
    assert [main(["backup", str(file)]) for _ in range(2)] == [0, 1]
    machine("second machine")
    assert [main(["restore", str(file), *flags]) for flags in ([], [], ["--replace"])] == [0, 1, 0]
    assert contents_of(open_store(None)) == contents_of(source)
    assert "before-restore" in capsys.readouterr().out


def test_a_database_from_a_newer_release_is_refused_untouched(storage, open_store):
    fill(store := open_store(storage))
    with store.transaction() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = contents_of(store), set(storage.files.rglob("*"))
    with pytest.raises(InputError, match="newer release"):
        Store.open(storage)
    assert (contents_of(store), set(storage.files.rglob("*"))) == before


def test_a_migration_first_makes_a_backup_that_restores(storage, new_storage, open_store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("intone.db.store.migrate", lambda connection: schema.migrate(connection, "0002"))
        old = open_store(storage)
    with old.transaction() as db:
        old.add_recording(db, b"sound", "a.wav")
        create_study(db, "Autumn")
    migrated, target = open_store(storage), open_store(new_storage("sqlite", "target"))
    [file] = (storage.files / "backups").iterdir()
    with ZipFile(file) as archive:
        assert "tables/classes.jsonl" not in archive.namelist()
    restore(target, file)
    rows, audio = contents_of(target)
    assert (rows, audio) == contents_of(migrated)
    assert (rows["classes"], list(audio.values())) == ([], [b"sound"])
