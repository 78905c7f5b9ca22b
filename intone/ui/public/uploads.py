"""Uploads, each in a file of its own that lasts only as long as its analysis.

Gradio's own upload route names files by their content, so two people's copies of one file would be the same
file, and deleting it for one would fail the other.
"""

import asyncio
import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

import gradio as gr
from fastapi import APIRouter, Depends, Request, UploadFile
from gradio.utils import get_upload_folder

from intone.audio.decode import decode
from intone.db.base import new_id
from intone.db.links import hash_secret
from intone.errors import InputError
from intone.ui.access import anyone
from intone.ui.limits import VISITOR_BYTES, VISITOR_SECONDS, VISITOR_SHARE, BusyError, limits_of

router = APIRouter(dependencies=[Depends(anyone)])

_ABANDONED_SECONDS = 3600
_SWEEP_SECONDS = 60
_MAX_WAITING = 100
"""Uploads from one address that have yet to be analysed."""
_MAX_NAME_LENGTH = 200


class Upload(NamedTuple):
    path: Path
    name: str


def upload_folder() -> Path:
    # Gradio lets a handler have only files from its own folder.
    return Path(get_upload_folder()) / "intone"


@router.post("/gradio_api/upload")
def upload(request: Request, files: UploadFile) -> list[str]:
    upload_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    visitor = limits_of(request).visitor(request)
    sender = hash_secret(visitor or "")[:8]
    if visitor:
        waiting = [found.st_size for _, found in _uploads(sender)]
        if len(waiting) >= _MAX_WAITING or sum(waiting) >= VISITOR_SHARE * VISITOR_BYTES:
            raise BusyError
    path = upload_folder() / f"{sender}{new_id()}"
    try:
        with path.open("wb") as file:
            shutil.copyfileobj(files.file, file)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return [str(path)]


async def keep_removing_abandoned() -> None:
    while True:
        for path, found in _uploads():
            if time.time() - found.st_mtime > _ABANDONED_SECONDS:
                path.unlink(missing_ok=True)
        await asyncio.sleep(_SWEEP_SECONDS)


def _uploads(sender: str = "") -> Iterator[tuple[Path, os.stat_result]]:
    for path in upload_folder().glob(f"{sender}*"):
        with suppress(FileNotFoundError):
            yield path, path.stat()


@contextmanager
def take(file: Mapping[str, Any], request: gr.Request | None) -> Iterator[Upload]:
    """The upload that a request names by `path` and `orig_name`, once its turn has come.

    It is deleted when the block ends.
    """
    if error := file.get("error"):
        raise InputError(error, error)
    if not file.get("path"):
        raise InputError("Record something or choose a file first.", "请先录音或选择文件。")
    path = upload_folder() / Path(file["path"]).name
    if not re.fullmatch("[0-9a-f]{40}", path.name) or not path.is_file():
        raise InputError("The upload did not arrive. Try again.", "上传未完成，请重试。")
    name = "".join(filter(str.isprintable, file.get("orig_name") or "recording"))
    try:
        with turn(request) as visitor:
            if visitor:
                decode(path, max_seconds=VISITOR_SECONDS)
            yield Upload(path, name[-_MAX_NAME_LENGTH:])
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def turn(request: gr.Request | None) -> Iterator[str | None]:
    """Waits for the models, and gives the address of a visitor whom the limits bind."""
    connection = cast(Request, request and request.request)
    limits = limits_of(connection)
    with limits.turn(visitor := limits.visitor(connection)):
        yield visitor
