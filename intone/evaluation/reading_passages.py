"""Measures a scorer on passages of one to five minutes, spliced from sentences with known faults."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from intone.analysis.reading import score_reading
from intone.audio import SAMPLE_RATE, Samples
from intone.audio.speech import Span
from intone.errors import IntoneError, WrongPassageError
from intone.evaluation.reading import Figures
from intone.evaluation.splicing import MARGIN_SECONDS, join_texts, spoken_part, wav_bytes
from intone.registry.reading_results import ReadingResult
from intone.training.reading.clips import Clip

_MINUTES = (1, 1, 2, 1, 3, 1, 5)


@dataclass(frozen=True)
class _Sentence:
    clip: Clip
    samples: Samples
    result: ReadingResult
    """Of the sentence alone. Its word times say where the sound may be cut."""

    def word_time(self, index: int) -> Span:
        word = self.result.words[index]
        return Span(word.start or 0, word.end or 0)

    def text(self, added: str = "", before: int = 0) -> str:
        words = [word.text + word.after for word in self.result.words]
        return "".join([*words[:before], added, *words[before:]]).strip()


@dataclass
class _Spliced:
    parts: list[Samples] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    repeats: list[Span] = field(default_factory=list)

    def score(self, scorer: str) -> ReadingResult:
        return score_reading(wav_bytes(np.concatenate(self.parts)), join_texts(self.texts), scorer=scorer)

    def read(self, sentence: _Sentence) -> None:
        self.parts.append(sentence.samples)
        self.leave(sentence, "read")

    def leave(self, sentence: _Sentence, status: str) -> None:
        self.texts.append(sentence.text())
        self.statuses += [status] * len(sentence.result.words)

    def skip_words(self, sentence: _Sentence, donor: _Sentence, shuffler: random.Random) -> None:
        """Words are added to the text, which unlike cutting the sound does not rest on the scorer's times."""
        added = [word.text for word in donor.result.words if word.sounds][1 : 1 + shuffler.randint(1, 3)]
        count, space = len(sentence.result.words), " " * (sentence.result.language == "en")
        place = shuffler.randrange(1, count)
        self.parts.append(sentence.samples)
        self.texts.append(sentence.text("".join(word + space for word in added), place))
        self.statuses += ["read"] * place + ["omitted"] * len(added) + ["read"] * (count - place)

    def repeat_words(self, sentence: _Sentence, shuffler: random.Random) -> None:
        first = shuffler.randrange(len(sentence.result.words) - 2)
        again = Span(sentence.word_time(first).start, sentence.word_time(first + shuffler.randint(0, 2)).end)
        now = sum(map(len, self.parts)) / SAMPLE_RATE
        self.repeats.append(Span(now + again.start, now + 2 * again.end - again.start + 0.25))
        self._insert(sentence, again.end, np.r_[_room(sentence, 0.25), again.of(sentence.samples)])

    def hesitate(self, sentence: _Sentence, shuffler: random.Random) -> None:
        places = [index for index, word in enumerate(sentence.clip.passage.words) if word.boundary == "none"]
        self._insert(sentence, sentence.word_time(shuffler.choice(places or [0])).end, _room(sentence, 1.2))

    def _insert(self, sentence: _Sentence, time: float, sound: Samples) -> None:
        self.parts.append(
            np.insert(sentence.samples, min(round(time * SAMPLE_RATE), len(sentence.samples)), sound)
        )
        self.leave(sentence, "read")


def evaluate_passages(clips: Sequence[Clip], scorer: str, *, count: int) -> Figures:
    shuffler = random.Random(0)
    passages = list(islice(_passages(clips, scorer), count))
    tally: Counter[str] = Counter()
    rate_errors, gaps = [], []
    for sentences, others in zip(passages, passages[1:] + passages[:1], strict=True):
        clean, hesitant, repeating = _Spliced(), _Spliced(), _Spliced()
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
        faulty = _with_faults(sentences, others, shuffler)
        tally += _count_faults(faulty, faulty.score(scorer))
        try:
            _Spliced(clean.parts, [sentence.text() for sentence in others]).score(scorer)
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
        "other texts refused": tally["refused"] / len(passages),
        "fluency lowered by hesitations or repeats": tally["lowered"] / (2 * len(passages)),
        "widest gap from the sentences' mean": float(max(gaps)),
    }


def _passages(clips: Sequence[Clip], scorer: str) -> Iterator[list[_Sentence]]:
    lengths = cycle(_MINUTES)
    minutes = next(lengths)
    sentences: list[_Sentence] = []
    for clip in sorted(clips, key=lambda clip: clip.speaker):
        try:
            samples = spoken_part(clip.path)
            result = score_reading(wav_bytes(samples), clip.text, scorer=scorer)
        except IntoneError:
            continue
        if len(result.words) >= 3:
            sentences.append(_Sentence(clip, samples, result))
        if sum(len(sentence.samples) for sentence in sentences) >= minutes * 60 * SAMPLE_RATE:
            yield sentences
            sentences, minutes = [], next(lengths)


def _with_faults(
    sentences: Sequence[_Sentence], others: Sequence[_Sentence], shuffler: random.Random
) -> _Spliced:
    """A skipped line, then skipped words and repeats in turn, and an early stop."""
    spliced = _Spliced()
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


def _count_faults(spliced: _Spliced, result: ReadingResult) -> Counter[str]:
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


def _true_rate(sentences: Sequence[_Sentence]) -> float:
    """Every word counts as correct unless experts rated it 6 or less."""
    wrong = sum(word.accuracy <= 60 for sentence in sentences for word in sentence.clip.words)
    words = sum(len(sentence.result.words) for sentence in sentences)
    seconds = sum(len(sentence.samples) for sentence in sentences) / SAMPLE_RATE - 2 * MARGIN_SECONDS
    return 60 * (words - wrong) / seconds


def _room(sentence: _Sentence, seconds: float) -> Samples:
    """Silence as it sounds in the sentence's own recording."""
    return np.resize(sentence.samples[-SAMPLE_RATE // 8 :], round(seconds * SAMPLE_RATE))
