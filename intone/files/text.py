"""The one reader of text files."""

import io
import os
import re
from pathlib import Path

import chardet

from intone.errors import InputError

FileSource = str | os.PathLike[str] | bytes
"""A file's path, or its content."""

MAX_FILE_BYTES = 50_000_000

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_NOT_WESTERN = re.compile(rb"[\xa1-\xff]{4}|(?<![a-zA-Z])[\xa1-\xff]{2}(?![a-zA-Z])")
"""In Windows-1252, words of only accents and signs. The detector misses Chinese with few characters."""


def read_bytes(source: FileSource) -> bytes:
    """The content of a text file or table, refused if it is past the limit."""
    if isinstance(source, bytes):
        content = source
    else:
        try:
            with Path(source).open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(
                f"“{source}” cannot be opened: {error.strerror}.", f"无法打开“{source}”：{error.strerror}。"
            ) from error
    if len(content) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    return content


def too_large(limit: int) -> InputError:
    megabytes = limit // 1_000_000
    return InputError(
        f"The file is larger than the limit of {megabytes} MB.", f"文件超过 {megabytes} MB 的大小上限。"
    )


def read_text(source: FileSource) -> str:
    """The text of a UTF-8, UTF-16, GBK, Big5 or Windows-1252 file, with plain line ends.

    Raises:
        InputError: the file is missing, too large or not text.
    """
    content = read_bytes(source)
    likely = ["gb18030", "cp950"] if _NOT_WESTERN.search(content) else ["cp1252", "gb18030"]
    found = chardet.detect(
        content, include_encodings=_UNICODE + likely, no_match_encoding=likely[0], max_bytes=MAX_FILE_BYTES
    )
    try:
        return io.TextIOWrapper(io.BytesIO(content), found["encoding"] or "undefined").read()
    except UnicodeError as error:
        raise InputError(
            "The file is not plain text, or is cut short or damaged. Save it as UTF-8 text.",
            "文件不是纯文本，或者已损坏。请另存为 UTF-8 文本。",
        ) from error
