"""How alike two sounds are, from where and how they are made."""

from functools import cache
from typing import NamedTuple

from intone.messages import Language


class _Consonant(NamedTuple):
    place: float
    """From the lips (0) to the glottis (7)."""
    manner: str
    marked: bool = False
    """Aspirated in Mandarin, voiced in English."""


class _Vowel(NamedTuple):
    height: float
    """From open (0) to close (1)."""
    backness: float
    rounded: bool
    glide: str = ""
    coda: str = ""


_LIPS, _LIP_TEETH, _TEETH, _RIDGE, _BEHIND_RIDGE, _PALATE, _VELUM, _GLOTTIS = (
    0,
    0.7,
    1.7,
    2.5,
    3.4,
    4.2,
    5.5,
    7,
)

# Each row is a manner at a place: the plain sound, then the aspirated or voiced one.
_MANDARIN_ROWS = [
    ("stop", _LIPS, "b", "p"),
    ("stop", _RIDGE, "d", "t"),
    ("stop", _VELUM, "g", "k"),
    ("affricate", _RIDGE, "z", "c"),
    ("affricate", _BEHIND_RIDGE, "zh", "ch"),
    ("affricate", _PALATE, "j", "q"),
    ("fricative", _LIP_TEETH, "f", ""),
    ("fricative", _RIDGE, "s", ""),
    ("fricative", _BEHIND_RIDGE, "sh", ""),
    ("fricative", _PALATE, "x", ""),
    ("fricative", _VELUM, "h", ""),
    ("nasal", _LIPS, "m", ""),
    ("nasal", _RIDGE, "n", ""),
    ("lateral", _RIDGE, "l", ""),
    ("approximant", _LIPS, "w", ""),
    ("approximant", _BEHIND_RIDGE, "r", ""),
    ("approximant", _PALATE, "y", ""),
]
_ENGLISH_ROWS = [
    ("stop", _LIPS, "P", "B"),
    ("stop", _RIDGE, "T", "D"),
    ("stop", _VELUM, "K", "G"),
    ("affricate", _BEHIND_RIDGE, "CH", "JH"),
    ("fricative", _LIP_TEETH, "F", "V"),
    ("fricative", _TEETH, "TH", "DH"),
    ("fricative", _RIDGE, "S", "Z"),
    ("fricative", _BEHIND_RIDGE, "SH", "ZH"),
    ("fricative", _GLOTTIS, "HH", ""),
    ("nasal", _LIPS, "", "M"),
    ("nasal", _RIDGE, "", "N"),
    ("nasal", _VELUM, "", "NG"),
    ("lateral", _RIDGE, "", "L"),
    ("approximant", _LIPS, "", "W"),
    ("approximant", _BEHIND_RIDGE, "", "R"),
    ("approximant", _PALATE, "", "Y"),
]
_NEAR_MANNERS = {
    frozenset(pair): nearness
    for *pair, nearness in [
        ("stop", "affricate", 0.6),
        ("affricate", "fricative", 0.7),
        ("stop", "fricative", 0.45),
        ("stop", "nasal", 0.45),
        ("stop", "lateral", 0.4),
        ("nasal", "lateral", 0.7),
        ("nasal", "approximant", 0.45),
        ("lateral", "approximant", 0.7),
        ("fricative", "approximant", 0.55),
    ]
}

_NUCLEI = {
    "a": (0, 0.5, False),
    "æ": (0.15, 0, False),
    "ɑ": (0, 1, False),
    "ɛ": (0.4, 0, False),
    "e": (0.65, 0, False),
    "ə": (0.45, 0.6, False),
    "ɔ": (0.3, 1, True),
    "o": (0.6, 1, True),
    "ɪ": (0.8, 0.15, False),
    "i": (1, 0, False),
    "ʊ": (0.8, 0.85, True),
    "u": (1, 1, True),
    "y": (1, 0, True),
}
# Each is a glide, a nucleus and a coda, with "-" for none.
_VOWELS: dict[Language, str] = {
    "zh": "a=-a- o=-o- e=-ə- ai=-ai ei=-ei ao=-au ou=-ou an=-an en=-ən ang=-aŋ eng=-əŋ ong=-ʊŋ er=-ər "
    "i=-i- ia=ia- ie=iɛ- iao=iau iou=iou iu=iou ian=iɛn in=-in iang=iaŋ ing=-iŋ iong=iʊŋ "
    "u=-u- ua=ua- uo=uo- uai=uai uei=uei ui=uei uan=uan uen=uən un=uən uang=uaŋ ueng=uəŋ "
    "v=-y- ve=yɛ- van=yɛn vn=-yn",
    "en": "AA=-ɑ- AE=-æ- AH=-ə- AO=-ɔ- AW=-au AY=-ai EH=-ɛ- ER=-ər EY=-ei IH=-ɪ- IY=-i- OW=-ou OY=-ɔi "
    "UH=-ʊ- UW=-u-",
}
_SEMIVOWELS = {frozenset(pair.split()) for pair in ("y i", "w u", "r er", "Y IY", "W UW", "R ER")}


@cache
def _sounds(language: Language) -> dict[str, _Consonant | _Vowel]:
    sounds: dict[str, _Consonant | _Vowel] = {}
    for manner, place, plain, marked in _MANDARIN_ROWS if language == "zh" else _ENGLISH_ROWS:
        sounds |= {name: _Consonant(place, manner, name == marked) for name in (plain, marked) if name}
    for entry in _VOWELS[language].split():
        name, (glide, nucleus, coda) = entry[:-4], tuple(entry[-3:])
        sounds[name] = _Vowel(*_NUCLEI[nucleus], glide.strip("-"), coda.strip("-"))
    return sounds


def _consonants(a: _Consonant, b: _Consonant) -> float:
    place = max(0.3, 1 - abs(a.place - b.place) / 4)
    manner = 1 if a.manner == b.manner else _NEAR_MANNERS.get(frozenset((a.manner, b.manner)), 0.25)
    return place * manner * (1 if a.marked == b.marked else 0.7)


def _vowels(a: _Vowel, b: _Vowel) -> float:
    nucleus = (1 - 0.7 * abs(a.height - b.height)) * (1 - 0.5 * abs(a.backness - b.backness))
    coda = 1 if a.coda == b.coda else 0.8 if {a.coda, b.coda} == {"n", "ŋ"} else 0.6
    return nucleus * coda * (1 if a.rounded == b.rounded else 0.75) * (1 if a.glide == b.glide else 0.7)


@cache
def similarity(a: str, b: str, language: Language) -> float:
    """From 1 for the same sound down to 0 for a consonant against a vowel."""
    first, second = _sounds(language)[a], _sounds(language)[b]
    if isinstance(first, _Consonant) and isinstance(second, _Consonant):
        return _consonants(first, second)
    if isinstance(first, _Vowel) and isinstance(second, _Vowel):
        return _vowels(first, second)
    return 0.5 if frozenset((a, b)) in _SEMIVOWELS else 0.0
