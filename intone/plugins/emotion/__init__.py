"""The four recurrent cells and their ensemble: a plugin for each weights file, shipped or the user's own."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from intone.errors import ModelError
from intone.folders import models_folder
from intone.messages import Message
from intone.registry.contracts import EmotionBackend, EmotionPlugin
from intone.registry.discovery import BrokenPlugin
from intone.registry.emotion_names import CELLS, ENSEMBLE, split_name
from intone.registry.weights import SHIPPED_FOLDER, WeightsFile, fingerprint

SHIPPED_MODELS = SHIPPED_FOLDER / "emotion"
TUNING_FILES = {name: SHIPPED_MODELS / "tuning" / f"{name}.safetensors" for name in ("whisper", "acoustic")}
"""What each shipped family's front end has learned: changes to the encoder, or the acoustic stem."""
QUALITY_FILE = "quality.json"
"""Figures measured after training, by weights hash, since an ensemble has no file to hold its own."""

_UNSURE_BELOW = 0.6


def plugins() -> Iterator[EmotionPlugin | BrokenPlugin]:
    yield from plugins_in(SHIPPED_MODELS)
    yield from plugins_in(models_folder() / "emotion")


def plugins_in(folder: Path) -> Iterator[EmotionPlugin | BrokenPlugin]:
    """A plugin for each weights file, and an ensemble for each family that has all four cells."""
    figures = folder / QUALITY_FILE
    measured = json.loads(figures.read_bytes()) if figures.exists() else {}
    families = defaultdict(list)
    for path in sorted(folder.glob("*.safetensors")):
        try:
            file = WeightsFile.open(path)
            yield _plugin(path.stem, [file], measured)
        except (ModelError, KeyError):
            yield BrokenPlugin(path.stem, f"{path.name} is not an Intone emotion model.")
        else:
            families[split_name(path.stem)[0], file.card["features"], *file.card["labels"]].append(file)
    for (family, *_), files in families.items():
        if len(files) == len(CELLS):
            yield _plugin(f"{family}-{ENSEMBLE}", files, measured)


def _plugin(
    name: str, files: Sequence[WeightsFile], measured: Mapping[str, Mapping[str, float]]
) -> EmotionPlugin:
    card, single = files[0].card, len(files) == 1
    features, cell = card["features"], CELLS[card["cell"]]
    weights_hash = files[0].hash if single else fingerprint("".join(file.hash for file in files).encode())
    return EmotionPlugin(
        name=name,
        summary=(
            Message(
                f"{cell} with self-attention on {features} features", f"带自注意力的 {cell}，{features} 特征"
            )
            if single
            else Message(
                f"The mean of the four cells on {features} features", f"四种循环网络的平均，{features} 特征"
            )
        ),
        licence=card["licence"],
        corpora=tuple(dict.fromkeys(corpus for file in files for corpus in file.card["corpora"])),
        quality=measured.get(weights_hash, card["quality"] if single else {}),
        weights_hash=weights_hash,
        trained_on=cache(lambda: frozenset().union(*(file.trained_on() for file in files))),
        labels=tuple(card["labels"]),
        load=partial(_load, files),
        unsure_below=_UNSURE_BELOW,
    )


def _load(files: Sequence[WeightsFile]) -> EmotionBackend:
    from intone.plugins.emotion.backend import RecurrentBackend

    return RecurrentBackend(files)
