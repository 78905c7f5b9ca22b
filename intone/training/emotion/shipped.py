"""Retrains the emotion models that Intone ships, from the corpora whose licences allow it."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from intone.audio.front_ends import FrontEnd
from intone.files.tables import read_table
from intone.plugins.emotion import SHIPPED_MODELS, TUNING_FILES
from intone.plugins.emotion.backend import tuned_front_end
from intone.registry.emotion_names import CELLS
from intone.registry.weights import WeightsFile
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.examples import Example, balanced_weights, make_examples
from intone.training.emotion.fit import Recipe
from intone.training.emotion.pooled import Votes
from intone.training.emotion.splits import split_by_speaker
from intone.training.emotion.stem import FRAMES, train_stem
from intone.training.emotion.train import train_family
from intone.training.emotion.tune import SPECTROGRAM, mean_tuning, tune_encoder

LABELS = ("angry", "happy", "neutral", "sad")
PLAIN_READING = {"speechocean762": "speechocean762", "Common Voice": "common-voice-zh"}

_TUNING_LABELS = (*LABELS, "disgusted", "fearful")
_TUNING_RUNS, _TUNING_STEPS = 2, 2000
_STEM_STEPS = 8000
_TUNED_RECIPE = Recipe(disguises=2, epochs=6, learning_rate=1e-3, mixed=0.4, distilled=0.5, shortcut=0.5)
_SHARES = {"CREMA-D": 1.0, "EmoDB": 0.1, "speechocean762": 0.08}
_LICENCE = "MIT; its corpora are under ODbL, CC0 or CC BY 4.0"


def train_shipped(corpora: Path) -> None:
    """In this order, since the acoustic stem learns from the tuned encoder."""
    tune_whisper(corpora)
    train_cells(corpora, "whisper")
    tune_acoustic(corpora)
    train_cells(corpora, "acoustic")


def tune_whisper(corpora: Path) -> None:
    examples = _tuning_examples(corpora, SPECTROGRAM)
    weights, votes = _tuning_weights(examples), _votes(corpora)
    runs = [
        tune_encoder(examples, weights, _TUNING_LABELS, votes, steps=_TUNING_STEPS, seed=seed)
        for seed in range(_TUNING_RUNS)
    ]
    _save_tuning("whisper", mean_tuning(runs))


def tune_acoustic(corpora: Path) -> None:
    examples, teacher = (_tuning_examples(corpora, each) for each in (FRAMES, tuned_front_end("whisper")))
    weights, votes = _tuning_weights(examples), _votes(corpora)
    _save_tuning("acoustic", train_stem(examples, teacher, weights, _TUNING_LABELS, votes, steps=_STEM_STEPS))


def train_cells(corpora: Path, features: str) -> None:
    # The acoustic cells get no plain reading, and so no leaning to neutral.
    clips = [clip for clip in shipped_clips(corpora, LABELS) if features == "whisper" or not clip.assumed]
    train_family(
        clips,
        SHIPPED_MODELS / features,
        features=features,
        cells=tuple(CELLS),
        recipe=_TUNED_RECIPE,
        licence=_LICENCE,
        seed=1,  # For disguises that the tuning has not met.
        shares=_SHARES,
        tuned=True,
    )


def _save_tuning(features: str, tuning: dict[str, Tensor]) -> None:
    offered = {name: tuning[name][..., : len(LABELS)] for name in ("slopes", "bias")}
    card = {"labels": LABELS, "corpora": list(_SHARES), "licence": _LICENCE}
    WeightsFile.save(TUNING_FILES[features], tuning | offered, card, trained_on=())
    tuned_front_end.cache_clear()


def _tuning_examples(corpora: Path, front_end: FrontEnd) -> list[Example]:
    clips = [clip for clip in shipped_clips(corpora, _TUNING_LABELS) if clip.split == "train"]
    return make_examples(clips, front_end, disguises=5, seed=0)


def _tuning_weights(examples: Sequence[Example]) -> Tensor:
    """Emotions that are not offered count for half, and two draws in five are of a clip as it is."""
    return balanced_weights(examples, _SHARES) * torch.tensor(
        [(1 if each.clip.label in LABELS else 0.5) * (0.3 if each.disguised else 1) for each in examples]
    )


def _votes(corpora: Path) -> Votes:
    columns = [f"votes_{label}" for label in _TUNING_LABELS]
    rows = read_table(corpora / "crema-d" / "manifest.csv", required=("path", *columns)).rows
    return {row.path(): [float(row[column]) for column in columns] for row in rows}


def shipped_clips(corpora: Path, labels: Sequence[str]) -> list[Clip]:
    english = split_by_speaker(plain_reading(corpora, "speechocean762"))
    return [
        *read_corpus(corpora / "crema-d", labels),
        *read_corpus(corpora / "emodb", labels),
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
