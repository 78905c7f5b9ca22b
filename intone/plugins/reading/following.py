"""Follows a reader through the passage: which words were attempted when, and what else was said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from intone.plugins.reading.frames import FRAME_SECONDS
from intone.plugins.reading.graph import ANY_WAY, OTHER_SPEECH, Ways, build_graph
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.networks import BLANK
from intone.plugins.reading.viterbi import Costs, best_path, frame_scores
from intone.text.passage import Passage

_FORCED = Costs(other_speech=4.0, skip=1e4, repeat=1e4, stop=1e4)
_LONGEST_GARBLED_RUN = 12
_GARBLED_SHARE = 0.45
_EDGE_PAUSE_SECONDS = 1.0


@dataclass(frozen=True)
class Visit:
    """One attempt at a word."""

    word: int
    way: int
    sounds: tuple[tuple[int, int], ...]
    """The frames, from start to end, in which each sound peaks."""

    @property
    def start(self) -> int:
        return self.sounds[0][0]

    @property
    def end(self) -> int:
        return self.sounds[-1][1]


@dataclass(frozen=True)
class Stray:
    """Frames of speech that fit no word."""

    start: int
    end: int


Event = Visit | Stray


def word_ways(passage: Passage, hearing: Hearing) -> list[Ways]:
    outputs = {phone: output for output, phone in enumerate(hearing.phones)}
    return [
        [
            *([outputs[phone] for phone in way.phones] for way in word.pronunciations),
            *([ANY_WAY] if word.guessed or not word.pronunciations else []),
        ]
        for word in passage.words
    ]


def follow(hearing: Hearing, passage: Passage, words: Sequence[Ways], costs: Costs) -> list[Event]:
    """Everything that the reader said, in order of time."""
    events = _align(hearing, words, costs, 0, len(hearing.likeliest))
    visits = [event for event in events if isinstance(event, Visit)]
    visited = {visit.word for visit in visits}
    # Speech after the last word that was made out may be the rest of its sentence, but no more.
    last = visits[-1].word if visits else 0
    end = next(index for index in range(last, len(words)) if passage.words[index].boundary == "sentence")
    opening = Visit(-1, 0, ((0, 0),))
    closing = Visit(end + 1, 0, ((len(hearing.likeliest),) * 2,))
    strays = [event for event in events if isinstance(event, Stray)]
    filled: list[Event] = []
    for before, after in pairwise([opening, *visits, closing]):
        between = []
        while strays and strays[0].start < after.start:
            between.append(strays.pop(0))
        skipped = range(before.word + 1, after.word)
        garbled = visited.isdisjoint(skipped) and _garbled_words(hearing, words, before, after)
        filled += [*(garbled or between), after]
    return filled[:-1]


def _garbled_words(hearing: Hearing, words: Sequence[Ways], before: Visit, after: Visit) -> list[Event]:
    """Words passed over with about as much speech in their place were misread, not left out."""
    skipped = words[before.word + 1 : after.word]
    if not 0 < len(skipped) <= _LONGEST_GARBLED_RUN:
        return []
    start, end = before.end, after.start
    onsets = start + np.flatnonzero(hearing.onsets[start:end])
    expected = sum(min(map(len, ways)) for ways in skipped)
    if not expected or len(onsets) < min(_GARBLED_SHARE * expected, 2 * len(skipped)):
        return []
    opens, closes = before.word < 0, after.start == len(hearing.likeliest)
    if opens != closes:
        # Talk before or after the reading is set off by a pause, or is far longer than the words.
        times = hearing.frames.times
        pause = times[end] - times[onsets[-1]] if opens else times[onsets[0]] - times[start - 1]
        if pause > _EDGE_PAUSE_SECONDS + FRAME_SECONDS or len(onsets) > 2 * expected + 2:
            return []
    if end - start < expected:
        return []
    return [
        replace(event, word=event.word + before.word + 1) if isinstance(event, Visit) else event
        for event in _align(hearing, skipped, _FORCED, start, end)
    ]


def _align(hearing: Hearing, words: Sequence[Ways], costs: Costs, start: int, end: int) -> list[Event]:
    graph = build_graph(words)
    scores = frame_scores(hearing.log_probabilities[start:end], hearing.frames.speech[start:end], costs)
    path = best_path(graph, scores, costs)
    events: list[Event] = []
    changes = np.flatnonzero(np.diff(path, prepend=-1, append=-1)).tolist()
    word_of = np.searchsorted(graph.word_starts, path, "right") - 1
    for first, last in pairwise(changes):
        state = path[first]
        frames = (start + first, start + last)
        if graph.columns[state] == OTHER_SPEECH:
            events += _strays(hearing, *frames)
        elif graph.places[state] == 0:
            events.append(Visit(int(word_of[first]), int(graph.ways[state]), (frames,)))
        elif graph.places[state] > 0 and graph.places[state] % 2 == 0:
            visit = events[-1]
            assert isinstance(visit, Visit)
            events[-1] = replace(visit, sounds=(*visit.sounds, frames))
    return events


def _strays(hearing: Hearing, start: int, end: int) -> list[Stray]:
    """The speech in a range of frames, split where the reader paused."""
    sounds = start + np.flatnonzero(hearing.likeliest[start:end] != BLANK)
    pauses = np.flatnonzero(np.diff(hearing.frames.times[sounds]) > _EDGE_PAUSE_SECONDS) + 1
    return [Stray(int(part[0]), int(part[-1]) + 1) for part in np.split(sounds, pauses) if len(part)]
