"""Recordings' bytes as files, on a disk or a mounted bucket."""

import os
from pathlib import Path

from intone.db.faults import StorageError, reason_of, storage_fault


def write_once(path: Path, content: bytes) -> None:
    """Return only when the new file is synced and closed, which is when a bucket has it."""
    try:
        file = path.open("xb")
        try:
            with file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise storage_fault(error) or StorageError(
            f"This could not be saved: {reason_of(error)}. Try again.",
            f"未能保存：{reason_of(error)}。请重试。",
        ) from error


class AudioFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder

    def put(self, key: str, content: bytes) -> None:
        write_once(self._folder / key, content)

    def get(self, key: str) -> bytes | None:
        try:
            return (self._folder / key).read_bytes()
        except FileNotFoundError:
            return None

    def delete(self, key: str) -> None:
        (self._folder / key).unlink(missing_ok=True)
