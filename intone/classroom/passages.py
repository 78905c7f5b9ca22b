"""Saved passages, and the teacher's corrections to their pinyin."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.classroom.scoring import score_again
from intone.db.classroom import Assignment, Reading, SavedPassage
from intone.errors import InputError, PassageError
from intone.files.names import tidy_name
from intone.text.parse import parse_passage
from intone.text.passage import Passage
from intone.text.phones import NEUTRAL, spell_syllable
from intone.text.pins import Syllable, take_pins
from intone.text.tokens import HAN, tidy

_SHARE_KEPT = 0.8
_TITLE_START = re.compile(r"^.{1,30}$|^.{4,30}?(?=[，。！？；]|[,.!?;] )|^.{1,30}(?![A-Za-z])|^.{30}")
"""A short first line, its first phrase, or as many words as fit."""


def all_passages(db: Session) -> list[SavedPassage]:
    return list(db.scalars(select(SavedPassage).order_by(SavedPassage.created.desc())))


def assignments_with(db: Session, passage: SavedPassage) -> list[Assignment]:
    return list(
        db.scalars(select(Assignment).filter_by(passage_id=passage.id).order_by(Assignment.day.desc()))
    )


def add_passage(db: Session, title: str, text: str) -> SavedPassage:
    """Without a title, it is known by how it starts. One that is already saved is not saved again."""
    text = tidy(text)
    language = parse_passage(text).language
    line = take_pins(text)[0].splitlines()[0]
    start = _TITLE_START.findall(line)[0]
    title = tidy_name(title.strip() or (start if start == line else f"{start}…"))
    passage = db.scalar(select(SavedPassage).filter_by(title=title, text=text))
    if passage is None:
        db.add(passage := SavedPassage(title=title, text=text, language=language))
        db.flush()
    return passage


def change_text(db: Session, passage: SavedPassage, text: str) -> None:
    """Correct a passage, and score again whatever has been read from it."""
    text = tidy(text)
    if text == passage.text:
        return
    old, new = parse_passage(passage.text), parse_passage(text)
    of_passage = Reading.assignment_id.in_(select(Assignment.id).where(Assignment.passage_id == passage.id))
    likeness = SequenceMatcher(None, [word.text for word in old.words], [word.text for word in new.words])
    if likeness.ratio() < _SHARE_KEPT and db.scalar(select(Reading.id).where(of_passage, Reading.total >= 0)):
        raise InputError(
            "Pupils have read this passage, so it can only be corrected. Save the new text as a new passage.",
            "已有学生读过这篇文章，只能做小幅修改。请把新内容另存为一篇文章。",
        )
    passage.text, passage.language = text, new.language
    score_again(db, of_passage)


def delete_passage(db: Session, passage: SavedPassage) -> None:
    if assignments := assignments_with(db, passage):
        name = assignments[0].school_class.name
        raise InputError(
            f"This passage is set for “{name}”. Delete that assignment first.",
            f"这篇文章已布置给“{name}”，请先删除那次朗读任务。",
        )
    db.delete(passage)


def pinyin_choices(passage: Passage) -> dict[str, list[str]]:
    """The dictionary's readings of each Chinese character in the passage."""
    if passage.language != "zh":
        return {}
    from intone.text.mandarin_lexicon import every_reading

    characters = {word.text for word in passage.words if re.fullmatch(f"[{HAN}]", word.text)}
    return {text: [spell_syllable(*reading) for reading in every_reading(text)] for text in characters}


def pinned_words(text: str) -> set[int]:
    pins = take_pins(text)[1]
    return {index for index, place in enumerate(_places(text)) if place in pins}


def with_pinyin(text: str, word: int, pinyin: str) -> str:
    """The text with one character's reading pinned, or set free if `pinyin` is empty."""
    shown, pins = take_pins(text)
    places = _places(text)
    if not 0 <= word < len(places):
        raise InputError("The passage has changed. Reload the page.", "文章已有改动，请刷新页面。")
    place = places[word]
    pins.pop(place, None)
    if pinyin := pinyin.strip().lower():
        # Printed with no tone mark, a syllable has the neutral tone.
        toned = f"{pinyin}{NEUTRAL}" if pinyin.replace("ü", "v").isascii() and pinyin.isalpha() else pinyin
        if not (pinned := take_pins(f"{shown[place]}({toned})")[1]):
            raise PassageError(
                f"“{pinyin}” is not pinyin. Write it as háng or hang2.",
                f"“{pinyin}”不是有效的拼音。请写成 háng 或 hang2。",
            )
        pins[place] = pinned[0]
    return "".join(f"{c}({_written(pins[at])})" if at in pins else c for at, c in enumerate(shown))


def _places(text: str) -> list[int]:
    """Where each word starts in the text without its pins."""
    passage = parse_passage(text)
    lengths = (len(word.text) + len(word.after) for word in passage.words[:-1])
    return list(accumulate(lengths, initial=len(passage.before)))


def _written(readings: list[Syllable]) -> str:
    phones, tone = readings[0]
    if len(readings) > 1:  # Pinned without a tone.
        return spell_syllable(phones)
    return spell_syllable(phones, tone) + (str(NEUTRAL) if tone == NEUTRAL else "")
