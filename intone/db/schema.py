"""Which release's tables a database has, and migration to this release's."""

from functools import cache

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from intone.errors import InputError


def revision_of(connection: Connection) -> str | None:
    """None for an empty database."""
    return MigrationContext.configure(connection).get_current_revision()


def is_current(revision: str | None) -> bool:
    """Raises `InputError` for a revision that this release does not know."""
    if revision is not None and revision not in _revisions():
        raise InputError(
            "This data is from a newer release of Intone, and has been left as it is. Upgrade Intone.",
            "这些数据来自较新版本的 Intone，未作任何改动。请升级 Intone 后再使用。",
        )
    return revision == _revisions()[0]


def migrate(connection: Connection, revision: str = "head") -> None:
    config = _config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


@cache
def _revisions() -> list[str]:
    """The newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "intone.db:migrations")
    return config
