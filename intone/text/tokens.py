"""Cuts text into words, and reads the pauses off the punctuation and line breaks between them."""

import re
import unicodedata
from dataclasses import dataclass

from intone.errors import PassageError
from intone.messages import Language
from intone.text.passage import Boundary

MAX_WORDS = 20_000

HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿﬀ-ﬆ"
OTHER_LETTER = rf"(?![{HAN}{LATIN}¹²³¼-¾⁰-↟①-⓿❶-➓㈠-㊿])[^\W\d_]"

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufe00-\ufe0f\ufeff]"
)
# One character for one, so that positions hold for the text as written too.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；"}
_PLAIN_FORMS |= str.maketrans("‘’ʼ´`‐‑−–〜⁄￥﹪º\xa0\u202f\u3000", "'''''----~/¥%°   ")
_SENTENCE_END = re.compile(r"[.!?。…]|\n\s*\n")
_PHRASE_END = re.compile(r"[,，、;；:—―()\[\]【】•|]|--|\s-|-\s")
_LIST_NUMBER = re.compile(
    r"(?m)^[ \t]*(?:\(?(\d{1,2})\)|(\d{1,2})(?:\.(?!\d)|、(?!\d)))[ \t]*(?=\S)|\[(\d{1,3})\]"
)
_FULL_LINE, _SHORT_LINE = 45, 28  # in columns, where a Chinese character takes two


@dataclass(frozen=True)
class Token:
    kind: str
    """The name of the pattern's group that matched, or "label" for a list's or a footnote's number."""
    text: str
    plain: str
    """With ASCII in place of full-width forms, curly apostrophes and the like."""
    start: int
    after: str
    boundary: Boundary


def tidy(text: str) -> str:
    """Without the invisible characters that pasting brings along."""
    return unicodedata.normalize("NFC", "\n".join(_INVISIBLE.sub("", text).splitlines())).strip()


def plain(text: str) -> str:
    return text.translate(_PLAIN_FORMS)


def tokenise(text: str, pattern: re.Pattern[str], language: Language) -> list[Token]:
    simple = plain(text)
    matches = list(pattern.finditer(simple))
    if len(matches) > MAX_WORDS:
        raise PassageError(
            f"The passage has {len(matches):,} words; the limit is {MAX_WORDS:,}. Split it into parts.",
            f"文章有 {len(matches):,} 个字词，上限为 {MAX_WORDS:,} 个。请分成几段。",
        )
    labels = {match.start(match.lastindex or 0) for match in _LIST_NUMBER.finditer(simple)}
    tokens = []
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        start, end = match.span()
        stop = following.start() if following else len(text)
        boundary = _boundary(simple, end, stop, language) if following else "sentence"
        kind = "label" if start in labels else str(match.lastgroup)
        tokens.append(Token(kind, text[start:end], match[0], start, text[end:stop], boundary))
    return tokens


def _boundary(text: str, start: int, end: int, language: Language) -> Boundary:
    gap = text[start:end]
    if _SENTENCE_END.search(gap):
        return "sentence"
    if _PHRASE_END.search(gap):
        return "phrase"
    if "\n" not in gap:
        return "phrase" if language == "zh" and _spaced_clauses(text, start, end) else "none"
    line = text[text.rfind("\n", 0, start) + 1 : start].strip()
    width = len(line) + len(re.findall(f"[{HAN}]", line))
    is_title = (
        language == "en" and not line.isupper() and not re.search(r"\b[a-z]{5}|[a-z][.,]|\b[a-z]+$", line)
    )
    if not text[end].islower() and (width < _SHORT_LINE or is_title):
        return "sentence"
    # A full line was wrapped by an editor. A shorter one may be verse, where a reader may pause.
    return "none" if width >= _FULL_LINE else "phrase"


def _spaced_clauses(text: str, start: int, end: int) -> bool:
    """Spaces part clauses in unpunctuated Chinese, but not when set round a number or every character."""
    return bool(re.fullmatch(f"[{HAN}]{{2}}[ \t]+[{HAN}]", text[max(0, start - 2) : end + 1]))
