"""`intone backup` and `intone restore`."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from intone.cli import Commands


def add_commands(commands: Commands) -> None:
    backup = commands.add_parser("backup", help="copy all data, audio and trained models into one zip file")
    backup.add_argument("file", type=Path, metavar="FILE")
    backup.set_defaults(run=_back_up)
    restore = commands.add_parser("restore", help="bring back a backup, into any kind of storage")
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("--replace", action="store_true", help="back up the present data, and replace it")
    restore.set_defaults(run=_restore)


def _back_up(options: Namespace) -> None:
    from intone.db.backup import back_up
    from intone.db.store import Store

    with closing(Store.open()) as store:
        recordings = back_up(store, options.file)
    print(f"Backed up to {options.file}. Recordings: {recordings}.")


def _restore(options: Namespace) -> None:
    from intone.db.restore import restore
    from intone.db.store import Store

    with closing(Store.open()) as store:
        earlier = restore(store, options.file, replace=options.replace)
    print(f"Restored. The data that it replaced is in {earlier}." if earlier else "Restored.")
