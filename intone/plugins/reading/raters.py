"""The default scorer's ratings of words and phrases, for each language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from torch import Tensor

from intone.plugins.reading.evidence import PhraseEvidence, phrase_evidence, timing
from intone.plugins.reading.marks import WordRating
from intone.plugins.reading.phrases import Phrase
from intone.plugins.reading.regression import Kernel, Linear, Matrix
from intone.plugins.reading.trace import Trace

# Most words that the model puts below this are words that experts marked down.
_EXPERT_PASS_MARK = 75
_POINTS_PER_LOG_ODDS = 6


class Calibration(NamedTuple):
    """Fitted for each recogniser, on speakers that it did not learn from."""

    doubt_threshold: float
    match_threshold: float
    brisk_pace: float
    """Sounds a second."""


class Ratings(NamedTuple):
    words: dict[int, WordRating]
    fluency: Matrix
    """Of each phrase."""
    accuracy: Matrix | None = None
    """Of each phrase. None leaves it to the similarity of the sounds as they are marked."""


class Rater(Protocol):
    def rate(self, trace: Trace, phrases: Sequence[Phrase], calibration: Calibration) -> Ratings: ...


def rate_by_doubt(trace: Trace, calibration: Calibration) -> dict[int, WordRating]:
    """A word is as right as its most doubtful sound."""
    return {
        index: WordRating.from_excess(attempt.doubts.max() - attempt.blur * calibration.doubt_threshold)
        for index, attempt in trace.attempts.items()
        if attempt.outputs
    }


@dataclass(frozen=True)
class TimingRater:
    """For a language with no ratings to learn from: fluency from pace and pauses alone."""

    fluency: Linear

    def rate(self, trace: Trace, phrases: Sequence[Phrase], calibration: Calibration) -> Ratings:
        measures = np.array([timing(phrase, calibration.brisk_pace) for phrase in phrases])
        return Ratings(rate_by_doubt(trace, calibration), self.fluency(measures))


@dataclass(frozen=True)
class ExpertRater:
    """Fitted to experts' ratings. Timing enters fluency only through weights that are never positive."""

    fluency: Linear
    accuracy: Linear
    voice: Linear
    phrase_correction: Kernel
    word: Linear
    word_correction: Kernel

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor]) -> Self:
        return cls(*(kind.from_tensors(tensors, name) for name, kind in cls.__annotations__.items()))

    def to_tensors(self) -> dict[str, Tensor]:
        return {
            key: tensor for name, part in vars(self).items() for key, tensor in part.to_tensors(name).items()
        }

    def rate(self, trace: Trace, phrases: Sequence[Phrase], calibration: Calibration) -> Ratings:
        evidence = [phrase_evidence(trace, phrase, calibration.brisk_pace) for phrase in phrases]
        timings, sounds, voices = phrase_rows(evidence)
        scores = np.c_[self.accuracy(np.c_[sounds, timings]), self.fluency(timings)]
        scores += self.phrase_correction(np.c_[sounds, self.voice(voices)])
        rows = word_rows(evidence, scores)
        expected = self.word(rows) + self.word_correction(rows)
        words = rate_by_doubt(trace, calibration)
        for (index, by_doubt), score in zip(words.items(), expected.tolist(), strict=True):
            # Experts overlook a slip in a good reading, such as a dropped ending, that a teacher must see.
            score = min(max(score, 0), 70 + 0.3 * by_doubt.score)
            words[index] = WordRating(
                score, max(by_doubt.excess, (_EXPERT_PASS_MARK - score) / _POINTS_PER_LOG_ODDS)
            )
        return Ratings(words, fluency=scores[:, 1], accuracy=scores[:, 0])


def phrase_rows(evidence: Sequence[PhraseEvidence]) -> tuple[Matrix, Matrix, Matrix]:
    """Timing, sounds and voice, with a row for each phrase."""
    timings, sounds, voices = zip(*((each.timing, each.sounds, each.voice) for each in evidence), strict=True)
    return np.array(timings), np.array(sounds), np.array(voices)


def word_rows(evidence: Sequence[PhraseEvidence], phrase_scores: Matrix) -> Matrix:
    """Each word's evidence beside its phrase's accuracy and fluency."""
    pairs = zip(evidence, phrase_scores, strict=True)
    return np.array([np.r_[word, scores] for phrase, scores in pairs for word in phrase.words.values()])
