"""Where recordings' bytes are kept."""

import os
from pathlib import Path
from typing import Protocol


class AudioFiles(Protocol):
    def put(self, key: str, content: bytes) -> None:
        """Keep `content` under a new key, and return only once it would survive a crash."""

    def get(self, key: str) -> bytes:
        """Raises `FileNotFoundError` for an unknown key."""

    def delete(self, key: str) -> None:
        """Does nothing for an unknown key."""


class AudioFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder

    def put(self, key: str, content: bytes) -> None:
        with (self._folder / key).open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def get(self, key: str) -> bytes:
        return (self._folder / key).read_bytes()

    def delete(self, key: str) -> None:
        (self._folder / key).unlink(missing_ok=True)
