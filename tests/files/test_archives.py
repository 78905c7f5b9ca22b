import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intone.errors import InputError
from intone.files import archives
from intone.files.archives import zip_members

NAMES = ["三年级/学生07.wav", "三年级/08 学生.m4a"]


def zipped(names, encoding=None):
    """With an encoding, names are written in it unmarked, as Windows and macOS do."""
    stand_ins = [chr(97 + i) * len(name.encode(encoding)) for i, name in enumerate(names) if encoding]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in stand_ins or names:
            archive.writestr(zipfile.ZipInfo(name), b"sound" * 20, zipfile.ZIP_DEFLATED)
    content = file.getvalue()
    for stand_in, name in zip(stand_ins, names, strict=False):
        content = content.replace(stand_in.encode(), name.encode(encoding))
    return io.BytesIO(content)


@pytest.mark.parametrize("encoding", [None, "gbk", "utf-8"])
@pytest.mark.parametrize("names", [NAMES, [f"学生{number:02}.wav" for number in range(15)]])
def test_chinese_names_survive(names, encoding):
    members = zip_members(zipped(names, encoding))
    assert [(member.name, member.read()) for member in members] == [(name, b"sound" * 20) for name in names]


def test_system_files_are_left_out():
    names = ["__MACOSX/._a.wav", "class/", "class/.DS_Store", "class/Thumbs.db", "class\\a.wav"]
    assert [member.name for member in zip_members(zipped(names))] == ["class/a.wav"]


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_FILE_BYTES", "MAX_UNPACKED_BYTES"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(InputError, match="limit"):
        zip_members(zipped(NAMES))[0].read()


@given(st.data())
def test_a_damaged_zip_gives_its_files_or_an_input_error(damaged, data):
    with suppress(InputError):
        for member in zip_members(io.BytesIO(data.draw(damaged(zipped(NAMES, "gbk").getvalue())))):
            assert member.read() in {b"sound" * 20, b""}
