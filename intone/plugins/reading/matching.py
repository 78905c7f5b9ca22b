"""Whether a recording is a reading of the passage at all."""

from collections.abc import Sequence

import numpy as np

from intone.plugins.reading.following import Ways
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.networks import BLANK
from intone.plugins.reading.viterbi import Costs, best_path, build_graph, frame_scores

# Other speech costs nearly as much as a wrong sound, so that even a very weak reading follows its text.
_COSTS = Costs(wrong_sound=5.0, other_speech=4.0, skip=7.0, repeat=7.0, stop=2.0, temperature=1.0)
_TALK_FRAMES = 150


def match_strength(hearing: Hearing, words: Sequence[Ways]) -> float:
    """How much better the passage fits the recording than it fits the recording played backwards.

    Any long text fits some speech by chance, and backwards speech measures that chance. The result is near
    0 for another text and near 1 for a perfect reading.
    """
    # A word of unknown sounds fits any speech, in either direction, so it is no evidence.
    graph = build_graph([ways or [()] for ways in words])
    scores = frame_scores(hearing.log_probabilities, hearing.frames.speech, _COSTS)
    gain = best_path(graph, scores, _COSTS)[1] - best_path(graph, scores[::-1], _COSTS)[1]
    heard = max(int(np.count_nonzero(hearing.likeliest != BLANK)), 1)
    expected = sum(len(ways[0]) for ways in words if ways)
    # A little talk around a short passage should not drown it out. Minutes of it give chance too much room.
    counted = max(min(heard, (2 * max(expected, 1) * heard) ** 0.5), heard - _TALK_FRAMES)
    return gain / (_COSTS.other_speech * counted)
