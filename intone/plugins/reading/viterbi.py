"""The best path through a passage for a reader who may skip, go back, talk and stop.

Scores are log probabilities relative to each frame's likeliest output, and costs are in the same unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from intone.plugins.reading.networks import BLANK

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]

# Columns that follow the recogniser's own, counted from the end.
ANY_SOUND, UNKNOWN_WORD, WITHIN_WORD, OTHER_SPEECH = -4, -3, -2, -1

# Only this many states around the reader's place are kept, so that the work is linear in time.
# It reaches about 250 English words or 450 characters ahead.
_BAND = 4096
_IMPOSSIBLE = np.float32(-1e9)


class Costs(NamedTuple):
    wrong_sound: float = 5.0
    other_speech: float = 2.8
    """For each frame of sound that is not in the passage."""
    insertion: float = 3.0
    skip: float = 6.0
    repeat: float = 2.8
    per_word_jumped: float = 0.2
    stop: float = 4.0
    temperature: float = 1.6
    """Log probabilities are divided by this, since recognisers are surer than they should be."""


@dataclass(frozen=True)
class Graph:
    """Each word's states: the gap before it, other speech in that gap, then each way to say it."""

    word_starts: Integers
    """The state of each word's gap, then of the gap after the last, then the number of states."""
    columns: Integers
    places: Integers
    """Within a way of saying a word, sounds have the even places and the blanks between them the odd."""
    ways: Integers
    """Which of its word's ways a state is in; -1 outside them."""
    last: NDArray[np.bool_]
    optional: NDArray[np.bool_]
    """Whether each word may take no sound at all."""


def build_graph(words: Sequence[Sequence[Sequence[int]]]) -> Graph:
    """From each word's ways of being said, as output columns. A word with none matches any speech."""
    states: list[tuple[int, int, int, bool]] = []
    starts = []
    for ways in [*words, [()]]:
        starts.append(len(states))
        states += [(BLANK, -1, -1, False), (OTHER_SPEECH, -1, -1, False)]
        for way, sounds in enumerate(ways):
            columns = [column for sound in sounds for column in (sound, WITHIN_WORD)][:-1]
            states += [
                (column, place, way, place == len(columns) - 1) for place, column in enumerate(columns)
            ]
        if not ways:
            states += [(ANY_SOUND, 0, 0, True), (UNKNOWN_WORD, 1, 0, False), (ANY_SOUND, 2, 0, True)]
    columns_of, places, ways_of, last = np.array(states, np.int32).T.copy()
    optional = np.array([not all(ways) for ways in words] + [False])
    return Graph(np.array([*starts, len(states)], np.int32), columns_of, places, ways_of, last > 0, optional)


def frame_scores(log_probabilities: Floats, speech: NDArray[np.bool_], costs: Costs) -> Floats:
    """What each column scores in each frame. A wrong sound has a bounded cost, however sure it is."""
    relative = (log_probabilities - log_probabilities.max(1, keepdims=True)) / costs.temperature
    scores = np.maximum(relative, -costs.wrong_sound)
    blank, sound = scores[:, BLANK], scores[:, BLANK + 1 :].max(1) - 1
    within_word = blank - 0.3 * ~speech
    unknown_word = np.maximum(within_word, -0.6 * costs.other_speech)
    other_speech = np.maximum(blank, -costs.other_speech)
    return np.column_stack([scores, sound, unknown_word, within_word, other_speech]).astype(np.float32)


def best_path(graph: Graph, scores: Floats, costs: Costs) -> tuple[Integers, float]:
    """Each frame's state, and the path's score."""
    return _search(
        np.ascontiguousarray(scores),
        graph.word_starts,
        graph.columns,
        graph.places,
        graph.last,
        graph.optional,
        costs,
    )


@numba.njit(cache=True, nogil=True)
def _search(
    scores: Floats,
    starts: Integers,
    columns: Integers,
    places: Integers,
    last: Any,
    optional: Any,
    costs: Costs,
) -> tuple[Integers, float]:
    frames, gaps = len(scores), len(starts) - 1
    before = np.full(starts[-1], _IMPOSSIBLE)
    after = before.copy()
    before[0] = 0
    came_from = np.empty((frames, min(starts[-1], _BAND + 2 * np.diff(starts).max())), np.int16)
    offsets = np.empty(frames, np.int32)
    reach, source = np.empty(gaps, np.float32), np.empty(gaps, np.int32)
    leader = low = high = 0
    for frame in range(frames):
        old_low, old_high = low, high
        lowest = max(0, min(leader - _BAND // 4, starts[-1] - _BAND))
        low = int(np.searchsorted(starts, lowest, "right")) - 1
        high = min(int(np.searchsorted(starts, lowest + _BAND)), gaps)
        _reach_gaps(before, starts, last, optional, costs, low, high, reach, source)
        offsets[frame] = offset = starts[low]
        best = _IMPOSSIBLE
        for word in range(low, high):
            for state in range(starts[word], starts[word + 1]):
                score, origin = before[state], state
                if places[state] <= 0:
                    entry = reach[word] - (costs.insertion if state == starts[word] + 1 else 0)
                    if entry > score:
                        score, origin = entry, source[word]
                else:
                    if before[state - 1] > score:
                        score, origin = before[state - 1], state - 1
                    if places[state] % 2 == 0 and before[state - 2] > score:
                        score, origin = before[state - 2], state - 2
                after[state] = score + scores[frame, columns[state]]
                came_from[frame, state - offset] = origin - offset
                if after[state] > best:
                    best, leader = after[state], state
        before[starts[old_low] : starts[old_high]] = _IMPOSSIBLE
        before[0] = _IMPOSSIBLE
        before, after = after, before
    _reach_gaps(before, starts, last, optional, costs, low, high, reach, source)
    reach[: gaps - 1] -= costs.stop
    end = low + reach[low:high].argmax()
    path = np.empty(frames, np.int32)
    state = source[end]
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state = came_from[frame, state - offsets[frame]] + offsets[frame]
    return path, float(reach[end])


@numba.njit(cache=True, nogil=True)
def _reach_gaps(
    scores: Floats,
    starts: Integers,
    last: Any,
    optional: Any,
    costs: Costs,
    low: int,
    high: int,
    reach: Floats,
    source: Integers,
) -> None:
    """Fill in the best score with which each gap can be reached between two frames, and from where."""
    for word in range(low, high):
        reach[word], source[word] = _IMPOSSIBLE, starts[word]
        for state in range(starts[max(word - 1, low)], starts[word] + 2):
            if (last[state] or state >= starts[word]) and scores[state] > reach[word]:
                reach[word], source[word] = scores[state], state
        if word > low and optional[word - 1] and reach[word - 1] > reach[word]:
            reach[word], source[word] = reach[word - 1], source[word - 1]
    for first, stop, step, cost in ((low, high, 1, costs.skip), (high - 1, low - 1, -1, costs.repeat)):
        jump, origin = _IMPOSSIBLE, source[first]
        for word in range(first, stop, step):
            if jump > reach[word]:
                reach[word], source[word] = jump, origin
            elif reach[word] - cost > jump:
                jump, origin = reach[word] - cost, source[word]
            jump -= costs.per_word_jumped
