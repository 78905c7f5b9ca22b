"""The words and sounds that readers got wrong, for one reading and across many."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from intone.registry.reading_results import ReadingResult, WordMark
from intone.registry.sound_names import written

Kind = Literal["word", "sound", "tone"]
Miss = tuple[Kind, str, str]
"""A word and its pinyin, or else a sound or tone as it should be and as it was heard."""


@dataclass(frozen=True)
class Missed:
    expected: str
    detail: str
    """A word's pinyin, or what was heard for a sound or tone."""
    readers: int


def misses_in(result: ReadingResult) -> list[Miss]:
    """Each miss once, in the passage's order."""
    return list(dict.fromkeys(miss for word in result.words for miss in _word_misses(word)))


def _word_misses(word: WordMark) -> Iterable[Miss]:
    if word.status in {"mispronounced", "omitted"}:
        yield "word", word.text if word.text == "I" else word.text.lower(), word.pinyin
    if word.status == "mispronounced":
        yield from (
            ("sound", written(s.expected), written(s.heard)) for s in word.sounds if s.heard != s.expected
        )
    # A teacher who calls a word correct has also passed its tone.
    if word.status == "mispronounced" or (word.status == "correct" and word.machine_status is None):
        yield from (("tone", str(t.expected[0]), str(t.heard)) for t in word.tones if not t.correct)


def most_missed(readings: Iterable[Iterable[Miss]], most: int = 12) -> dict[Kind, list[Missed]]:
    """For each kind, what the most readings missed."""
    counts: dict[Kind, Counter[tuple[str, str]]] = defaultdict(Counter)
    for misses in readings:
        for kind, expected, detail in misses:
            counts[kind][expected, detail] += 1
    # Where some misses are shared, one reader's skipped line is not worth the class's time.
    return {
        kind: [Missed(*key, n) for key, n in count.most_common(most) if n > 1 or max(count.values()) == 1]
        for kind, count in counts.items()
    }


def words_to_practise(result: ReadingResult, most: int = 8) -> list[WordMark]:
    """The weakest few, each once: a long list would discourage a child. Misread words lead skipped ones."""
    missed = [word for word in result.words if word.status in {"mispronounced", "omitted"}]
    weakest: dict[str, WordMark] = {}
    for word in sorted(missed, key=lambda word: (word.status == "omitted", word.score or 0)):
        weakest.setdefault(word.text.lower(), word)
    return list(weakest.values())[:most]
