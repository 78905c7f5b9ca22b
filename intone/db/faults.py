"""Failures of the disk, the bucket or the database's server, as sentences."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from intone.errors import IntoneError


class StorageError(IntoneError):
    """What was asked is not at fault, so it is worth trying again once the storage is mended."""


def storage_fault(error: BaseException | None) -> StorageError | None:
    """The storage's failure that lies behind `error`, if there is one."""
    if error is None or isinstance(error, StorageError):
        return error
    if _is_disk_full(error):
        return StorageError(
            "The disk is full, so this was not saved. Free some space and try again.",
            "磁盘已满，未能保存。请清理出空间后重试。",
        )
    if isinstance(error, InterfaceError | OperationalError):
        return StorageError(
            "The database cannot be used just now. Try again shortly.", "数据库暂时无法使用，请稍后重试。"
        )
    return storage_fault(error.__cause__)


@contextmanager
def naming_faults() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (fault := storage_fault(error)) and fault is not error:
            raise fault from error
        raise


def reason_of(error: BaseException | None) -> str:
    """The system's own words."""
    if isinstance(error, DBAPIError):
        return reason_of(error.orig)
    return getattr(error, "strerror", "") or _server_reply(error).get("M") or str(error)


def _is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, DBAPIError):
        return _server_reply(error.orig).get("C") == "53100" or _is_disk_full(error.orig)
    if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
        return True
    return isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}


def _server_reply(error: BaseException | None) -> dict[str, str]:
    """PostgreSQL's error fields, by their letters."""
    return next((part for part in getattr(error, "args", ()) if isinstance(part, dict)), {})
