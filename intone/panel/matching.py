"""Finds the recording that a table means, however its name was written."""

import re
from collections import defaultdict
from collections.abc import Iterable

from intone.panel.rating_table import name_key

_EXTENSION = re.compile(r"\.(?:[a-z][a-z0-9]{1,3}|3gp)$")


class NameIndex:
    """An exact name wins. Failing that, case, extension, leading zeros and leading folders may differ."""

    def __init__(self, names_and_keys: Iterable[tuple[str, str]]) -> None:
        self._by_last_part: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        self._exact: dict[str, set[str]] = defaultdict(set)
        for name, key in names_and_keys:
            parts = _parts(name)
            self._exact[name].add(key)
            self._by_last_part[parts[0]].append((parts, key))

    def find(self, name: str) -> list[str]:
        """The key of everything that `name` could mean."""
        if name in self._exact:
            return sorted(self._exact[name])
        wanted = _parts(name)
        return sorted(
            {
                key
                for parts, key in self._by_last_part.get(wanted[0], ())
                if parts[: len(wanted)] == wanted[: len(parts)]
            }
        )


def _parts(name: str) -> list[str]:
    """The file's name and then its folders, from the innermost out."""
    *folders, file = _EXTENSION.sub("", name_key(name)).replace("\\", "/").split("/")
    return [file.lstrip("0"), *(folder for folder in reversed(folders) if folder not in ("", ".", ".."))]
