"""The figures that follow from a reading's marks, whichever scorer or person made them."""

from collections import Counter
from dataclasses import replace

from intone.registry.reading_results import ReadingResult, WordMark, WordStatus

_ATTEMPTED = {"correct", "mispronounced", "omitted"}
_OVERRULED_SCORES: dict[WordStatus, float] = {"correct": 100, "mispronounced": 30, "omitted": 0}


def total_score(accuracy: float, fluency: float, fluency_weight: float) -> float:
    """The paper's R = A (1 - λA) + F λA: fluency counts for more as the reading is more accurate."""
    share = fluency_weight * accuracy / 100
    return accuracy * (1 - share) + fluency * share


def with_totals(result: ReadingResult) -> ReadingResult:
    """Work out the total, the correct words per minute and the completeness."""
    counts = Counter(word.status for word in result.words)
    # A word that cannot be judged took time to say, so leaving it out would count against the reader.
    correct = counts["correct"] + sum(
        word.status == "unjudged" and word.start is not None for word in result.words
    )
    times = [time for word in result.words for time in (word.start, word.end) if time is not None] or [0]
    first, last = min(times), max(times)
    seconds = last - first
    if result.options.rule == "putonghua":
        correct -= sum(extra.kind == "inserted" and first < extra.start < last for extra in result.extras)
    unread = counts["omitted"] + counts["not_reached"]
    return replace(
        result,
        total=round(total_score(result.accuracy, result.fluency, result.options.fluency_weight), 1),
        correct_per_minute=round(60 * max(correct, 0) / seconds, 1) if seconds else 0.0,
        completeness=round(100 * (1 - unread / len(result.words)), 1),
    )


def overrule(machine: ReadingResult, statuses: dict[int, WordStatus]) -> ReadingResult:
    """The scorer's result with a person's statuses for some words, by index, and the totals that follow.

    Accuracy moves toward 100 or 0 by the same share as the mean word score does.
    """
    words = tuple(_overruled(word, statuses.get(index)) for index, word in enumerate(machine.words))
    before, after = _mean_score(machine.words), _mean_score(words)
    accuracy = machine.accuracy
    if after > before:
        accuracy += (100 - accuracy) * (after - before) / (100 - before)
    elif after < before:
        accuracy *= after / before
    return with_totals(replace(machine, words=words, accuracy=round(accuracy, 1)))


def _overruled(word: WordMark, status: WordStatus | None) -> WordMark:
    if status is None or status == word.status:
        return word
    score = _OVERRULED_SCORES.get(status)
    if status == "mispronounced" and word.status == "correct" and word.score is not None:
        score = min(word.score, _OVERRULED_SCORES[status])
    return replace(word, status=status, score=score, machine_status=word.status)


def _mean_score(words: tuple[WordMark, ...]) -> float:
    scores = [word.score or 0 for word in words if word.status in _ATTEMPTED]
    return sum(scores) / len(scores) if scores else 0.0
