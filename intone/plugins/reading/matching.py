"""Whether a recording is a reading of the passage at all."""

from collections.abc import Sequence

import numpy as np

from intone.plugins.reading.graph import ANY_WAY, Ways, build_graph
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.networks import BLANK
from intone.plugins.reading.viterbi import Costs, best_score, frame_scores

# Other speech costs nearly as much as a wrong sound, so that even a very weak reading follows its text.
_COSTS = Costs(
    wrong_sound=5.0,
    other_speech=4.0,
    insertion=3.0,
    skip=7.0,
    repeat=7.0,
    per_word_skipped=0.2,
    per_word_back=0.2,
    stop=2.0,
    temperature=1.0,
)
_TALK_FRAMES = 150
_OPENING_FRAMES = 750


def match_strength(hearing: Hearing, words: Sequence[Ways], enough: float = np.inf) -> float:
    """How much better the passage fits the recording than it fits the recording played backwards.

    Any long text fits some speech by chance, and backwards speech measures that chance. The result is near
    0 for another text and near 1 for a perfect reading. If the opening alone fits well `enough`, the rest
    is not searched.
    """
    # A word of unknown sounds fits any speech, in either direction, so it is no evidence.
    words = [[() if way is ANY_WAY else way for way in ways] for ways in words]
    graph, expected = build_graph(words), max(sum(len(ways[0]) for ways in words), 1)
    for part in (slice(_OPENING_FRAMES), slice(None)):
        scores = frame_scores(hearing.log_probabilities[part], hearing.frames.speech[part], _COSTS)
        gain = best_score(graph, scores, _COSTS) - best_score(graph, scores[::-1], _COSTS)
        heard = max(int(np.count_nonzero(hearing.likeliest[part] != BLANK)), 1)
        # A little talk around a short passage should not drown it out. Minutes of it may fit by chance.
        counted = max(min(heard, (2 * expected * heard) ** 0.5), heard - _TALK_FRAMES)
        strength = gain / (_COSTS.other_speech * counted)
        if strength >= enough or len(scores) == len(hearing.likeliest):
            break
    return strength
