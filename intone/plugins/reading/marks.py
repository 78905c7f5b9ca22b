"""Turns a traced reading and its word scores into the marks that a teacher sees."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from intone.audio import Samples
from intone.audio.pitch import pitch_track
from intone.audio.speech import Span
from intone.plugins.reading.networks import BLANK
from intone.plugins.reading.trace import Trace
from intone.plugins.reading.utterances import Utterance
from intone.registry.reading_results import Extra, ReadingOptions, SoundMark, ToneMark, WordMark
from intone.text.passage import Word
from intone.text.phones import MANDARIN_INITIALS, spell
from intone.text.similarity import similarity

_TOLERATED_EXCESS = {"lenient": 2.5, "normal": 0.0, "strict": -2.0}

# The log odds against the accepted tones past which a tone is wrong.
_TONE_THRESHOLD = 2.5

_STOP = re.compile("[.,;!?。，；！？]")
_LONGEST_TITLE = 12


class WordRating(NamedTuple):
    score: float
    excess: float
    """How far the evidence of an error passes the usual threshold, in log odds."""

    @classmethod
    def from_excess(cls, excess: float) -> Self:
        """Scored from 100 down to 0 as an error grows likelier, passing 50 at the threshold."""
        return cls(float(100 / (1 + np.exp(excess / 2))), float(excess))


@dataclass(frozen=True)
class Marker:
    trace: Trace
    samples: Samples
    options: ReadingOptions
    doubt_threshold: float

    def words(self, ratings: Mapping[int, WordRating]) -> tuple[WordMark, ...]:
        """Mark every word of the passage, given a rating for each one attempted."""
        marks: list[WordMark] = []
        last_read, title = max(self.trace.attempts), self._unread_title()
        for index, word in enumerate(self.trace.passage.words):
            mark = WordMark(text=word.text, status="not_reached", pinyin=word.pinyin, after=word.after)
            may_merge = not all(way.phones for way in word.pronunciations)
            if attempt := self.trace.attempts.get(index):
                mark = self._attempted(mark, word, attempt, ratings.get(index))
            elif may_merge and index - 1 in self.trace.attempts:
                mark = replace(mark, status="correct", score=100.0, start=marks[-1].start, end=marks[-1].end)
            elif index < last_read:
                mark = (
                    replace(mark, status="omitted", score=0.0)
                    if word.pronunciations and index >= title
                    else replace(mark, status="unjudged")
                )
            marks.append(mark)
        return tuple(marks)

    def extras(self) -> tuple[Extra, ...]:
        return tuple(
            Extra(
                kind,
                run[0].start,
                run[-1].end,
                word,
                self._spell(*(sound for part in run for sound in part.heard)),
            )
            for kind, run, word in self.trace.asides
        )

    def _unread_title(self) -> int:
        """How many words the title has, if the reader began after it. That is no error."""
        words = self.trace.passage.words
        size = next((index + 1 for index, word in enumerate(words) if "\n" in word.after), 0)
        stops = [_STOP.search(word.after) for word in words]
        is_title = size <= _LONGEST_TITLE and not any(stops[:size]) and any(stops[size:])
        return size if is_title and min(self.trace.attempts) >= size else 0

    def _attempted(
        self, mark: WordMark, word: Word, attempt: Utterance, rating: WordRating | None
    ) -> WordMark:
        mark = replace(
            mark, status="unjudged", start=attempt.start, end=attempt.end, heard=self._spell(*attempt.heard)
        )
        # Where the expected sounds were only a guess, a mismatch may be the guess's fault.
        if rating is None or (word.guessed and self._wrong(rating)):
            return mark
        tones = list(self._tones(word, attempt))
        counted = [rating, *(tone_rating for _, tone_rating in tones if self.options.count_tones)]
        return replace(
            mark,
            status="mispronounced" if any(map(self._wrong, counted)) else "correct",
            score=round(min(each.score for each in counted), 2),
            sounds=tuple(self._sounds(attempt, wrong=self._wrong(rating))),
            tones=tuple(tone for tone, _ in tones),
        )

    def _wrong(self, rating: WordRating) -> bool:
        return rating.excess > _TOLERATED_EXCESS[self.options.strictness]

    def _sounds(self, attempt: Utterance, *, wrong: bool) -> Iterator[SoundMark]:
        """In a wrong word, only the worst sound and any others past the threshold are marked."""
        phones, doubts = self.trace.hearing.phones, attempt.doubts
        for output, posterior, doubt in zip(attempt.outputs, attempt.posteriors, doubts, strict=True):
            heard = output
            if wrong and doubt >= min(doubts.max(), attempt.blur * self.doubt_threshold):
                heard = int(np.where(np.arange(len(posterior)) == output, -1, posterior).argmax())
            if heard == BLANK:
                yield SoundMark(self._spell(phones[output]), "", 0.0)
            else:
                likeness = similarity(phones[output], phones[heard], self.trace.passage.language)
                yield SoundMark(
                    self._spell(phones[output]), self._spell(phones[heard]), round(100 * likeness, 1)
                )

    def _tones(self, word: Word, attempt: Utterance) -> Iterator[tuple[ToneMark, WordRating]]:
        phones = word.pronunciations[attempt.way].phones
        ways = [way.tones for way in word.pronunciations if way.phones == phones]
        finals = [
            peak for phone, peak in zip(phones, attempt.peaks, strict=True) if phone not in MANDARIN_INITIALS
        ]
        for syllable, (peak, *accepted) in enumerate(zip(finals, *ways, strict=False)):
            expected = sorted(frozenset().union(*accepted))
            chances = self.trace.hearing.tones[slice(*peak)].mean(0)
            right = float(np.clip(chances[np.subtract(expected, 1)].sum(), 1e-6, 1 - 1e-6))
            rating = WordRating.from_excess(np.log((1 - right) / right) - _TONE_THRESHOLD)
            correct = not self._wrong(rating)
            heard = (
                max(expected, key=lambda tone: chances[tone - 1]) if correct else int(chances.argmax()) + 1
            )
            pitch = np.array_split(self._pitches[attempt], len(finals))[syllable] - self._usual_pitch
            yield ToneMark(tuple(expected), heard, correct, tuple(pitch.round(1).tolist())), rating

    @cached_property
    def _pitches(self) -> dict[Utterance, np.ndarray]:
        attempts = self.trace.attempts.values()
        return {each: pitch_track(Span(each.start, each.end).of(self.samples)) for each in attempts}

    @cached_property
    def _usual_pitch(self) -> float:
        pitches = np.concatenate(list(self._pitches.values()))
        return float(np.median(pitches)) if len(pitches) else 0.0

    def _spell(self, *phones: str) -> str:
        return spell(phones, self.trace.passage.language)


def sound_accuracy(words: Sequence[WordMark], *, count_tones: bool) -> float:
    """The mean similarity to the expected sounds of those marked as heard."""
    scores = [sound.score for word in words for sound in word.sounds]
    if count_tones:
        scores += [100 * tone.correct for word in words for tone in word.tones]
    return float(np.mean(scores))
