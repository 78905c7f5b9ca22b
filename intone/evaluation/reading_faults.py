"""Readings with known faults, spliced from sentences that were read without them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from intone.analysis.reading import score_reading
from intone.audio import SAMPLE_RATE, Samples
from intone.audio.speech import Span
from intone.evaluation.splicing import join_texts, wav_bytes
from intone.registry.reading_results import ReadingResult
from intone.training.reading.clips import Clip


@dataclass(frozen=True)
class Sentence:
    clip: Clip
    samples: Samples
    result: ReadingResult
    """Of the sentence alone. Its word times say where the sound may be cut."""

    @property
    def times(self) -> dict[int, Span]:
        """Of each word that was read, by its index."""
        words = enumerate(self.result.words)
        return {at: Span(word.start, word.end) for at, word in words if word.start is not None and word.end}

    def text(self, added: str = "", before: int = 0) -> str:
        words = [word.text + word.after for word in self.result.words]
        return "".join([*words[:before], added, *words[before:]]).strip()


@dataclass
class Spliced:
    parts: list[Samples] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    repeats: list[Span] = field(default_factory=list)

    def score(self, scorer: str) -> ReadingResult:
        return score_reading(wav_bytes(np.concatenate(self.parts)), join_texts(self.texts), scorer=scorer)

    def read(self, sentence: Sentence) -> None:
        self.parts.append(sentence.samples)
        self.leave(sentence, "read")

    def leave(self, sentence: Sentence, status: str) -> None:
        self.texts.append(sentence.text())
        self.statuses += [status] * len(sentence.result.words)

    def skip_words(self, sentence: Sentence, donor: Sentence, shuffler: random.Random) -> None:
        """Words are added to the text, which unlike cutting the sound does not rest on the scorer's times."""
        added = [word.text for word in donor.result.words if word.sounds][1 : 1 + shuffler.randint(1, 3)]
        count, space = len(sentence.result.words), " " * (sentence.result.language == "en")
        place = shuffler.randrange(1, count)
        self.parts.append(sentence.samples)
        self.texts.append(sentence.text("".join(word + space for word in added), place))
        self.statuses += ["read"] * place + ["omitted"] * len(added) + ["read"] * (count - place)

    def repeat_words(self, sentence: Sentence, shuffler: random.Random) -> None:
        times = sorted(sentence.times.values())
        first = shuffler.randrange(len(times) - 2)
        again = Span(times[first].start, times[first + shuffler.randint(0, 2)].end)
        now = sum(map(len, self.parts)) / SAMPLE_RATE
        self.repeats.append(Span(now + again.start, now + 2 * again.end - again.start + 0.25))
        self._insert(sentence, again.end, np.r_[_room(sentence, 0.25), again.of(sentence.samples)])

    def hesitate(self, sentence: Sentence, shuffler: random.Random) -> None:
        *inner, _ = sentence.times
        places = [index for index in inner if sentence.clip.passage.words[index].boundary == "none"]
        self._insert(sentence, sentence.times[shuffler.choice(places or inner)].end, _room(sentence, 1.2))

    def _insert(self, sentence: Sentence, time: float, sound: Samples) -> None:
        self.parts.append(
            np.insert(sentence.samples, min(round(time * SAMPLE_RATE), len(sentence.samples)), sound)
        )
        self.leave(sentence, "read")


def with_faults(
    sentences: Sequence[Sentence], others: Sequence[Sentence], shuffler: random.Random
) -> Spliced:
    """A skipped line, then skipped words and repeats in turn, and an early stop."""
    spliced = Spliced()
    for index, sentence in enumerate(sentences):
        if index == len(sentences) // 2:
            spliced.leave(others[0], "omitted")
        if index % 3 == 0:
            spliced.skip_words(sentence, shuffler.choice(others), shuffler)
        elif index % 3 == 1:
            spliced.repeat_words(sentence, shuffler)
        else:
            spliced.read(sentence)
    for sentence in others[1:4]:
        spliced.leave(sentence, "not_reached")
    return spliced


def _room(sentence: Sentence, seconds: float) -> Samples:
    """Silence as it sounds in the sentence's own recording."""
    return np.resize(sentence.samples[-SAMPLE_RATE // 8 :], round(seconds * SAMPLE_RATE))
