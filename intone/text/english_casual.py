"""What fluent English speakers do to a dictionary's sounds. None of it is a misreading."""

from collections.abc import Iterator, Sequence

from intone.text.passage import Word
from intone.text.tokens import plain

_HIDE_T_AND_D = frozenset(("T", "D", "N", "TH", "DH", "CH", "JH"))


def casual_sounds(words: Sequence[Word], index: int, way: int) -> Iterator[tuple[int, str]]:
    """Places in one way to say a word, each with another sound that may be said there; "" is none."""
    word = words[index]
    phones, contraction = word.pronunciations[way].phones, "'" in plain(word.text)
    syllables = sum(map(_is_vowel, phones))
    for place, around in enumerate(zip(("", *phones), phones, (*phones[1:], ""), strict=False)):
        others = _others(*around, syllables=syllables, contraction=contraction)
        yield from ((place, other) for other in others if other != phones[place])
    following = words[index + 1].pronunciations if word.boundary == "none" else ()
    if phones[-1] in ("T", "D") and following and following[0].phones[0] in _HIDE_T_AND_D:
        yield len(phones) - 1, ""  # walked to


def _others(before: str, phone: str, after: str, *, syllables: int, contraction: bool) -> Iterator[str]:
    if phone in ("AH", "IH") and syllables > 1:
        yield from ("AH", "IH")  # eleven
    if phone == "AH" and syllables > 1 and _is_consonant(before) and after in ("L", "M", "N"):
        yield ""  # button
    if phone in ("AY", "IY", "IH", "UW") and syllables == 1 and contraction:
        yield from ("AH", "AA" if phone == "AY" else "IH")  # I've, we'll
    if phone in ("T", "D") and (_is_vowel(before) or before == "R") and _is_vowel(after):
        yield from ("D", "R")  # water, whose tap is no sound of the recogniser's
    if phone in ("T", "D") and _is_consonant(before) and _is_consonant(after) and after not in ("R", "W"):
        yield ""  # exactly
    if phone == "N" and _is_vowel(before) and after == "T":
        yield ""  # don't, where the vowel is nasal instead


def _is_vowel(phone: str) -> bool:
    return phone.startswith(tuple("AEIOU"))


def _is_consonant(phone: str) -> bool:
    return bool(phone) and not _is_vowel(phone)
