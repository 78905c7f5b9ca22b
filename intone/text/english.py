"""English words: each token written out in full, then looked up."""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import TypeVar

from intone.text import english_numbers as numbers
from intone.text.english_lexicon import guessed, known, listed
from intone.text.passage import MAX_PRONUNCIATIONS, Pronunciation, Word
from intone.text.tokens import HAN, LATIN, OTHER_LETTER, Token

_PART = rf"[{LATIN}\d¼-¾⅐-⅞]+"
TOKEN = re.compile(
    r"(?P<address>\b(?:https?://|www\.)\S*[\w/]|\b[\w.]{1,64}@\w+\.[\w.]*\w)"
    r"|(?P<initials>(?i:(?:[a-z]\.){1,6}[a-z]|ph\.d)\b(?!'))"
    rf"|(?P<word>(?:(?<![^\s(])-(?=[\d$]))?(?:[$£€¥#](?=\d)|(?<![^\s(])\.(?=\d))?{_PART}"
    rf"(?:(?:['\-]|-\n(?=[a-z])|(?<=\d)(?:[.:/]|,(?=\d{{3}}(?!\d)))(?=\d)|(?<=km)/|(?<=\d[ap])\.(?=m\b)){_PART})*"
    r"(?:(?<=\d)(?:[%¢£€℃℉]|°[CF]?))?)"
    r"|(?P<symbol>&|(?<=\d )(?:[%℃℉]|°[CF]?)|(?:(?<=\d)|(?<=\d ))[+×÷=](?= ?\d))"
    rf"|(?P<foreign>[{HAN}]+|(?:{OTHER_LETTER})+)"
)

Part = TypeVar("Part")

_LONGEST_WORD = 45
_TITLES = frozenset(("mr", "mrs", "ms", "dr", "st", "mt", "prof", "capt", "lt", "sgt", "vs", "e.g", "i.e"))
_ROMAN = re.compile("(?=..)(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_NUMBERED = frozenset(("chapter", "part", "book", "act", "scene", "war", "unit", "lesson", "volume"))
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ß": "ss", "ł": "l", "⁄": "/"})


def read(tokens: list[Token]) -> list[Word]:
    keys = ["", *(_key(token.plain) for token in tokens), ""]
    shouting = not any(re.search("[a-z]", token.plain) for token in tokens)
    words = []
    for index, token in enumerate(tokens):
        before, key, after = keys[index : index + 3]
        if index and tokens[index - 1].boundary == "sentence" and before not in numbers.ABBREVIATIONS:
            before = before if before in numbers.BEFORE_NUMBERS else ""
        phrases = _written_out(token, key, before, after, shouting=shouting)
        said = _sounds(tuple(dict.fromkeys(phrases)))
        word = Word(token.text, said, after=token.after, boundary=token.boundary)
        if after and _is_shortened(token, key, after, tokens[index + 1].plain):
            word = replace(word, boundary="phrase" if "," in token.after else "none")
        words.append(word)
    return words


def _key(written: str) -> str:
    """In lower case with no accents, and with 1½ as "1 1/2"."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", written)).lower()
    letters = re.sub(r"\d", lambda digit: str(int(digit[0])), letters)
    return re.sub("[\u0300-\u036f]", "", letters).translate(_PLAIN_LETTERS)


def _is_shortened(token: Token, key: str, after: str, next_written: str) -> bool:
    """Whether the full stop after this token ends an abbreviation and not the sentence."""
    if not re.fullmatch(r"\.,?[ \n]?", token.after):
        return False
    if key in numbers.BEFORE_NUMBERS and after[0].isdigit():
        return True
    if key in _TITLES or re.fullmatch("[B-HJ-Z]", token.plain):
        return True
    abbreviated = token.kind == "initials" or key in numbers.ABBREVIATIONS or key in numbers.UNITS
    return abbreviated and not next_written[0].isupper()


def _written_out(token: Token, key: str, before: str, after: str, *, shouting: bool) -> list[str]:
    """The phrases that a token may stand for. A letter with a full stop is said by its name."""
    if token.kind in ("address", "foreign", "label") or len(key) > 4 * _LONGEST_WORD:
        return []
    if key in numbers.SCALES and before[:1] in numbers.CURRENCIES:
        return [f"{key} {numbers.CURRENCIES[before[0]][0]}'s", key]
    if key in numbers.UNITS and before[-1:].isdigit():
        return numbers.say_unit(key, before) + ([key] if len(key) > 1 and listed(key) else [])
    if key in numbers.ABBREVIATIONS:
        return numbers.ABBREVIATIONS[key]
    if key in numbers.BEFORE_NUMBERS and token.after.startswith(".") and after[:1].isdigit():
        return [*numbers.BEFORE_NUMBERS[key], key]
    if token.kind == "initials":
        return [_letters(key)]
    if _ROMAN.fullmatch(token.plain) or (token.plain in ("I", "V", "X") and before in _NUMBERED):
        return [key] * (key == "i") + numbers.say_roman(token.plain) + [_letters(key)]
    if re.search(r"\d", key):
        return numbers.say_number(key, before, after) or _mixed(key)
    if "-" in key:
        whole = re.sub("-\n?", "", key)
        parts = re.sub("-\n?", " ", key)
        return [whole, parts] if "\n" in key and known(whole) else [key, parts] if listed(key) else [parts]
    if key.endswith("in") and token.after.startswith(("'", "’")) and known(key + "g"):
        return [key + "'", key + "g"]
    if token.plain.isupper() and 1 < len(key) <= 5 and key.isalpha():
        if not known(key):
            return [_letters(key), key]
        return [key] if shouting else [key, _letters(key)]
    return [key]


def _letters(key: str) -> str:
    return " ".join(f"{letter}." for letter in key if letter.isalpha())


def _mixed(key: str) -> list[str]:
    """Ranges, telephone numbers, "10-year-old" and "B12", piece by piece."""
    pieces = re.split("-\n?", key) if "-" in key else re.findall(r"\d+|\D+", key)
    options = [
        numbers.say_number(piece) if re.search(r"\d", piece) else _piece(piece)
        for piece in filter(None, pieces)
    ]
    if len(options) == 2 and "-" in key and all(re.search(r"\d", piece) for piece in pieces):
        options.insert(1, ["to", "", "through"])
    return [" ".join(parts) for parts in _combinations([list(dict.fromkeys(said)) for said in options])]


def _piece(letters: str) -> list[str]:
    if len(letters) > 2 or not letters.isalpha():
        return [letters]
    return [_letters(letters), *numbers.say_unit(letters, "1"), letters]


def _combinations(options: list[list[Part]]) -> list[tuple[Part, ...]]:
    """One choice from each list, those with the fewest departures from the first choices first."""
    ranks = sorted(islice(product(*(range(len(choices)) for choices in options)), 256), key=sum)
    return [
        tuple(choices[rank] for choices, rank in zip(options, picked, strict=True))
        for picked in ranks[:MAX_PRONUNCIATIONS]
    ]


@lru_cache(maxsize=8192)
def _sounds(phrases: tuple[str, ...]) -> tuple[Pronunciation, ...]:
    """Each phrase's likeliest sounds, then variants while there is room."""
    ranked: list[tuple[int, Pronunciation]] = []
    for phrase in phrases[:MAX_PRONUNCIATIONS]:
        words = [(known(word), word) if len(word) <= _LONGEST_WORD else ([], "") for word in phrase.split()]
        variants = _combinations([found or guessed(word) for found, word in words])
        unlisted = not all(found for found, _ in words)
        ranked += enumerate(Pronunciation(sum(parts, ()), guessed=unlisted) for parts in variants)
    said = dict.fromkeys(way for _, way in sorted(ranked, key=lambda pair: pair[0]) if way.phones)
    return tuple(islice(said, MAX_PRONUNCIATIONS))
