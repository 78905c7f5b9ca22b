"""SQLite and PostgreSQL, set up to behave alike: one writer at a time, and readers that see one moment."""

import ssl
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from intone.errors import InputError

BUSY_SECONDS = 60

_WRITERS_LOCK = int.from_bytes(b"intone")
_POSTGRESQL_TIMEOUT_SECONDS = 120


def sqlite_engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,  # Or an error would put names and passages in the log.
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {setting}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes the lock before it reads, so what it read is still true when it commits.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")

    event.listen(engine, "before_cursor_execute", _without_nul, retval=True)
    return engine


def postgresql_engine(address: str) -> Engine:
    """For a URL as hosting services give it, such as postgres://user:password@host/name?sslmode=require."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in {"postgres", "postgresql"} or not url.username:
        raise InputError(
            "INTONE_DATABASE_URL must look like postgresql://user:password@host/database.",
            "INTONE_DATABASE_URL 的格式应为 postgresql://用户:密码@主机/数据库。",
        )
    engine = create_engine(
        url.set(drivername="postgresql+pg8000", query={}),
        connect_args={"ssl_context": _encryption(url.query), "timeout": _POSTGRESQL_TIMEOUT_SECONDS},
        max_overflow=20,
        pool_pre_ping=True,
        hide_parameters=True,
    )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if _writes(connection):
            # Within minutes, keep-alives free the lock of a writer whose machine has vanished.
            connection.exec_driver_sql(
                "SET LOCAL tcp_keepalives_idle = 30; SET LOCAL tcp_keepalives_interval = 10;"
                f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
            )
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    event.listen(engine, "before_cursor_execute", _without_nul, retval=True)
    return engine


def _writes(connection: Connection) -> bool:
    return connection.get_execution_options().get("writes", False)


def _encryption(query: Mapping[str, Any]) -> ssl.SSLContext | bool | None:
    """pg8000's equivalent of libpq's `sslmode`."""
    mode = query.get("sslmode", "prefer")
    unverified = {"disable": False, "allow": None, "prefer": None, "require": True}
    if mode in unverified:
        return unverified[mode]
    authorities = query.get("sslrootcert", "system")
    context = ssl.create_default_context(cafile=None if authorities == "system" else authorities)
    context.check_hostname = mode != "verify-ca"
    return context


def _without_nul(_: Connection, cursor: Any, statement: str, parameters: Any, *rest: Any) -> tuple[str, Any]:
    """PostgreSQL refuses this character, and SQLite's dump would cut the text off at it."""

    def clean(row: Any) -> tuple[Any, ...]:
        return tuple(value.replace("\0", "") if isinstance(value, str) else value for value in row)

    return statement, list(map(clean, parameters)) if isinstance(parameters, list) else clean(parameters)
