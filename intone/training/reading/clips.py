"""Labelled readings, from a manifest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from intone.errors import InputError
from intone.files.tables import Row, read_table
from intone.registry.weights import fingerprint
from intone.text.parse import parse_passage
from intone.text.passage import Passage

SCALES = ("accuracy", "fluency", "total")


@dataclass(frozen=True)
class RatedWord:
    accuracy: float
    phones: tuple[str, ...]
    phone_scores: tuple[float, ...]
    """From 0 (wrong) to 2 (right)."""


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    speaker: str
    split: str = ""
    said: tuple[str, ...] = ()
    """Mandarin syllables as they were really pronounced, where someone wrote them down."""
    age: float | None = None
    ratings: dict[str, float] = field(default_factory=dict)
    """People's ratings by scale, times ten so that they compare with scores."""
    words: tuple[RatedWord, ...] = ()

    @cached_property
    def passage(self) -> Passage:
        return parse_passage(self.text)


def read_clips(manifest: Path) -> list[Clip]:
    """Read a manifest, with word ratings from a `words.csv` beside it if it has an `id` column."""
    optional = ["text", "speaker", "split", "pinyin_said", "age", "id", *SCALES]
    table = read_table(manifest, required=["path"], optional=optional)
    words_file = manifest.with_name("words.csv")
    words = _word_ratings(words_file) if "id" in table.columns and words_file.exists() else {}
    return [_clip(row, words) for row in table.rows]


def hold_out(clips: Sequence[Clip], fold: int, folds: int) -> tuple[list[Clip], list[Clip]]:
    """The clips of the speakers outside one fold, and of those in it."""
    speakers = sorted({clip.speaker for clip in clips})
    if len(speakers) < 2:
        raise InputError(
            "Training needs a “speaker” column with at least two speakers, so that some can be held out.",
            "训练需要“speaker”（说话人）一列，且至少有两位说话人，以便留出验证。",
        )
    held = set(speakers[fold::folds])
    return [clip for clip in clips if clip.speaker not in held], [
        clip for clip in clips if clip.speaker in held
    ]


def fingerprints(clips: Sequence[Clip]) -> set[str]:
    return {fingerprint(clip.path.read_bytes()) for clip in clips if clip.path.is_file()}


def _clip(row: Row, words: dict[str, list[RatedWord]]) -> Clip:
    return Clip(
        path=row.path(),
        text=row["text"] if row["pinyin_said"] else row.text("text"),
        speaker=row["speaker"],
        split=row["split"].lower(),
        said=tuple(row["pinyin_said"].split()),
        age=row.number("age") if row["age"][:1].isdigit() else None,
        ratings={scale: _rating(row, scale) for scale in SCALES if row[scale]},
        words=tuple(words.get(row["id"], ())),
    )


def _rating(row: Row, scale: str) -> float:
    if not 0 <= row.number(scale) <= 10:
        raise row.error(f"“{scale}” must be from 0 to 10.", f"“{scale}”必须在 0 到 10 之间。")
    return 10 * row.number(scale)


def _word_ratings(file: Path) -> dict[str, list[RatedWord]]:
    words = defaultdict(list)
    for row in read_table(file, required=["id", "accuracy"], optional=["phones", "phone_scores"]).rows:
        phones = tuple(phone.rstrip("012") for phone in row["phones"].split())
        scores = tuple(map(float, row["phone_scores"].split()))
        words[row["id"]].append(RatedWord(_rating(row, "accuracy"), phones, scores))
    return words
