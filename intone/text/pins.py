"""Readings that the user fixes in the text: 行(háng), 行(hang2), 银行(yín háng)."""

import re
import unicodedata
from contextlib import suppress

from intone.errors import PassageError
from intone.text.phones import NEUTRAL, split_syllable
from intone.text.tokens import HAN, LATIN, plain

Syllable = tuple[tuple[str, ...], int]
"""Phones and a tone."""

_BRACKET = re.compile(rf"(?<=[{HAN}]) ?[(\[] *([{LATIN}ɑɡ][{LATIN}ɑɡ\u0300-\u030c0-9:' ]{{0,60}})[)\]]")
_TONED = re.compile(r"(?:[a-z:\u0308]+\d[ ']*)+|.*[\u0304\u0301\u030c\u0300].*")
_NOT_PINYIN = re.compile(r"mp[34]|[kcdm]?m[23]|[a-z]{1,2}\d\d+|[b-df-np-z]\d|co2")
_LONGEST_SYLLABLE = len("zhuangr4")


def take_pins(text: str) -> tuple[str, dict[int, list[Syllable]]]:
    """The text without its pins, and the pinned readings by position in that text."""
    kept: list[str] = []
    pins: dict[int, list[Syllable]] = {}
    done = removed = 0
    for match in _BRACKET.finditer(plain(text)):
        characters = re.split(f"[^{HAN}]", text[max(done, match.start() - 20) : match.start()])[-1]
        readings = _pinned(characters, match[1].strip())
        if readings:
            pins |= dict(enumerate(readings, match.start() - removed - len(readings)))
            kept.append(text[done : match.start()])
            done, removed = match.end(), removed + len(match[0])
    return "".join(kept) + text[done:], pins


def _pinned(characters: str, note: str) -> list[list[Syllable]]:
    """The readings that a bracket gives the last of the characters, or none if it is an ordinary one."""
    from intone.text.english_lexicon import listed
    from intone.text.mandarin_lexicon import every_reading

    note = note.replace("ɑ", "a").replace("ɡ", "g")
    syllables = _split(note.lower(), len(characters))
    if syllables and re.search(r"r\d?$", note) and characters[-1] in "儿兒" and syllables[-1][0] != ("er",):
        syllables.append((("er",), NEUTRAL))
    letters = unicodedata.normalize("NFD", note[0].lower() + note[1:] if len(note) > 2 else note)
    if not _TONED.fullmatch(letters) or _NOT_PINYIN.fullmatch(letters):
        # With no tone it could be an English word, so it counts only if the characters do sound so.
        readings = [
            [reading for reading in every_reading(character) if reading[0] == phones]
            for character, (phones, _) in zip(characters[-len(syllables) :], syllables, strict=False)
        ]
        return readings if all(readings) and note.islower() else []
    if 0 < len(syllables) <= len(characters):
        return [[syllable] for syllable in syllables]
    if (
        not _split(note.lower(), len(note))
        and re.search("[éè]", note)
        and listed(re.sub("[éè]", "e", note.lower()))
    ):
        return []  # café
    pin = f"{characters[-1]}({note})"
    raise PassageError(
        f"The pinned reading {pin} is not pinyin for the characters before it. "
        "Write one syllable for each, as in 行(háng) or 行(hang2).",
        f"注音 {pin} 不是前面汉字的有效拼音。请每字注一个音节，例如 行(háng) 或 行(hang2)。",
    )


def _split(pinyin: str, most: int) -> list[Syllable]:
    """At most so many syllables, written apart or together, or none if that cannot be done."""
    from intone.text.mandarin_lexicon import spoken_syllables

    splits: dict[int, list[Syllable]] = {0: []}
    for start in range(len(pinyin)):
        if start not in splits:
            continue
        if pinyin[start] in " '":
            splits[start + 1] = splits[start]
        # Joined to the one before, a syllable cannot start with a vowel.
        joined = start > 0 and pinyin[start - 1].isalpha()
        for end in range(start + 1, min(start + _LONGEST_SYLLABLE, len(pinyin)) + 1):
            with suppress(ValueError):
                syllable = split_syllable(pinyin[start:end])
                starts_well = not (joined and syllable[0][0][0] in "aoe") and not pinyin[start].isdigit()
                if starts_well and syllable[0] in spoken_syllables():
                    splits.setdefault(end, [*splits[start], syllable])
    syllables = splits.get(len(pinyin), [])
    return syllables if len(syllables) <= most else []
