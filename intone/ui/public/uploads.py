"""Uploads, each in a file of its own that lasts only as long as its analysis.

Gradio's own upload route names files by their content, so two people's copies of one file would be the same
file, and deleting it for one would fail the other.
"""

import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import APIRouter, Depends, UploadFile
from gradio.utils import get_upload_folder

from intone.db.base import new_id
from intone.errors import InputError
from intone.ui.access import anyone

router = APIRouter(dependencies=[Depends(anyone)])

_ABANDONED_SECONDS = 3600
_MAX_NAME_LENGTH = 200


class Upload(NamedTuple):
    path: Path
    name: str


def upload_folder() -> Path:
    # Gradio lets a handler have only files from its own folder.
    return Path(get_upload_folder()) / "intone"


@router.post("/gradio_api/upload")
def upload(files: UploadFile) -> list[str]:
    upload_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    remove_abandoned()
    path = upload_folder() / new_id()
    try:
        with path.open("wb") as file:
            shutil.copyfileobj(files.file, file)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return [str(path)]


def remove_abandoned() -> None:
    for path in upload_folder().glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


@contextmanager
def take(file: Mapping[str, Any]) -> Iterator[Upload]:
    """The upload that a request names by `path` and `orig_name`, deleted when the block ends."""
    if error := file.get("error"):
        raise InputError(error, error)
    if not file.get("path"):
        raise InputError("Record something or choose a file first.", "请先录音或选择文件。")
    path = upload_folder() / Path(file["path"]).name
    if not re.fullmatch("[0-9a-f]{32}", path.name) or not path.is_file():
        raise InputError("The upload did not arrive. Try again.", "上传未完成，请重试。")
    name = "".join(filter(str.isprintable, file.get("orig_name") or "recording"))
    try:
        yield Upload(path, name[-_MAX_NAME_LENGTH:])
    finally:
        path.unlink(missing_ok=True)
