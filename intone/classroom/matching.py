"""Whose recording a file is, going by its name. A guess is only ever offered, never acted on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from intone.classroom.rosters import Entry

_LONGEST_NAME = 12
"""In tokens."""
_LONG_NUMBER = 5
"""With this many digits, a pupil's number is no year, lesson or recorder's counter."""
_NUMBER_LABELS = {"学", "生", "座", "号", "第", "no", "number", "pupil", "student", "id"}
_COPY_MARK = re.compile(r"(?<=\d) ?[(（]\d{1,2}[)）]$")

_Index = dict[str, set[str]]


@dataclass(frozen=True)
class Match:
    candidates: frozenset[str] = frozenset()
    sure: bool = False

    @property
    def pupil_id(self) -> str | None:
        return next(iter(self.candidates)) if self.sure and len(self.candidates) == 1 else None


class Matcher:
    """Matches by name in any order, spacing or case, by a Chinese name's pinyin, or by number."""

    def __init__(self, pupils: Mapping[str, Entry], passage_title: str = "") -> None:
        self._names: _Index = defaultdict(set)
        self._name_parts: _Index = defaultdict(set)
        self._numbers: _Index = defaultdict(set)
        self._title = "".join(_tokens(passage_title))
        self._names[self._title] = set()  # So that a name within the title is passed over.
        for pupil_id, pupil in pupils.items():
            tokens = _tokens(pupil.name)
            for spelling in _spellings(tokens):
                self._names["".join(spelling)].add(pupil_id)
            for word in tokens:
                if word.isascii() and word.isalpha() and word not in _NUMBER_LABELS:
                    self._name_parts[word].add(pupil_id)
            if pupil.number:
                self._numbers["".join(_tokens(pupil.number))].add(pupil_id)

    def match(self, file_name: str) -> Match:
        path = PurePosixPath(file_name)
        stem = _COPY_MARK.sub("", path.stem)
        # The file's own name comes first, and then its folders, the nearest first.
        whole = [_tokens(label) for label in (stem, *reversed(path.parts[:-1]))]
        labels = [self._without_title(tokens) for tokens in whole]
        numbered = _pupils(self._numbers, *labels)
        for tokens in whole:
            if named := _pupils(self._names, tokens):
                namesakes = len(_found(self._names, tokens) - {self._title}) == 1
                return Match((named & numbered if namesakes else named) or named, sure=True)
        for tokens in labels:
            bare = "".join(token for token in tokens if token not in _NUMBER_LABELS)
            long = [key for key in _found(self._numbers, tokens) if len(key.strip("#")) >= _LONG_NUMBER]
            if found := self._numbers.get(bare) or self._name_parts.get(bare):
                return Match(frozenset(found), sure=True)
            if long:
                return Match(frozenset().union(*(self._numbers[key] for key in long)), sure=True)
        # “New Recording 12” counts recordings, not pupils.
        nearest = next(filter(None, (_pupils(self._numbers, tokens) for tokens in labels)), frozenset())
        return Match(_pupils(self._name_parts, *labels) or nearest)

    def _without_title(self, tokens: list[str]) -> list[str]:
        """A passage's title can hold a number that is also a pupil's."""
        for start, end in _spans(tokens):
            if "".join(tokens[start:end]) == self._title:
                return tokens[:start] + tokens[end:]
        return tokens


def _tokens(text: str) -> list[str]:
    """Words without accents, single Chinese characters, and numbers without their leading zeros."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(c))
    found = re.findall(r"[0-9]+|[a-z]+|[^\W_]", plain)
    return [f"#{token.lstrip('0')}#" if token.isdigit() else token for token in found]


def _spellings(tokens: list[str]) -> list[list[str]]:
    if all(token.isascii() for token in tokens):
        return [tokens, tokens[1:] + tokens[:1], tokens[-1:] + tokens[:-1]]
    from pypinyin import lazy_pinyin

    pinyin = lazy_pinyin("".join(tokens))
    return [tokens, pinyin, pinyin[1:] + pinyin[:1]]


def _spans(tokens: list[str]) -> Iterable[tuple[int, int]]:
    for start in range(len(tokens)):
        for end in range(min(len(tokens), start + _LONGEST_NAME), start, -1):
            yield start, end


def _found(index: _Index, tokens: list[str]) -> set[str]:
    """The keys that `tokens` spell, less any within a longer one, as a short name can be in a long."""
    keys, reached = set(), 0
    for start, end in _spans(tokens):
        if end > reached and (key := "".join(tokens[start:end])) in index:
            keys.add(key)
            reached = end
    return keys


def _pupils(index: _Index, *labels: list[str]) -> frozenset[str]:
    return frozenset(pupil for tokens in labels for key in _found(index, tokens) for pupil in index[key])
