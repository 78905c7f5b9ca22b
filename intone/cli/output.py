"""One line for each recording, for people or as JSON Lines."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from intone.errors import IntoneError


def print_results(
    outcomes: Iterable[tuple[str, Any]], *, as_json: bool, describe: Callable[[Any], str]
) -> int:
    """Print each (path, result or `IntoneError`) as it comes, and return the exit status."""
    status = 0
    for path, outcome in outcomes:
        failed = isinstance(outcome, IntoneError)
        status |= failed
        if as_json:
            fields = {"error": str(outcome)} if failed else asdict(outcome)
            print(json.dumps({"path": path, **fields}), flush=True)
        elif failed:
            print(f"{path}: {outcome}", file=sys.stderr)
        else:
            print(f"{path}: {describe(outcome)}", flush=True)
    return status
