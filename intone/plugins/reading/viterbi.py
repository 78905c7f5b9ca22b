"""The best path through a passage for a reader who may skip, go back, talk and stop.

Scores are log probabilities relative to each frame's likeliest output, and costs are in the same unit.
"""

from bisect import bisect_right
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from intone.plugins.reading.graph import OTHER_SPEECH, Graph, Indices
from intone.plugins.reading.networks import BLANK

Floats = NDArray[np.float32]

# Only this many states around the reader's place are kept, so that the work is linear in time.
# It reaches about 250 English words or 450 characters ahead.
_BAND = 4096
_IMPOSSIBLE = np.float32(-1e9)
# A state is reached from itself, from one or two states back, or from its word's gap.
_FROM_GAP = 3


class Costs(NamedTuple):
    wrong_sound: float = 4.5
    other_speech: float = 2.4
    """For each frame of sound that is not in the passage."""
    insertion: float = 2.5
    skip: float = 7.0
    repeat: float = 0.7
    per_word_skipped: float = 0.3
    per_word_back: float = 1.2
    """High, or a garbled word would pass for a repeat of some like word further back."""
    stop: float = 4.0
    temperature: float = 2.0
    """Log probabilities are divided by this, since recognisers are surer than they should be."""


def frame_scores(log_probabilities: Floats, speech: NDArray[np.bool_], costs: Costs) -> Floats:
    """What each column scores in each frame. A wrong sound has a bounded cost, however sure it is."""
    relative = (log_probabilities - log_probabilities.max(1, keepdims=True)) / costs.temperature
    scores = np.maximum(relative, -costs.wrong_sound)
    blank, sound = scores[:, BLANK], scores[:, BLANK + 1 :].max(1) - 1
    within_word = blank - 0.3 * ~speech
    unknown_word = np.maximum(within_word, -0.6 * costs.other_speech)
    other_speech = np.maximum(blank, -costs.other_speech)
    return np.column_stack([scores, sound, unknown_word, within_word, other_speech]).astype(np.float32)


def best_path(graph: Graph, scores: Floats, costs: Costs) -> NDArray[np.int32]:
    """Each frame's state."""
    return _retrace(*_search(graph, scores, costs, remembered=len(scores))[1:], graph.word_starts)


def best_score(graph: Graph, scores: Floats, costs: Costs) -> float:
    """The best path's score, which needs no memory of the frames gone by."""
    return _search(graph, np.ascontiguousarray(scores), costs, remembered=1)[0]


class _Trail(NamedTuple):
    """How each state in each frame's band was reached."""

    lows: NDArray[np.int64]
    """The band's first word."""
    moves: NDArray[np.uint8]
    origins: NDArray[np.uint16]
    """For each gap, the state that it was reached from, counted from the band's first."""


def _search(graph: Graph, scores: Floats, costs: Costs, *, remembered: int) -> tuple[float, int, _Trail]:
    """The best score, the state that it ends in, and the trail of the last `remembered` frames."""
    count, gaps = len(graph.columns), len(graph.optional)
    width = min(count, _BAND + 2 * int(np.diff(graph.word_starts).max()))
    trail = _Trail(
        np.empty(remembered, np.int64),
        np.empty((remembered, width), np.uint8),
        np.empty((remembered, min(gaps, width // 2)), np.uint16),
    )
    # Two spare places in front let every state look two back.
    before, after = np.full((2, 2 + count), _IMPOSSIBLE)
    before[2] = 0
    lowest = np.clip(graph.word_starts.astype(int) - _BAND // 4, 0, max(count - _BAND, 0))
    bands = np.c_[
        np.searchsorted(graph.word_starts, lowest, "right") - 1,
        np.searchsorted(graph.word_starts[:-1], lowest + _BAND),
    ]
    columns = (graph.columns % scores.shape[1]).astype(np.uint32)
    tolls = np.array(
        [
            _IMPOSSIBLE * (graph.places <= 0),
            _IMPOSSIBLE * ((graph.places <= 0) | (graph.places % 2 == 1)),
            -costs.insertion * (graph.columns == OTHER_SPEECH),
        ],
        np.float32,
    )
    reach, source = np.empty(gaps, np.float32), np.zeros(gaps, np.uint32)
    low, high = _forward(graph, scores, costs, columns, tolls, bands, before, after, reach, source, trail)
    reach[low : min(high, gaps - 1)] -= costs.stop
    end = low + reach[low:high].argmax()
    return float(reach[end]), int(source[end]), trail


@numba.njit(cache=True, nogil=True)
def _forward(
    graph: Graph,
    scores: Floats,
    costs: Costs,
    columns: Indices,
    tolls: Floats,
    bands: Any,
    before: Floats,
    after: Floats,
    reach: Floats,
    source: Indices,
    trail: _Trail,
) -> tuple[int, int]:
    """Go through the frames, and return the last band. `tolls` are for a step, a hop and leaving a gap."""
    leader = first = last = 0
    for frame, heard in enumerate(scores):
        low, high = bands[leader]
        leader = _reach_gaps(graph, before[2:], costs, low, high, reach, source)
        stale = before[2 + first : 3 + last]
        first, last = graph.word_starts[low], graph.word_starts[high]
        row, band = frame % len(trail.lows), slice(first, last)
        here, moves, origins = after[2:][band], trail.moves[row], trail.origins[row]
        _advance(before[first : last + 2], tolls[0][band], tolls[1][band], heard, columns[band], here, moves)
        links = slice(graph.out_of_gaps.firsts[low], graph.out_of_gaps.firsts[high])
        for state, gap in zip(graph.out_of_gaps.states[links], graph.out_of_gaps.gaps[links]):  # noqa: B905
            place, entry = np.uint32(state - first), reach[gap] + tolls[2, state] + heard[columns[state]]
            moves[place] = _FROM_GAP * (entry > here[place])
            here[place] = max(entry, here[place])
        trail.lows[row] = low
        for word, state in enumerate(source[low:high]):
            origins[word] = state - first
        stale.fill(_IMPOSSIBLE)
        before, after = after, before
    _reach_gaps(graph, before[2:], costs, low, high, reach, source)
    return low, high


@numba.njit(cache=True, nogil=True, fastmath=True)
def _advance(
    before: Floats, steps: Floats, hops: Floats, heard: Floats, columns: Indices, after: Floats, moves: Any
) -> None:
    """One frame's moves within words. With no branches, it compiles to vector instructions."""
    for state in range(len(after)):
        after[state] = heard[columns[state]]
    for state in range(len(after)):
        stay, step, hop = before[state + 2], before[state + 1] + steps[state], before[state] + hops[state]
        moves[state] = 2 if hop > max(stay, step) else step > stay
        after[state] += max(stay, step, hop)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _reach_gaps(
    graph: Graph, scores: Floats, costs: Costs, low: int, high: int, reach: Floats, source: Indices
) -> int:
    """Fill in each gap's best score between two frames, and its source. Returns the best gap."""
    reach[low:high].fill(_IMPOSSIBLE)
    links = slice(graph.into_gaps.firsts[low + 1] - 2, graph.into_gaps.firsts[high])
    for state, gap in zip(graph.into_gaps.states[links], graph.into_gaps.gaps[links]):  # noqa: B905
        source[gap] = state if scores[state] > reach[gap] else source[gap]
        reach[gap] = max(scores[state], reach[gap])
    reach, source = reach[low:high], source[low:high]
    for word, optional in enumerate(graph.optional[low : high - 1]):
        if optional and reach[word] > reach[word + 1]:
            reach[word + 1], source[word + 1] = reach[word], source[word]
    leader = low + int(reach.argmax())
    _jump(reach, source, np.float32(costs.skip), np.float32(costs.per_word_skipped))
    _jump(reach[::-1], source[::-1], np.float32(costs.repeat), np.float32(costs.per_word_back))
    return leader


@numba.njit(cache=True, nogil=True, fastmath=True)
def _jump(reach: Floats, source: Indices, cost: np.float32, per_word: np.float32) -> None:
    """Let each gap be reached from any before it."""
    jump, origin = _IMPOSSIBLE, source[0]
    for word in range(len(reach)):
        if jump > reach[word]:
            reach[word], source[word] = jump, origin
        elif reach[word] - cost > jump:
            jump, origin = reach[word] - cost, source[word]
        jump -= per_word


def _retrace(state: int, trail: _Trail, word_starts: Indices) -> NDArray[np.int32]:
    starts, lows = word_starts.tolist(), trail.lows.tolist()
    path = np.empty(len(lows), np.int32)
    for frame in reversed(range(len(lows))):
        path[frame], first = state, starts[lows[frame]]
        if (move := trail.moves.item(frame, state - first)) == _FROM_GAP:
            state = first + trail.origins.item(frame, bisect_right(starts, state) - 1 - lows[frame])
        else:
            state -= move
    return path
