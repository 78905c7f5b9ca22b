"""A passage as words and the sounds accepted for each."""

from dataclasses import dataclass
from typing import Literal

from intone.messages import Language

Boundary = Literal["none", "phrase", "sentence"]

MAX_PRONUNCIATIONS = 12


@dataclass(frozen=True)
class Pronunciation:
    """One right way to say a word."""

    phones: tuple[str, ...]
    """From the language's phone set. Empty for a character that may merge into the one before (儿)."""
    tones: tuple[frozenset[int], ...] = ()
    """Mandarin only: the tones accepted (1 to 4, and 5 for neutral) for each final in `phones`."""
    guessed: bool = False
    """No dictionary has the word, so these sounds may be wrong."""


@dataclass(frozen=True)
class Word:
    """A word as written: one character in Mandarin, where a number or a Latin word is also one."""

    text: str
    pronunciations: tuple[Pronunciation, ...]
    """The likeliest first; two may differ in their tones alone. Empty when the word cannot be judged."""
    pinyin: str = ""
    """The likeliest reading with tone marks, to print above a Mandarin word."""
    after: str = ""
    """The punctuation, spaces and line breaks written before the next word."""
    boundary: Boundary = "none"
    """What ends with this word. A reader may pause at a phrase's or a sentence's end."""

    @property
    def guessed(self) -> bool:
        return any(way.guessed for way in self.pronunciations)


@dataclass(frozen=True)
class Passage:
    text: str
    """As the user gave it, pinned readings included."""
    language: Language
    words: tuple[Word, ...]
    before: str = ""
    """The punctuation written before the first word."""
