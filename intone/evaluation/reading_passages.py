"""Measures a scorer on passages of one to five minutes, spliced from sentences with known faults."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import numpy as np

from intone.analysis.reading import score_reading
from intone.audio import SAMPLE_RATE
from intone.errors import IntoneError, WrongPassageError
from intone.evaluation.reading import Figures
from intone.evaluation.reading_faults import Sentence, Spliced, with_faults
from intone.evaluation.splicing import MARGIN_SECONDS, spoken_part, wav_bytes
from intone.registry.reading_results import ReadingResult
from intone.training.reading.clips import Clip

_MINUTES = (1, 1, 2, 1, 3, 1, 5)


def evaluate_passages(clips: Sequence[Clip], scorer: str, *, count: int) -> Figures:
    shuffler = random.Random(0)
    passages = list(islice(_passages(clips, scorer), count))
    tally: Counter[str] = Counter()
    rate_errors, gaps = [], []
    for sentences, others in zip(passages, passages[1:] + passages[:1], strict=True):
        clean, hesitant, repeating = Spliced(), Spliced(), Spliced()
        for index, sentence in enumerate(sentences):
            clean.read(sentence)
            hesitant.read(sentence) if index % 4 else hesitant.hesitate(sentence, shuffler)
            repeating.read(sentence) if index % 4 else repeating.repeat_words(sentence, shuffler)
        result = clean.score(scorer)
        for scale in ("accuracy", "fluency", "total"):
            gaps.append(
                abs(getattr(result, scale) - np.mean([getattr(each.result, scale) for each in sentences]))
            )
        rate_errors.append(abs(result.correct_per_minute / _true_rate(sentences) - 1))
        tally["lowered"] += sum(each.score(scorer).fluency < result.fluency for each in (hesitant, repeating))
        tally["stop marked"] += result.words[-1].status == "not_reached"
        faulty = with_faults(sentences, others, shuffler)
        tally += _count_faults(faulty, faulty.score(scorer))
        try:
            Spliced(clean.parts, [sentence.text() for sentence in others]).score(scorer)
        except WrongPassageError:
            tally["refused"] += 1
    figures = {"passages": float(len(passages))}
    for fault in ("skip", "repeat", "stop"):
        figures[f"{fault}s made"] = tally[f"{fault} made"]
        figures[f"{fault} recall"] = tally[f"{fault} found"] / tally[f"{fault} made"]
        figures[f"{fault} precision"] = tally[f"{fault} found"] / max(tally[f"{fault} marked"], 1)
    return figures | {
        "mean error of correct words per minute": float(np.mean(rate_errors)),
        "worst error of correct words per minute": max(rate_errors),
        "passages with that error under 5%": float(np.mean(np.less(rate_errors, 0.05))),
        "other texts refused": tally["refused"] / len(passages),
        "fluency lowered by hesitations or repeats": tally["lowered"] / (2 * len(passages)),
        "widest gap from the sentences' mean": float(max(gaps)),
    }


def _passages(clips: Sequence[Clip], scorer: str) -> Iterator[list[Sentence]]:
    lengths = cycle(_MINUTES)
    minutes = next(lengths)
    sentences: list[Sentence] = []
    for clip in sorted(clips, key=lambda clip: clip.speaker):
        try:
            samples = spoken_part(clip.path)
            result = score_reading(wav_bytes(samples), clip.text, scorer=scorer)
        except IntoneError:
            continue
        if len((sentence := Sentence(clip, samples, result)).times) >= 3:
            sentences.append(sentence)
        if sum(len(sentence.samples) for sentence in sentences) >= minutes * 60 * SAMPLE_RATE:
            yield sentences
            sentences, minutes = [], next(lengths)


def _count_faults(spliced: Spliced, result: ReadingResult) -> Counter[str]:
    pairs = Counter(
        (true, word.status)
        for true, word in zip(spliced.statuses, result.words, strict=True)
        if word.status != "unjudged"
    )
    repeats = [extra for extra in result.extras if extra.kind == "repeated"]
    stop = spliced.statuses.index("not_reached")
    statuses = [word.status for word in result.words]
    return Counter(
        {
            "skip made": sum(count for (true, _), count in pairs.items() if true == "omitted"),
            "skip marked": statuses.count("omitted"),
            "skip found": pairs["omitted", "omitted"],
            "repeat made": len(spliced.repeats),
            "repeat marked": len(repeats),
            "repeat found": sum(
                any(extra.start < span.end and span.start < extra.end for extra in repeats)
                for span in spliced.repeats
            ),
            "stop made": 1,
            "stop marked": int("not_reached" in statuses),
            "stop found": int("not_reached" in statuses and abs(statuses.index("not_reached") - stop) <= 1),
        }
    )


def _true_rate(sentences: Sequence[Sentence]) -> float:
    """Every word counts as correct unless experts rated it 6 or less."""
    wrong = sum(word.accuracy <= 60 for sentence in sentences for word in sentence.clip.words)
    words = sum(len(sentence.result.words) for sentence in sentences)
    seconds = sum(len(sentence.samples) for sentence in sentences) / SAMPLE_RATE - 2 * MARGIN_SECONDS
    return 60 * (words - wrong) / seconds
