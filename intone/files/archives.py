"""The files in a zip, read into memory one at a time. Nothing is written under a name that a zip gives."""

import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from intone.errors import InputError
from intone.files.text import read_text, too_large

MAX_FILES = 2_000
MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 4_000_000_000

_UTF8_NAME = 0x800
_WORD = re.compile("[^\x00-?]+")
"""No character of GBK or UTF-8 is cut at a digit, a space or a slash."""
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Member:
    name: str
    """With its folders, which often carry the pupil's name. A label, and never a place to write."""
    archive: zipfile.ZipFile
    entry: zipfile.ZipInfo

    def read(self) -> bytes:
        """Raises InputError if this file is damaged or too large, which leaves the others readable."""
        _require_within_limit(self.entry.file_size)
        # Other methods unpack without bound before their size can be checked.
        if self.entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise InputError(
                "The file is packed by an unusual method. Unpack the zip and add its files.",
                "文件使用了不常见的压缩方式。请先解压，再添加其中的文件。",
            )
        with _zip_errors(), self.archive.open(self.entry) as file:
            return file.read(self.entry.file_size)


def zip_members(source: Path | BinaryIO) -> list[Member]:
    """The files in a zip, without those that Windows and macOS add by themselves.

    Raises:
        InputError: the zip is damaged or past a limit.
    """
    with _zip_errors():
        archive = zipfile.ZipFile(source)
        named = zip(_names(archive.infolist()), archive.infolist(), strict=True)
    members = [Member(name, archive, entry) for name, entry in named if not is_clutter(name)]
    if len(members) > MAX_FILES or sum(member.entry.file_size for member in members) > MAX_UNPACKED_BYTES:
        gigabytes = MAX_UNPACKED_BYTES // 10**9
        raise InputError(
            f"The zip is past the limit of {MAX_FILES:,} files or {gigabytes} GB unpacked.",
            f"压缩包超过上限：最多 {MAX_FILES:,} 个文件，解压后不超过 {gigabytes} GB。",
        )
    return members


def read_upload(file: BinaryIO) -> bytes:
    """A file given by itself, under the same limit as one in a zip."""
    _require_within_limit(file.seek(0, os.SEEK_END))
    file.seek(0)
    return file.read()


def _require_within_limit(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Chinese Windows writes names in GBK, and macOS in UTF-8, and neither says so."""
    unmarked = {entry.filename for entry in entries if not entry.flag_bits & _UTF8_NAME}
    # Read together and each once, as a single word is too short to tell its encoding by.
    words = sorted({word for name in unmarked for word in _WORD.findall(name) if not word.isascii()})
    meant = {}
    with suppress(InputError):  # A garbled name is no reason to refuse the recordings.
        meant = dict(zip(words, read_text(" ".join(words).encode("cp437")).split(" "), strict=False))
    names = (
        _WORD.sub(lambda word: meant.get(word[0], word[0]), name) if name in unmarked else name
        for name in (entry.filename for entry in entries)
    )
    return [unicodedata.normalize("NFC", name).replace("\\", "/") for name in names]


def is_clutter(name: str) -> bool:
    """A folder, or a file that Windows or macOS put into one by itself."""
    path = PurePosixPath(name.lower())
    return name.endswith("/") or path.name.startswith(".") or not _CLUTTER.isdisjoint(path.parts)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(
            "The zip is damaged or has a password. Unpack it and add its files.",
            "压缩包已损坏或设有密码。请先解压，再添加其中的文件。",
        ) from error
