"""The sounds of an English word: from the CMU dictionary, built from parts that it has, or guessed."""

import re
from bisect import bisect_left
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from intone.text.english_spelling import sounded_out

Sounds = tuple[str, ...]

# Weak and everyday forms that the dictionary lacks.
_ALSO = {
    word: [tuple(said.split()) for said in forms.split("/")]
    for word, forms in re.findall(
        r"([a-z']+) ([A-Z /]+[A-Z])",
        """
        am AH M, an AH N, and AH N/AE N, are ER, as AH Z, at AH T, be B IH, been B AH N/B IY N, but B AH T,
        can K AH N, could K AH D, do D AH/D UH, does D AH Z, for F ER, from F ER M/F R AA M, had HH AH D/AH D,
        has HH AH Z/AH Z, have HH AH V/AH V, he IY/HH IH, her ER, him IH M, his IH Z, just JH AH S, me M IH,
        must M AH S, of AH/AA V, or ER, our AA R, shall SH AH L, she SH IH, should SH AH D, than DH AH N,
        that DH AH T, the DH IH, them DH AH M/AH M, there DH ER, to T AH/T UH, was W AH Z, we W IH,
        were W ER, will W AH L, would W AH D, you Y AH/Y UH, your Y ER, you're Y ER, into IH N T AH,
        again AH G EY N, said S EH D, can't K AA N T, mrs M IH S AH Z, ms M IH Z, ok OW K EY
        """,
    )
}
# The dictionary lists variants in no order of use.
_LIKELIEST = {
    word: tuple(said.split())
    for word, said in re.findall(
        r"([a-z']+) ([A-Z ]+[A-Z])",
        """
        read R IY D, live L IH V, use Y UW Z, close K L OW Z, wind W IH N D, lead L IY D, does D AH Z,
        was W AH Z, and AE N D, dr D AA K T ER, st S EY N T, tears T IH R Z, wound W UW N D, our AW ER
        """,
    )
}
_BRITISH = [
    ("our", "or"),
    (r"is(e|ing|ation)", r"iz\1"),
    (r"(?<=[tb])re(s?)$", r"er\1"),
    (r"ll(ed|ing|er|ous)", r"l\1"),
    ("ence", "ense"),
    ("in'$", "ing"),
]
_SUFFIXES = {
    suffix: tuple(said.split())
    for suffix, said in re.findall(
        r"([a-z']+) ([A-Z ]*[A-Z])",
        """
        's Z, s Z, es Z, ed D, 'd D, 'll AH L, 've AH V, 're ER, ing IH NG, er ER, est AH S T, ly L IY, y IY,
        ness N AH S, less L AH S, ful F AH L, ish IH SH, able AH B AH L, ment M AH N T
        """,
    )
}
_PREFIXES = {"un": ("AH", "N"), "re": ("R", "IY"), "mis": ("M", "IH", "S"), "dis": ("D", "IH", "S")}
_SIBILANTS = frozenset(("S", "Z", "SH", "ZH", "CH", "JH"))
_VOICELESS = frozenset(("P", "T", "K", "F", "TH", "S", "SH", "CH"))


@cache
def _lines() -> list[str]:
    """Sorted lines are searched as they are, which is several times quicker than parsing them all."""
    path = distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us/cmudict-en-us.dict")
    return sorted(Path(str(path)).read_text(encoding="utf-8").splitlines())


def headwords() -> list[str]:
    return [line.partition(" ")[0] for line in _lines() if "(" not in line]


def listed(word: str) -> list[Sounds]:
    """The dictionary's variants of a lower-case word, the likeliest first."""
    lines = _lines()
    found = [_LIKELIEST[word]] if word in _LIKELIEST else []
    for opening in (" ", "("):
        first, last = (bisect_left(lines, word + mark) for mark in (opening, chr(ord(opening) + 1)))
        found += [tuple(line.split()[1:]) for line in lines[first:last]]
    return list(dict.fromkeys(found + _ALSO.get(word, [])))


def inflected(stem: Sounds, ending: Sounds) -> Sounds:
    """A stem with an ending, where -s and -ed take their sound from the stem's last."""
    if ending == ("Z",):
        ending = ("IH", "Z") if stem[-1] in _SIBILANTS else ("S",) if stem[-1] in _VOICELESS else ending
    elif ending == ("D",):
        ending = ("IH", "D") if stem[-1] in ("T", "D") else ("T",) if stem[-1] in _VOICELESS else ending
    return stem + ending[ending[0] == stem[-1] :]


def known(word: str, affixes: int = 2) -> list[Sounds]:
    """A dictionary word, its British spelling, or one with regular affixes."""
    for spelling in (word, *(re.sub(british, american, word) for british, american in _BRITISH)):
        if found := listed(spelling):
            return found
    if not affixes:
        return []
    for suffix, ending in _SUFFIXES.items():
        base = word.removesuffix(suffix)
        if base == word or len(base) < (1 if suffix[0] == "'" else 3):
            continue
        stems = [base, re.sub("i$", "y", base), re.sub(r"(.)\1$", r"\1", base)]
        for stem in [base + "e", *stems] if suffix[0] in "aeiy" else stems:
            if found := known(stem, affixes - 1):
                return [inflected(said, ending) for said in found]
    for prefix, opening in _PREFIXES.items():
        if word.startswith(prefix) and len(word) > len(prefix) + 3 and (found := listed(word[len(prefix) :])):
            return [opening + said for said in found]
    return []


def guessed(word: str) -> list[Sounds]:
    """As two dictionary words written as one, cut as near the middle as can be, or else letter by letter."""
    for cut in sorted(range(4, len(word) - 3), key=lambda cut: abs(2 * cut - len(word))):
        if (heads := listed(word[:cut])) and (tails := known(word[cut:], 1)):
            return [head + tail for head in heads for tail in tails]
    return [sounds] if (sounds := sounded_out(word)) else []
