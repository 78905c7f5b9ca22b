"""Where the environment says that the data belongs."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from intone.errors import InputError
from intone.folders import data_folder

_SPACE_MOUNT = Path("/data")


def on_space() -> bool:
    """Whether this is a Hugging Face Space, whose disk is wiped at every restart."""
    return bool(os.environ.get("SPACE_ID"))


@dataclass(frozen=True)
class Storage:
    folder: Path
    """On this machine's own disk. With a bucket or PostgreSQL it holds only working copies."""
    bucket: Path | None = None
    database_url: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.bucket and not self.bucket.is_dir():
            raise InputError(
                f"No bucket is mounted at {self.bucket}, which INTONE_BUCKET names.",
                f"INTONE_BUCKET 指定的 {self.bucket} 处没有挂载存储桶。",
            )
        if self.bucket and self.folder.resolve().is_relative_to(self.bucket.resolve()):
            raise InputError(
                "SQLite cannot run on a bucket. Unset INTONE_HOME, or point it at a local disk.",
                "SQLite 不能在存储桶上运行。请取消 INTONE_HOME，或将其指向本地磁盘。",
            )

    @classmethod
    def from_environment(cls) -> Self:
        bucket = Path(named) if (named := os.environ.get("INTONE_BUCKET", "").strip()) else None
        if bucket is None and on_space() and _SPACE_MOUNT.is_mount():
            bucket = _SPACE_MOUNT
        return cls(data_folder(), bucket, os.environ.get("INTONE_DATABASE_URL", "").strip())

    @property
    def remote(self) -> bool:
        return bool(self.bucket or self.database_url)

    @property
    def durable(self) -> bool:
        return self.remote or not on_space()

    @property
    def files(self) -> Path:
        """Where lasting files go."""
        return self.bucket or self.folder
