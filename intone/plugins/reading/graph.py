"""A passage as the states that a reader can be in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from intone.plugins.reading.networks import BLANK

Ways = Sequence[Sequence[int]]
"""The ways to say a word, as a recogniser's outputs."""

# Unsigned, so that compiled code indexes with no check for counting from the end.
Indices = NDArray[np.uint32]

# Columns that follow the recogniser's own, counted from the end.
ANY_SOUND, UNKNOWN_WORD, WITHIN_WORD, OTHER_SPEECH = -4, -3, -2, -1

ANY_WAY = (ANY_SOUND,)
"""The way to say a word whose sounds are not known. It matches any speech."""


class Links(NamedTuple):
    """States joined to the gaps before words, in order of gap."""

    states: Indices
    gaps: Indices
    firsts: Indices
    """Where each gap's links begin, and then where the last one's end."""


class Graph(NamedTuple):
    """Each word's states: the gap before it, other speech in that gap, then each way to say it."""

    word_starts: Indices
    """The state of each word's gap, then of the gap after the last, then the number of states."""
    columns: NDArray[np.int32]
    places: NDArray[np.int32]
    """Within a way of saying a word, sounds have the even places and the blanks between them the odd."""
    ways: NDArray[np.int32]
    """Which of its word's ways a state is in; -1 outside them."""
    optional: NDArray[np.bool_]
    """Whether each word may take no sound at all."""
    into_gaps: Links
    out_of_gaps: Links


def build_graph(words: Sequence[Ways]) -> Graph:
    states: list[tuple[int, int, int, bool]] = []
    starts = []
    for ways in [*words, ()]:
        starts.append(len(states))
        states += [(BLANK, -1, -1, True), (OTHER_SPEECH, -1, -1, True)]
        for way, sounds in enumerate(ways):
            if sounds is ANY_WAY:
                states += [
                    (ANY_SOUND, 0, way, True),
                    (UNKNOWN_WORD, 1, way, False),
                    (ANY_SOUND, 2, way, True),
                ]
            else:
                said = [column for sound in sounds for column in (sound, WITHIN_WORD)][:-1]
                states += [(column, place, way, place == len(said) - 1) for place, column in enumerate(said)]
    columns, places, ways_of, may_end = np.array(states, np.int32).T.copy()
    word_starts = np.array([*starts, len(states)], np.uint32)
    word_of = np.repeat(np.arange(len(starts)), np.diff(word_starts))
    return Graph(
        word_starts,
        columns,
        places,
        ways_of,
        optional=np.array([not all(ways) for ways in words] + [False]),
        into_gaps=_links(may_end > 0, word_of + (places >= 0)),
        out_of_gaps=_links(places <= 0, word_of),
    )


def _links(linked: NDArray[np.bool_], gaps: NDArray[np.intp]) -> Links:
    firsts = np.searchsorted(gaps[linked], np.arange(gaps[-1] + 2))
    return Links(*(array.astype(np.uint32) for array in (np.flatnonzero(linked), gaps[linked], firsts)))
