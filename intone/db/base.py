"""What every table shares."""

import secrets
from datetime import UTC, datetime
from importlib import import_module
from typing import Any, ClassVar

from sqlalchemy import DateTime, Dialect, MetaData, TypeDecorator
from sqlalchemy.orm import DeclarativeBase

from intone.errors import IntoneError

_TABLE_MODULES = (
    "recordings",
    "contents",
    "links",
    "panel",
    "classroom",
)


class NotFoundError(IntoneError):
    """What was asked for does not exist, or has been deleted."""

    def __init__(
        self, en: str = "This does not exist, or has been deleted.", zh: str = "内容不存在，或已被删除。"
    ) -> None:
        super().__init__(en, zh)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so every database is given plain UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    # SQLite can later alter only constraints that have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {datetime: UtcDateTime}


def all_tables() -> MetaData:
    for name in _TABLE_MODULES:
        import_module(f"intone.db.{name}")
    return Base.metadata


def new_id() -> str:
    """An id that cannot be guessed, and tells nothing of what came before it."""
    return secrets.token_hex(16)


def now() -> datetime:
    return datetime.now(UTC)
