"""A reading as phrases, each with its pace and pauses. Scores are made phrase by phrase."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from intone.plugins.reading.trace import Trace
from intone.plugins.reading.utterances import Utterance
from intone.registry.reading_results import Pause

SHORTEST_PAUSE_SECONDS = 0.25

# Silence up to this long is no fault, by what ends with the word before it.
_ALLOWED_SECONDS = {"none": 0.12, "phrase": 1.2, "sentence": 3.0}
_LONGEST_PHRASE_WORDS = {"en": 16, "zh": 40}
_DRAWN_OUT_SOUNDS = 4


@dataclass(frozen=True)
class Phrase:
    attempts: Sequence[Utterance]
    sounds: int
    """How many it has, and a few more for the time that its last word is drawn out."""
    speaking: float
    """Seconds spent on the attempts."""
    breaks: Sequence[float]
    """The seconds lost before each attempt, to hesitation and to speech that is not in the passage."""
    asides: int


def find_pauses(trace: Trace) -> list[Pause]:
    spoken = [(attempt, index) for index, attempt in trace.attempts.items()]
    spoken += [(utterance, aside.before_word) for aside in trace.asides for utterance in aside.utterances]
    spoken.sort(key=lambda item: item[0].start)
    return [
        Pause(before.end, after.start, index, index > 0 and trace.passage.words[index - 1].boundary != "none")
        for (before, _), (after, index) in pairwise(spoken)
        if after.start - before.end >= SHORTEST_PAUSE_SECONDS
    ]


def split_phrases(trace: Trace) -> list[Phrase]:
    """The phrases in which at least one word can be judged."""
    if not trace.attempts:
        return []
    lost = dict(_lost_time(trace))
    phrases = []
    for indices in _phrase_words(trace):
        attempts = [trace.attempts[index] for index in indices]
        if not any(attempt.outputs for attempt in attempts):
            continue
        phrases.append(
            Phrase(
                attempts,
                sounds=_DRAWN_OUT_SOUNDS
                + sum(len(attempt.outputs) or len(attempt.heard) for attempt in attempts),
                speaking=sum(attempt.end - attempt.start for attempt in attempts),
                breaks=[lost[index][0] for index in indices],
                asides=sum(lost[index][1] for index in indices),
            )
        )
    return phrases


def _lost_time(trace: Trace) -> Iterator[tuple[int, tuple[float, int]]]:
    """For each word: the seconds lost since the word read before it, and how many asides fell there."""
    in_time = sorted(trace.attempts.items(), key=lambda item: item[1].start)
    asides = [
        (aside.utterances[0].start, aside.utterances[-1].end)
        for aside in trace.asides
        # Talk before and after the reading is no part of it, but a repeat at either end is.
        if aside.kind != "inserted" or in_time[0][1].start < aside.utterances[0].start < in_time[-1][1].start
    ]
    slots = np.searchsorted([attempt.start for _, attempt in in_time[:-1]], [start for start, _ in asides])
    counts = np.bincount(slots, minlength=len(in_time))
    talk = np.bincount(slots, [end - start for start, end in asides], minlength=len(in_time))
    for slot, (index, attempt) in enumerate(in_time):
        silence = 0.0
        if slot:
            last_index, last = in_time[slot - 1]
            passed = trace.passage.words[last_index : max(index, last_index + 1)]
            allowed = max(_ALLOWED_SECONDS[word.boundary] for word in passed)
            silence = max(attempt.start - last.end - talk[slot] - allowed, 0)
        yield index, (float(silence + talk[slot]), int(counts[slot]))


def _phrase_words(trace: Trace) -> Iterator[list[int]]:
    """The words read in each sentence, and a long sentence's in equal parts."""
    numbers = np.cumsum([0, *(word.boundary == "sentence" for word in trace.passage.words)])
    read = np.array(list(trace.attempts))
    for sentence in np.split(read, np.flatnonzero(np.diff(numbers[read])) + 1):
        parts = -(-len(sentence) // _LONGEST_PHRASE_WORDS[trace.passage.language])
        yield from (part.tolist() for part in np.array_split(sentence, parts))
