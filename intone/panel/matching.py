"""Finds the recording that a table means, however its name was written."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from intone.files.names import name_key

Named = TypeVar("Named")

_EXTENSION = re.compile(r"\.(?:[a-z][a-z0-9]{1,3}|3gp)$")


class NameIndex(Generic[Named]):
    """An exact name wins. Failing that, case, extension, leading zeros and leading folders may differ."""

    def __init__(self, named: Iterable[tuple[str, Named]]) -> None:
        self._exact: dict[str, list[Named]] = defaultdict(list)
        self._by_file: dict[str, list[tuple[list[str], Named]]] = defaultdict(list)
        for name, thing in named:
            parts = _parts(name)
            self._exact[name].append(thing)
            self._by_file[parts[0]].append((parts, thing))

    def find(self, name: str) -> list[Named]:
        """Everything that `name` could mean."""
        if name in self._exact:
            return self._exact[name]
        wanted = _parts(name)
        alike = self._by_file.get(wanted[0], ())
        return [thing for parts, thing in alike if parts[: len(wanted)] == wanted[: len(parts)]]


def _parts(name: str) -> list[str]:
    """The file's name and then its folders, from the innermost out."""
    *folders, file = _EXTENSION.sub("", name_key(name)).replace("\\", "/").split("/")
    return [file.lstrip("0"), *(folder for folder in reversed(folders) if folder not in ("", ".", ".."))]
