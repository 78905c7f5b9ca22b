"""Retrains the emotion models that Intone ships, from the corpora whose licences allow it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from intone.files.tables import read_table
from intone.plugins.emotion import SHIPPED_MODELS, TUNING_FILE
from intone.registry.emotion_names import CELLS
from intone.registry.weights import WeightsFile
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.examples import balanced_weights, make_examples
from intone.training.emotion.fit import Recipe
from intone.training.emotion.splits import split_by_speaker
from intone.training.emotion.train import RECIPES, train_family
from intone.training.emotion.tune import SPECTROGRAM, mean_tuning, tune_encoder

LABELS = ("angry", "happy", "neutral", "sad")
PLAIN_READING = {"speechocean762": "speechocean762", "Common Voice": "common-voice-zh"}

_TUNING_LABELS = (*LABELS, "disgusted", "fearful")
_TUNING_RUNS, _TUNING_STEPS = 2, 2000
_TUNED_RECIPE = Recipe(disguises=2, epochs=6, learning_rate=1e-3, mixed=0.4, distilled=0.5, shortcut=0.5)
_SHARES = {"CREMA-D": 1.0, "EmoDB": 0.1, "speechocean762": 0.08}
_LICENCE = "MIT; its corpora are under ODbL, CC0 or CC BY 4.0"

_train = partial(train_family, cells=tuple(CELLS), licence=_LICENCE, shares=_SHARES)


def train_shipped(corpora: Path) -> None:
    train_whisper(corpora, _save_tuning(_tuning_runs(corpora)))
    train_acoustic(corpora)


def train_whisper(corpora: Path, tuning: WeightsFile) -> None:
    clips = shipped_clips(corpora, LABELS)
    # Another seed, for disguises that the tuning has not met.
    _train(clips, SHIPPED_MODELS / "whisper", features="whisper", recipe=_TUNED_RECIPE, seed=1, tuning=tuning)


def train_acoustic(corpora: Path) -> None:
    # These features cannot tell calm from a strange microphone, and only lose by trying.
    clips = [clip for clip in shipped_clips(corpora, LABELS) if not clip.assumed]
    _train(clips, SHIPPED_MODELS / "acoustic", features="acoustic", recipe=RECIPES["acoustic"])


def _save_tuning(runs: Sequence[dict[str, Tensor]]) -> WeightsFile:
    tuning = mean_tuning(runs)
    tuning |= {name: tuning[name][..., : len(LABELS)] for name in ("slopes", "bias")}
    card = {"labels": LABELS, "corpora": list(_SHARES), "licence": _LICENCE}
    return WeightsFile.save(TUNING_FILE, tuning, card, trained_on=())


def _tuning_runs(corpora: Path) -> list[dict[str, Tensor]]:
    clips = [clip for clip in shipped_clips(corpora, _TUNING_LABELS) if clip.split == "train"]
    examples = make_examples(clips, SPECTROGRAM, disguises=5, seed=0)
    # Emotions that are not offered count for half, and two draws in five are of a clip as it is.
    weights = balanced_weights(examples, _SHARES) * torch.tensor(
        [(1 if each.clip.label in LABELS else 0.5) * (0.3 if each.disguised else 1) for each in examples]
    )
    columns = [f"votes_{label}" for label in _TUNING_LABELS]
    rows = read_table(corpora / "crema-d" / "manifest.csv", required=("path", *columns)).rows
    votes = {row.path(): [float(row[column]) for column in columns] for row in rows}
    return [
        tune_encoder(examples, weights, _TUNING_LABELS, votes, steps=_TUNING_STEPS, seed=seed)
        for seed in range(_TUNING_RUNS)
    ]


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
