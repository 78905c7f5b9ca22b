"""Mandarin words: readings from the lexicon, then the tones that connected speech allows."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from intone.text import mandarin_tables as tables
from intone.text.mandarin_lexicon import clause_readings, simplify, syllables
from intone.text.mandarin_numbers import NUMBER, OPERATORS, UNITS, say_number
from intone.text.passage import MAX_PRONUNCIATIONS, Pronunciation, Word
from intone.text.phones import NEUTRAL, spell_syllable
from intone.text.pins import Syllable
from intone.text.tokens import HAN, LATIN, OTHER_LETTER, Token, plain

_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
TOKEN = re.compile(
    rf"(?P<character>[{HAN}])"
    rf"|(?P<unit>(?:(?<=\d)|(?<=\d ))(?:{_UNIT})(?![{LATIN}\d]))"
    rf"|(?P<operator>(?:(?<=\d)|(?<=\d ))[+×÷=](?= ?\d))"
    rf"|(?P<number>(?>{NUMBER})(?=(?:{_UNIT})(?![{LATIN}\d])|[^{LATIN}]|$))"
    rf"|(?P<foreign>[{LATIN}\d]+(?:['.\-@/_][{LATIN}\d]+)*|(?:{OTHER_LETTER})+)",
)

_Reading = list[tuple[str, Syllable]]
"""One way to say a token: its characters, each with a syllable."""

# In numbers and units, where a dictionary's first reading would be wrong.
_IN_NUMBERS = {"分": "fen1", "之": "zhi1", "幺": "yao1", "乘": "cheng2", "一": "yi1"}
_CONTEXT = 12


def read(tokens: list[Token], pins: dict[int, list[Syllable]]) -> list[Word]:
    # A line wrapped in mid-word, or a space round a number, must not part neighbours.
    pieces = [
        token.plain + (plain(token.after).strip() or "，" * (token.boundary != "none")) for token in tokens
    ]
    text = simplify("".join(pieces))
    places = [0]
    for piece in pieces:
        places.append(places[-1] + len(piece))
    characters = _character_readings(text)

    readings: list[list[_Reading]] = []
    for token, at in zip(tokens, places, strict=False):
        if token.kind == "character":
            readings.append([[(text[at], said)] for said in pins.get(token.start) or characters[at]])
        else:
            readings.append([_sounded(said) for said in dict.fromkeys(_written_out(token, text, at))])

    words = []
    for index, (token, at) in enumerate(zip(tokens, places, strict=False)):
        joined = token.boundary == "none"
        following = [reading[0] for reading in readings[index + 1]] if joined else []
        pinned = token.start in pins
        merges = joined and _merges(text, places[index + 1])
        said = [_pronounce(reading, text, at, following, pinned=pinned) for reading in readings[index]]
        said = _with_neutral_folded(said)
        if merges:
            said += [_before_er(pronunciation) for pronunciation in said]
        if _merges(text, at) and (not pinned or pins[token.start][0][1] == NEUTRAL):
            said = [Pronunciation(("er",), (frozenset({2, NEUTRAL}),)), Pronunciation(())]
        pinyin = " ".join(spell_syllable(*syllable) for _, syllable in next(iter(readings[index]), []))
        accepted = tuple(dict.fromkeys(said))[:MAX_PRONUNCIATIONS]
        words.append(Word(token.text, accepted, pinyin, token.after, token.boundary))
    return words


def _character_readings(text: str) -> dict[int, list[Syllable]]:
    clauses = list(re.finditer(f"[{HAN}]+", text))
    readings: dict[int, list[Syllable]] = {}
    for length, group in groupby(clauses, key=lambda clause: len(clause[0])):
        lines = list(group)
        verse = length in (5, 7) and len(lines) > 1
        for line in lines:
            readings |= dict(enumerate(clause_readings(text, *line.span(), verse=verse), line.start()))
    return readings


def _written_out(token: Token, text: str, at: int) -> list[str]:
    if token.kind != "number":
        return {"unit": UNITS, "operator": OPERATORS}.get(token.kind, {}).get(token.plain, [])
    written = unicodedata.normalize("NFKC", token.plain).replace("⁄", "/")
    written = re.sub(r"\d", lambda digit: str(int(digit[0])), written)
    end = at + len(token.plain)
    return say_number(written, text[max(0, at - _CONTEXT) : at], text[end : end + _CONTEXT])


def _sounded(characters: str) -> _Reading:
    found = clause_readings(characters, 0, len(characters), verse=False)
    return [
        (character, (syllables([_IN_NUMBERS[character]]) if character in _IN_NUMBERS else said)[0])
        for character, said in zip(characters, found, strict=True)
    ]


def _merges(text: str, at: int) -> bool:
    """Whether this is an 儿 that may melt into the syllable before it."""
    if text[at] != "儿" or not at or not re.match(f"[{HAN}]", text[at - 1]):
        return False
    if re.match("[这那哪点会玩]", text[at - 1]) and text[at + 1 : at + 2] not in ("子", "童"):
        return True
    return not tables.FULL_ER.search(text[at - 1 : at + 2])


def _before_er(said: Pronunciation) -> Pronunciation:
    *head, final = said.phones
    return Pronunciation((*head, tables.ERHUA_FINALS.get(final, final)), said.tones)


def _pronounce(reading: _Reading, text: str, at: int, following: _Reading, *, pinned: bool) -> Pronunciation:
    """`following` holds each syllable that may come next, with no pause between."""
    nexts = [[pair] for pair in reading[1:]] + [following]
    tones = []
    for (character, (_, tone)), coming in zip(reading, nexts, strict=True):
        accepted = {tone}
        coming_tones = {said[1] for _, said in coming}
        if tone == 3 and (3 in coming_tones or text[at + 1 : at + 2] == "儿"):
            accepted.add(2)
        if not pinned:
            accepted |= _yi_and_bu(character, tone, coming_tones)
            accepted |= set(_lightened(text, at)) if character == text[at] else set()
        tones.append(frozenset(accepted))
    return Pronunciation(tuple(phone for _, (phones, _) in reading for phone in phones), tuple(tones))


def _yi_and_bu(character: str, tone: int, coming: set[int]) -> set[int]:
    """Both rise before a falling tone, and 一 falls before the others. Their own tones are never wrong."""
    if character not in "一不":
        return set()
    changed = {2 if next_tone in (4, NEUTRAL) else 4 for next_tone in coming}
    return changed | {1 if character == "一" else 4}


def _lightened(text: str, at: int) -> Iterator[int]:
    """Tones that a syllable may take when it leans on the one before."""
    before, character, after = text[max(0, at - 1) : at], text[at], text[at + 1 : at + 2]
    if not before.isalnum():
        return
    if character in tables.LIGHT or character in (before, "不") or (character == "一" and before == after):
        yield NEUTRAL
    if character == before and after in ("儿", "的", "地"):
        yield 1  # 慢慢儿, 好好的


def _with_neutral_folded(said: list[Pronunciation]) -> list[Pronunciation]:
    """A neutral and a full tone of one syllable are one reading, and so are two that overlap."""
    folded = said[:1]
    for other in said[1:]:
        first = folded[0]
        if other.phones == first.phones and len(first.tones) == 1:
            mine, theirs = first.tones[0], other.tones[0]
            if {NEUTRAL} in (mine, theirs) or theirs <= mine:
                folded[0] = Pronunciation(first.phones, (mine | theirs,))
                continue
        folded.append(other)
    return folded
