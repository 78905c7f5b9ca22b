"""What a recogniser should hear in a clip."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import torch
from torch import Tensor

from intone.plugins.reading.networks import TONES
from intone.text.passage import Word
from intone.text.phones import MANDARIN_INITIALS, PHONES, split_syllable
from intone.training.reading.clips import Clip, RatedWord

_ANY_TONE = frozenset(range(1, TONES + 1))


class Label(NamedTuple):
    """One sound: any of these phones, in any of these tones."""

    phones: frozenset[str]
    tones: frozenset[int] = _ANY_TONE


def clip_labels(clip: Clip) -> list[Label]:
    """Empty if the sounds of some word are unknown."""
    if clip.said:
        try:
            return [label for syllable in clip.said for label in _syllable_labels(syllable)]
        except ValueError:  # Not a syllable of standard Mandarin.
            return []
    words = clip.passage.words
    if not all(word.pronunciations and not word.pronunciations[0].guessed for word in words):
        return []
    ratings = clip.words if len(clip.words) == len(words) else [None] * len(words)
    return [
        label for word, rating in zip(words, ratings, strict=True) for label in _word_labels(word, rating)
    ]


def label_masks(labels: Sequence[Label], phones: Sequence[str]) -> tuple[Tensor, Tensor]:
    """The phone and tone masks of a training example."""
    return (
        torch.tensor([[False, *(phone in label.phones for phone in phones)] for label in labels]),
        torch.tensor([[tone in label.tones for tone in sorted(_ANY_TONE)] for label in labels]),
    )


def _syllable_labels(syllable: str) -> Iterator[Label]:
    phones, tone = split_syllable(syllable)
    for phone in phones:
        yield Label(frozenset([phone]), _ANY_TONE if phone in MANDARIN_INITIALS else frozenset([tone]))


def _word_labels(word: Word, rating: RatedWord | None) -> Iterator[Label]:
    first = word.pronunciations[0]
    alike = [way for way in word.pronunciations if len(way.phones) == len(first.phones)]
    tones = iter(first.tones)
    wrong = _wrong_places(first.phones, rating) if rating else set()
    for place, phone in enumerate(first.phones):
        # A Mandarin character's other readings are other words, where English variants are all this one.
        right = frozenset([phone] if first.tones else (way.phones[place] for way in alike))
        if place in wrong:
            # Taught the expected sound here, the recogniser would learn to hear what was meant.
            yield Label(frozenset(PHONES["en"]) - right)
        else:
            yield Label(right, _ANY_TONE if phone in MANDARIN_INITIALS else next(tones, _ANY_TONE))


def _wrong_places(phones: tuple[str, ...], rating: RatedWord) -> set[int]:
    blocks = SequenceMatcher(None, phones, rating.phones).get_matching_blocks()
    return {
        ours + step
        for ours, theirs, size in blocks
        for step in range(size)
        if rating.phone_scores[theirs + step] < 0.5
    }
