"""The readings of each character in a run of Chinese, the likeliest first."""

import re
from collections.abc import Iterable
from functools import cache

import rjieba
from opencc import OpenCC
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT
from pypinyin_dict.phrase_pinyin_data.cc_cedict import phrases_dict as cedict_words
from pypinyin_dict.pinyin_data.khanyupinlu import pinyin_dict as readings_by_frequency
from pypinyin_dict.pinyin_data.ktghz2013 import pinyin_dict as standard_readings

from intone.text import mandarin_tables as tables
from intone.text.phones import NEUTRAL, split_syllable
from intone.text.pins import Syllable

_LONGEST_WORD = 8
_CONTEXT = 10
_to_simplified = OpenCC("t2s").convert
_split = cache(split_syllable)


def syllables(spellings: Iterable[str]) -> list[Syllable]:
    found = []
    for spelling in spellings:
        try:
            found.append(_split(spelling))
        except ValueError:  # The dictionaries hold a few dialect syllables that Mandarin lacks.
            continue
    return list(dict.fromkeys(found))


def simplify(text: str) -> str:
    """One simplified character for each one given."""
    simple = _to_simplified(text)
    if simple == text or len(simple) != len(text):
        return text
    # Traditional 著 is also 着. OpenCC's Taiwan tables know that, but spoil 显著 and 什么.
    simple = re.sub("(?<![显土名原编巨专论卓昭执合所])著(?![名作称述者有书])|(?<=执)著", "着", simple)
    return simple.replace("甚么", "什么")


def every_reading(character: str) -> list[Syllable]:
    """Archaic ones included."""
    return syllables(PINYIN_DICT.get(ord(character), "").split(","))


@cache
def spoken_syllables() -> frozenset[tuple[str, ...]]:
    """Pinyin can spell more, such as "fe", than any character uses."""
    spellings = set(",".join(PINYIN_DICT.values()).split(","))
    return frozenset(phones for phones, _ in syllables(spellings))


@cache
def _alone(character: str) -> list[Syllable]:
    """The readings of today's standard language, for a character outside any dictionary word."""
    code = ord(character)
    standard = syllables(standard_readings.get(code, "").split(",")) or every_reading(character)[:2]
    common = [*every_reading(character)[:1], *syllables(readings_by_frequency.get(code, "").split(","))]
    bound = syllables(tables.BOUND.get(character, ()))
    extra = syllables(tables.ALSO_ALONE.get(character, ()))
    readings = [reading for reading in [*common, *standard] if reading in standard and reading not in bound]
    if character in "地得":
        return list(dict.fromkeys(extra + readings))
    return list(dict.fromkeys(readings + extra))


def _in_word(word: str) -> list[list[Syllable]]:
    """Each character's readings by both dictionaries, or nothing if neither has the word."""
    entries = [
        entry for words in (PHRASES_DICT, cedict_words) if len(entry := words.get(word, ())) == len(word)
    ]
    return [syllables(said for entry in column for said in entry) for column in zip(*entries, strict=True)]


def _words(clause: str) -> Iterable[str]:
    """The clause cut into dictionary words and lone characters."""
    for segment in rjieba.cut(clause, False):
        while segment:
            sizes = range(min(len(segment), _LONGEST_WORD), 1, -1)
            size = next((size for size in sizes if _in_word(segment[:size])), 1)
            yield segment[:size]
            segment = segment[size:]


def _by_context(text: str, at: int) -> list[Syllable]:
    before, after = "\n" + text[max(0, at - _CONTEXT) : at], text[at + 1 : at + _CONTEXT] + "\n"
    return syllables(
        said
        for preceding, character, following, said in tables.CONTEXTS
        if character == text[at] and preceding.search(before) and following.match(after)
    )


def _by_neighbours(text: str, at: int, first: bool, last: bool) -> list[Syllable]:
    """Readings that a character at a word's edge would have if the text were cut the other way."""
    readings = []
    if first and at:
        readings += _in_word(text[at - 1 : at + 1])[1:]
    if last and at + 1 < len(text):
        readings += _in_word(text[at : at + 2])[:1]
    return [reading for column in readings for reading in column]


def clause_readings(text: str, start: int, end: int, *, verse: bool) -> list[list[Syllable]]:
    """The readings of each character of `text[start:end]`, a run of simplified characters.

    A dictionary word fixes its characters' readings, except in verse, where each is a word of its own.
    """
    readings: list[list[Syllable]] = []
    for word in _words(text[start:end]):
        listed = _in_word(word) if len(word) > 1 else []
        fixed = listed and (len(word) > 3 or not (verse or tables.AMBIGUOUS.fullmatch(word)))
        taiwan = [said.split(",") for said in tables.TAIWAN_WORDS.get(word, ())]
        for index, character in enumerate(word):
            at = start + len(readings)
            first, last = index == 0, index == len(word) - 1
            found = listed[index] if listed else []
            if not fixed:
                found = _by_context(text, at) + found + _alone(character)
            if not tables.BEYOND_DOUBT.fullmatch(word):
                found = found + _by_neighbours(text, at, first, last)
                found += syllables(tables.PARTICLES.get(character, ()) if first or last else ())
            also = [*tables.ALSO.get(character, ()), *tables.TAIWAN.get(character, ())]
            readings.append(
                _with_full_tones(character, found + syllables(also + [said[index] for said in taiwan]))
            )
    return readings


def _with_full_tones(character: str, readings: list[Syllable]) -> list[Syllable]:
    """A syllable that a word makes neutral keeps its full tone in careful reading and in Taiwan."""
    light = {phones for phones, tone in readings if tone == NEUTRAL}
    full = {phones for phones, tone in readings if tone != NEUTRAL}
    return list(dict.fromkeys(readings + [said for said in _alone(character) if said[0] in light - full]))
