"""Sorts what a reader said into one attempt at each word, and repeats, corrections and insertions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from intone.plugins.reading.following import follow
from intone.plugins.reading.graph import Ways
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.utterances import Utterance, describe
from intone.plugins.reading.viterbi import Costs
from intone.registry.reading_results import ExtraKind
from intone.text.english_casual import casual_sounds
from intone.text.passage import Passage

CORRECTION_SECONDS = 3.0
"""A correction that comes later than this does not undo the error."""

_SURELY_WRONG, _SURELY_RIGHT = 6.0, 0.0
_FEWEST_INSERTED_SOUNDS = 2
_UNBROKEN_SECONDS = 0.25
_ALIKE = 0.5


class Aside(NamedTuple):
    """Speech that is not the reading of any word."""

    kind: ExtraKind
    utterances: Sequence[Utterance]
    before_word: int


@dataclass(frozen=True)
class Trace:
    passage: Passage
    hearing: Hearing
    attempts: dict[int, Utterance]
    """The utterance that counts for each word that was read, by the word's index, in the passage's order."""
    asides: list[Aside]


def trace_reading(hearing: Hearing, passage: Passage, words: Sequence[Ways]) -> Trace:
    events = follow(hearing, passage, words, Costs())
    utterances = [_allowed_for(each, passage, hearing) for each in describe(hearing, words, events)]
    attempts: dict[int, Utterance] = {}
    asides: list[Aside] = []
    place = 0
    for run, following in _runs(utterances):
        first = run[0]
        if first.word is None:
            _add_stray(asides, Aside(_stray_kind(first, following, hearing), run, place))
            continue
        indices = range(first.word, first.word + len(run))
        if first.word in attempts and not _said_again(run, attempts, asides, hearing):
            _add_stray(asides, Aside("inserted", run, place))
            continue
        place = indices.stop
        if first.word in attempts:
            earlier = [attempts[index] for index in indices]
            if _corrects(run, earlier):
                asides.append(Aside("self_corrected", earlier, first.word))
            elif _errors(run) < _errors(earlier) and not any(map(_surely_wrong, earlier)):
                asides.append(Aside("repeated", earlier, first.word))
            else:
                asides.append(Aside("repeated", run, place))
                continue
        attempts.update(zip(indices, run, strict=True))
    asides.sort(key=lambda aside: aside.utterances[0].start)
    return Trace(passage, hearing, dict(sorted(attempts.items())), asides)


def _allowed_for(utterance: Utterance, passage: Passage, hearing: Hearing) -> Utterance:
    """An English attempt without the doubts that come of casual speech or of a wrong guess at its sounds."""
    if passage.language != "en" or utterance.word is None or not utterance.outputs:
        return utterance
    guessed, posteriors = passage.words[utterance.word].guessed, utterance.posteriors.copy()
    for place, sound in casual_sounds(passage.words, utterance.word, utterance.way):
        other = hearing.phones.index(sound)
        posteriors[place, utterance.outputs[place]] += posteriors[place, other]
        posteriors[place, other] = 1e-300
    utterance = replace(utterance, posteriors=posteriors)
    if guessed and _errors([utterance]):
        return replace(utterance, outputs=(), peaks=(), posteriors=posteriors[:0])
    return utterance


def _runs(utterances: Sequence[Utterance]) -> Iterator[tuple[list[Utterance], Utterance | None]]:
    """Each utterance on its own, but consecutive words read again as one run; and what follows it."""
    read: set[int | None] = set()
    run: list[Utterance] = []
    for utterance, following in zip(utterances, [*utterances[1:], None], strict=False):
        run.append(utterance)
        word = utterance.word
        if not (word is not None and following and following.word == word + 1 and {word, word + 1} <= read):
            yield run, following
            run = []
        read.add(word)


def _add_stray(asides: list[Aside], stray: Aside) -> None:
    """Unbroken talk is one insertion, and a lone sound is none."""
    if stray.kind == "inserted" and _continues_talk(stray.utterances, asides):
        asides[-1] = asides[-1]._replace(utterances=[*asides[-1].utterances, *stray.utterances])
    elif len(_heard(stray.utterances)) >= _FEWEST_INSERTED_SOUNDS:
        asides.append(stray)


def _continues_talk(run: Sequence[Utterance], asides: Sequence[Aside]) -> bool:
    if not asides or asides[-1].kind != "inserted":
        return False
    return 0 <= run[0].start - asides[-1].utterances[-1].end < _UNBROKEN_SECONDS


def _said_again(
    run: Sequence[Utterance], attempts: dict[int, Utterance], asides: Sequence[Aside], hearing: Hearing
) -> bool:
    """Other talk fits words of the passage by chance. A repeat sounds like them, or like the first try."""
    heard = _heard(run)
    if _continues_talk(run, asides) and len(_heard(asides[-1].utterances)) >= len(heard):
        return False
    expected = [hearing.phones[output] for utterance in run for output in utterance.outputs]
    earlier = _heard([attempts[utterance.word] for utterance in run if utterance.word is not None])
    return max(_likeness(heard, expected), _likeness(heard, earlier)) >= _ALIKE


def _heard(run: Sequence[Utterance]) -> list[str]:
    return [sound for utterance in run for sound in utterance.heard]


def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _corrects(again: Sequence[Utterance], earlier: Sequence[Utterance]) -> bool:
    return any(
        _surely_wrong(old) and _errors([new]) == 0 and again[0].start - old.end <= CORRECTION_SECONDS
        for old, new in zip(earlier, again, strict=True)
    )


def _surely_wrong(utterance: Utterance) -> bool:
    return bool((utterance.doubts > _SURELY_WRONG).any())


def _errors(run: Sequence[Utterance]) -> int:
    return sum(bool((utterance.doubts > _SURELY_RIGHT).any()) for utterance in run)


def _stray_kind(stray: Utterance, following: Utterance | None, hearing: Hearing) -> ExtraKind:
    """A near miss or a false start just before a word is the reader's first try at it."""
    if following is None or following.start - stray.end > CORRECTION_SECONDS:
        return "inserted"
    expected = [hearing.phones[output] for output in following.outputs]
    return (
        "self_corrected" if _likeness(stray.heard, expected[: len(stray.heard) + 1]) >= _ALIKE else "inserted"
    )
