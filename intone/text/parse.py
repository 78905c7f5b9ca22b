"""Turns text, as people paste it, into a passage."""

import re
from functools import lru_cache

from intone.errors import PassageError
from intone.messages import Language
from intone.text.passage import Passage
from intone.text.pins import take_pins
from intone.text.tokens import HAN, LATIN, MAX_WORDS, OTHER_LETTER, plain, tidy, tokenise

MAX_CHARACTERS = 10 * MAX_WORDS


@lru_cache(maxsize=16)
def parse_passage(text: str) -> Passage:
    """The words of a Mandarin or English text, each with the ways it may rightly be said.

    Raises:
        PassageError: The text is empty, too long, in another script, or has a bad pinned reading.
    """
    if len(text) > MAX_CHARACTERS:
        raise PassageError(
            f"The passage has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it up.",
            f"文章有 {len(text):,} 个字符，上限为 {MAX_CHARACTERS:,} 个。请分成几段。",
        )
    shown, pins = take_pins(tidy(text))
    language = _language(plain(shown))
    # Imported here so that a passage pays for one language's dictionaries only.
    if language == "zh":
        from intone.text import mandarin

        tokens = tokenise(shown, mandarin.TOKEN, language)
        words = mandarin.read(tokens, pins)
    else:
        from intone.text import english

        tokens = tokenise(shown, english.TOKEN, language)
        words = english.read(tokens)
    if not any(word.pronunciations for word in words):
        raise PassageError(
            "The passage has no words to read. Enter the text in Chinese or English.",
            "文章中没有可朗读的字词。请输入中文或英文文本。",
        )
    return Passage(text, language, tuple(words), before=shown[: tokens[0].start])


def _language(text: str) -> Language:
    characters = len(re.findall(f"[{HAN}]", text))
    latin_words = re.findall(f"[{LATIN}]+", text)
    # Japanese is up to two thirds Chinese characters.
    if 2 * len(re.findall(OTHER_LETTER, text)) > characters + sum(map(len, latin_words)):
        raise PassageError(
            "The passage is in a script other than Chinese or English, the two languages that can be scored.",
            "文章不是中文或英文。目前只能评测这两种语言。",
        )
    return "zh" if characters >= max(1, len(latin_words)) else "en"
