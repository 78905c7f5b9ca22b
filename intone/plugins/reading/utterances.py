"""Each thing that the reader said, with its times and the sounds in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from intone.plugins.reading.following import Event, Visit
from intone.plugins.reading.frames import FRAME_SECONDS
from intone.plugins.reading.graph import ANY_WAY, Ways
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.networks import BLANK
from intone.plugins.reading.sounds import sound_posteriors

# A sound peaks a little after it starts, and the last one of a word is drawn out before a pause.
_LEAD_FRAMES = 2
_TAIL_FRAMES = 14
_SURELY_DROPPED = 6.0


@dataclass(frozen=True, eq=False)
class Utterance:
    """An attempt at a word or, where `word` is None, speech that fits no word."""

    word: int | None
    way: int
    frames: slice
    start: float
    end: float
    heard: Sequence[str]
    outputs: Sequence[int]
    """The expected sounds. Empty for a word whose sounds are unknown."""
    peaks: Sequence[tuple[int, int]]
    posteriors: NDArray[np.float64]
    """(expected sounds, outputs): what was said in the place of each."""
    blur: float
    """The factor by which doubts must be greater here to mean as much as in a clear recording."""

    @cached_property
    def doubts(self) -> NDArray[np.float64]:
        """The log odds that each expected sound was not said."""
        return _doubts(self.posteriors, self.outputs)


def _doubts(posteriors: NDArray[np.float64], outputs: Sequence[int]) -> NDArray[np.float64]:
    right = posteriors[np.arange(len(outputs)), outputs]
    return np.log(np.maximum(1 - right, 1e-7) / np.maximum(right, 1e-9))


def describe(hearing: Hearing, words: Sequence[Ways], events: Sequence[Event]) -> list[Utterance]:
    """Time and weigh each event, leaving out words that the path crossed without any sound."""
    ways = [words[event.word][event.way] if isinstance(event, Visit) else () for event in events]
    expected = [() if way is ANY_WAY else way for way in ways]
    peaks = [
        event.sounds[: len(outputs)] if isinstance(event, Visit) else ()
        for event, outputs in zip(events, expected, strict=True)
    ]
    posteriors = sound_posteriors(
        hearing.log_probabilities,
        [peak for run in peaks for peak in run],
        [output for run in expected for output in run],
    )
    parts = np.split(posteriors, np.cumsum([len(outputs) for outputs in expected]))
    said = [
        index
        for index, (outputs, part) in enumerate(zip(expected, parts, strict=False))
        if not outputs or (part.argmax(1) != BLANK).any() or _doubts(part, outputs).sum() < _SURELY_DROPPED
    ]
    times = hearing.frames.times
    utterances = []
    for index, frames in zip(said, _extents(hearing, [events[index] for index in said]), strict=True):
        event = events[index]
        word, way = (event.word, event.way) if isinstance(event, Visit) else (None, 0)
        start, end = (
            round(float(times[frames.start]), 2),
            round(float(times[frames.stop - 1]) + FRAME_SECONDS, 2),
        )
        heard = hearing.decoded(frames.start, frames.stop)
        blur = float(hearing.blur[frames.start])
        utterances.append(
            Utterance(word, way, frames, start, end, heard, expected[index], peaks[index], parts[index], blur)
        )
    return utterances


def _extents(hearing: Hearing, events: Sequence[Event]) -> list[slice]:
    """Widen each event from its peaks to the voice around them."""
    starts = []
    for index, event in enumerate(events):
        earliest = events[index - 1].end if index else 0
        starts.append(
            max(event.start - _LEAD_FRAMES + (event.start - earliest <= _LEAD_FRAMES + 1), earliest)
        )
    extents = []
    for event, start, limit in zip(events, starts, [*starts[1:], len(hearing.sounding)], strict=False):
        tail = hearing.sounding[event.end : min(event.end + _TAIL_FRAMES, limit)]
        # One quiet frame is the closure of a stop, not the end of the word.
        quiet = np.flatnonzero(~tail[:-1] & ~tail[1:])
        extents.append(slice(start, event.end + int(quiet[0] if len(quiet) else len(tail))))
    return extents
