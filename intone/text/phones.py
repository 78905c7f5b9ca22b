"""The sounds of both languages, and pinyin's spelling of the Mandarin ones."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from intone.messages import Language


def _listed(names: str) -> tuple[str, ...]:
    return tuple(names.split())


MANDARIN_INITIALS = _listed("b p m f d t n l g k h j q x zh ch sh r z c s")
MANDARIN_FINALS = _listed(
    "a o e ai ei ao ou an en ang eng ong er i ia ie iao iou ian in iang ing iong "
    "u ua uo uai uei uan uen uang ueng v ve van vn"
)
SCHOOL_INITIALS = (*MANDARIN_INITIALS, "y", "w")
SCHOOL_FINALS = _listed("a o e i u v ai ei ui ao ou iu ie ve er an en in un vn ang eng ing ong")
SCHOOL_PHONES = SCHOOL_INITIALS + SCHOOL_FINALS

PHONES: dict[Language, tuple[str, ...]] = {
    "zh": MANDARIN_INITIALS + MANDARIN_FINALS,
    "en": _listed(
        "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
    ),
}

NEUTRAL = 5

_TONE_MARKS = "\u0304\u0301\u030c\u0300"
_SHORTENED = {"iou": "iu", "uei": "ui", "uen": "un"}
_RARE_SYLLABLES = {
    "m": ("en",),
    "n": ("en",),
    "ng": ("en",),
    "hm": ("h", "en"),
    "hng": ("h", "eng"),
    "e\u0302": ("ei",),
    "r": ("er",),
    "yo": ("iou",),
    "yai": ("ia",),
    "wong": ("ueng",),
    "lue": ("l", "ve"),
    "nue": ("n", "ve"),
}


def _written(initial: str, final: str) -> str:
    """A syllable by pinyin's spelling rules, with v where ü keeps its dots."""
    if initial:
        final = _SHORTENED.get(final, final)
        return initial + (final.replace("v", "u") if initial in "jqx" else final)
    if final in ("i", "in", "ing", "u"):
        return ("w" if final == "u" else "y") + final
    return {"i": "y", "u": "w", "v": "yu"}.get(final[0], final[0]) + final[1:]


def _can_join(initial: str, final: str) -> bool:
    """Mandarin's broad rules for which finals follow which initials."""
    if not initial or final == "er":
        return not initial and final != "ong"
    if initial in "jqx":
        return final[0] in "iv"
    if final[0] == "v":
        return initial in "nl"
    if final[0] == "i":
        return initial in "bpmdtnl" or (final == "i" and initial not in "fgkh")
    return final != "ueng"


_SYLLABLES = {
    _written(initial, final): (initial, final) if initial else (final,)
    for initial in ("", *MANDARIN_INITIALS)
    for final in MANDARIN_FINALS
    if _can_join(initial, final)
} | _RARE_SYLLABLES


def split_syllable(pinyin: str) -> tuple[tuple[str, ...], int]:
    """The phones and tone of "zhuang4" or "zhuàng". No tone means neutral; an erhua r is dropped.

    Raises:
        ValueError: It is not one pinyin syllable.
    """
    letters = unicodedata.normalize("NFD", pinyin.lower()).replace("u\u0308", "v").replace("u:", "v")
    tones = [_TONE_MARKS.index(mark) + 1 for mark in letters if mark in _TONE_MARKS]
    tones += [int(digit) or NEUTRAL for digit in re.findall("[0-5]", letters)]
    letters = re.sub("(?<=[jqxy])v", "u", re.sub(f"[{_TONE_MARKS}0-5]", "", letters))
    phones = _SYLLABLES.get(letters) or _SYLLABLES.get(letters.removesuffix("r"))
    if phones is None or len(tones) > 1:
        raise ValueError(f"not a pinyin syllable: {pinyin!r}")
    return phones, tones[0] if tones else NEUTRAL


def _syllables(phones: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Initials paired with finals. Either is empty where a recogniser heard only the other."""
    initial = ""
    for phone in phones:
        if phone not in SCHOOL_INITIALS:
            yield initial, phone
        elif initial:
            yield initial, ""
        initial = phone if phone in SCHOOL_INITIALS else ""
    if initial:
        yield initial, ""


def school_phones(phones: Sequence[str]) -> tuple[str, ...]:
    """Strict phones as the 23 initials and 24 finals taught in school, where xian and xuan are alike."""
    school = []
    for initial, final in _syllables(phones):
        if not initial and final[0] in "iuv":
            written = _written("", final).replace("yu", "yv")
            initial, final = written[0], written[1:]
        final = _SHORTENED.get(final, final)
        school += [initial, final if final in SCHOOL_FINALS else final[1:]]
    return tuple(filter(None, school))


def spell_syllable(phones: Sequence[str], tone: int = NEUTRAL) -> str:
    """One syllable in pinyin, with its tone mark."""
    written = _written("".join(phones[:-1]), phones[-1])
    if tone != NEUTRAL:
        written = re.sub("[aeo]|[iuv](?![aeiou])", rf"\g<0>{_TONE_MARKS[tone - 1]}", written, count=1)
    return unicodedata.normalize("NFC", written.replace("v", "u\u0308"))


def spell(phones: Sequence[str], language: Language) -> str:
    """Sounds for a teacher to read: pinyin as written in school, or ARPAbet."""
    if language == "en":
        return " ".join(phones)
    if len(phones) == 1:  # A sound on its own is named as in the table of finals: "in", not "yin".
        return _SHORTENED.get(phones[0], phones[0]).replace("v", "ü")
    return " ".join(
        spell_syllable((initial, final))
        if final in MANDARIN_FINALS and _can_join(initial, final)
        else " ".join(spell([phone], "zh") for phone in (initial, final) if phone)
        for initial, final in _syllables(phones)
    )
