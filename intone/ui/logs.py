"""A log that says where a fault arose, and never whose data it arose on."""

import logging
import traceback
from typing import Any

from intone.db.faults import storage_fault


class PrivateFormatter(logging.Formatter):
    """Leaves out exceptions' own words, which can quote a name or a passage."""

    def formatException(self, ei: Any) -> str:
        return _describe(ei[1], set())


def _describe(error: BaseException | None, seen: set[int]) -> str:
    if error is None or id(error) in seen:
        return ""
    seen.add(id(error))
    earlier = [error.__cause__ or error.__context__, *getattr(error, "exceptions", ())]
    detail = storage_fault(error) or getattr(error, "strerror", None)
    return "".join(
        [
            *(_describe(cause, seen) for cause in earlier),
            *traceback.format_tb(error.__traceback__),
            type(error).__name__,
            f": {detail}\n" if detail else "\n",
        ]
    )


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
