"""Retrains the emotion models that Intone ships, from the corpora whose licences allow it."""

from collections.abc import Sequence
from pathlib import Path

from intone.files.tables import read_table
from intone.plugins.emotion import SHIPPED_MODELS
from intone.registry.emotion_names import CELLS
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.splits import split_by_speaker
from intone.training.emotion.train import RECIPES, train_family

LABELS = ("angry", "happy", "neutral", "sad")
PLAIN_READING = {"speechocean762": "speechocean762", "Common Voice": "common-voice-zh"}

_SHARES = {"CREMA-D": 1.0, "EmoDB": 0.1, "speechocean762": 0.1}
_LICENCE = "MIT; its corpora are under ODbL, CC0 or CC BY 4.0"


def train_shipped(corpora: Path, features: Sequence[str] = ("whisper", "acoustic")) -> None:
    clips = shipped_clips(corpora)
    for name in features:
        train_family(
            # The acoustic features cannot tell calm from a strange microphone, and only lose by trying.
            [clip for clip in clips if name == "whisper" or not clip.assumed],
            SHIPPED_MODELS / name,
            features=name,
            cells=tuple(CELLS),
            recipe=RECIPES[name],
            licence=_LICENCE,
            shares=_SHARES,
        )


def shipped_clips(corpora: Path) -> list[Clip]:
    english = split_by_speaker(plain_reading(corpora, "speechocean762"))
    return [
        *read_corpus(corpora / "crema-d", LABELS),
        *read_corpus(corpora / "emodb", LABELS),
        # The number of voices matters here, not the number of sentences.
        *[clip for clip in english if clip.split == "train"][::4],
        *[clip for clip in english if clip.split == "validation"][::2],
        # Never trained on: with no emotional Mandarin beside it, it would teach that all Mandarin is calm.
        *[clip for clip in plain_reading(corpora, "Common Voice") if clip.split == "validation"],
    ]


def plain_reading(corpora: Path, corpus: str) -> list[Clip]:
    table = read_table(
        corpora / PLAIN_READING[corpus] / "manifest.csv", required=("path", "speaker", "split")
    )
    return [
        Clip(row.path(), "neutral", row["speaker"], corpus, row["split"], assumed=True) for row in table.rows
    ]
