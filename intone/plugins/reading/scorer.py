"""From a recording and a passage to an assessment. Both built-in scorers take this path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from intone.audio.recording import Recording
from intone.errors import PassageError, WrongPassageError
from intone.messages import Language
from intone.plugins.reading.evidence import TIMING, timing
from intone.plugins.reading.following import word_ways
from intone.plugins.reading.frames import extract_frames
from intone.plugins.reading.hearing import hear
from intone.plugins.reading.marks import Marker, sound_accuracy
from intone.plugins.reading.matching import match_strength
from intone.plugins.reading.networks import Recogniser
from intone.plugins.reading.phrases import Phrase, find_pauses, split_phrases
from intone.plugins.reading.raters import Calibration, Rater
from intone.plugins.reading.regression import Matrix
from intone.plugins.reading.retroflex import RetroflexProbe
from intone.plugins.reading.trace import trace_reading
from intone.registry.reading_results import Assessment, ReadingOptions
from intone.text.passage import Passage

_FULL_PHRASE_WORDS = 6


@dataclass(frozen=True)
class LanguageModel:
    recogniser: Recogniser
    calibration: Calibration
    rater: Rater
    probe: RetroflexProbe | None = None


class Scorer:
    def __init__(self, load: Callable[[Language], LanguageModel]) -> None:
        self._model = cache(load)

    def assess(
        self,
        recording: Recording,
        passage: Passage,
        options: ReadingOptions,
        progress: Callable[[float], object] | None = None,
    ) -> Assessment:
        if not any(word.pronunciations and not word.guessed for word in passage.words):
            raise PassageError("No word of the passage can be judged.", "文章中没有可以评判的字词。")
        model = self._model(passage.language)
        calibration = model.calibration
        hearing = hear(model.recogniser, extract_frames(recording, model.recogniser.front_end, progress))
        ways = word_ways(passage, hearing)
        clear_match = 2 * calibration.match_threshold
        match = match_strength(hearing, ways, enough=clear_match)
        if match < calibration.match_threshold:
            raise _not_the_passage()
        trace = trace_reading(hearing, passage, ways)
        if model.probe:
            trace = model.probe.revised(trace, calibration.doubt_threshold)
        if not (phrases := split_phrases(trace)):
            raise _not_the_passage()

        ratings = model.rater.rate(trace, phrases, calibration)
        marker = Marker(trace, recording.samples, options, calibration.doubt_threshold)
        words = marker.words(ratings.words)
        if ratings.accuracy is None:
            accuracy = sound_accuracy(words, count_tones=options.count_tones)
        else:
            accuracy = _over_phrases(ratings.accuracy, phrases)
        omitted = sum(word.status == "omitted" for word in words)
        measures = np.average(
            [timing(phrase, calibration.brisk_pace) for phrase in phrases], 0, _sizes(phrases)
        )
        return Assessment(
            accuracy=round(accuracy * len(ratings.words) / (len(ratings.words) + omitted), 1),
            fluency=round(_over_phrases(ratings.fluency, phrases), 1),
            words=words,
            extras=marker.extras(),
            pauses=tuple(find_pauses(trace)),
            measures=dict(zip(TIMING, measures.round(4).tolist(), strict=True)),
            doubtful=match < clear_match,
        )


def _over_phrases(scores: Matrix, phrases: Sequence[Phrase]) -> float:
    return float(np.average(scores.clip(0, 100), weights=_sizes(phrases)))


def _sizes(phrases: Sequence[Phrase]) -> list[int]:
    """Phrases weigh alike, as they do when experts rate them one by one, unless they are very short."""
    return [min(len(phrase.attempts), _FULL_PHRASE_WORDS) for phrase in phrases]


def _not_the_passage() -> WrongPassageError:
    return WrongPassageError(
        "This is not the passage: the speech in the recording does not follow the text.",
        "读的不是这篇文章：录音内容与文本对不上。",
    )
