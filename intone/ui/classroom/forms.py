"""What several of the class pages' forms have in common."""

from typing import Annotated

from fastapi import Form, Query, UploadFile

from intone.files.text import MAX_FILE_BYTES, read_text

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]
Start = Annotated[int, Query(ge=0)]
"""How many of a long list's pupils come before this page."""


def chosen_file(file: UploadFile | None) -> bytes | None:
    """An optional table or text file. One byte too many is enough for its reader to refuse it."""
    return file.file.read(MAX_FILE_BYTES + 1) if file and file.filename else None


def typed_or_chosen(text: str, file: UploadFile | None) -> str:
    content = chosen_file(file)
    return text if content is None else read_text(content)
