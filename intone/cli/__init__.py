"""The `intone` command.

Each command's module has `add_commands(commands)`, and imports what is slow only inside the function that
runs the command, so that `--help` answers at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TypeAlias

from intone.errors import IntoneError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_COMMANDS = ("serve", "emotion", "reading", "models", "agreement", "panel", "backup")
_TRAINABLE = ("emotion", "reading")
"""Modules with `add_train(kinds)` and `add_evaluate(kinds)`."""


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Western console cannot print Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args((sys.argv[1:] if arguments is None else arguments) or ["--help"])
    try:
        status = options.run(options) or 0
        sys.stdout.flush()
        return status
    except IntoneError as error:
        print(f"intone: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As with `| head`. Python would try the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="intone", description="Recognise emotion in speech, and score reading aloud."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _COMMANDS:
        import_module(f"intone.cli.{name}").add_commands(commands)
    train = commands.add_parser("train", help="train a model on labelled recordings")
    evaluate = commands.add_parser("evaluate", help="measure models against labelled recordings")
    train_kinds, evaluate_kinds = (
        command.add_subparsers(required=True, metavar="KIND") for command in (train, evaluate)
    )
    for name in _TRAINABLE:
        module = import_module(f"intone.cli.{name}")
        module.add_train(train_kinds)
        module.add_evaluate(evaluate_kinds)
    return parser
