"""Scorers fitted to a panel: a reading scorer whose fluency is corrected toward the experts' ratings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from intone.errors import ModelError
from intone.folders import models_folder
from intone.messages import Language, Message
from intone.plugins import reading
from intone.registry.contracts import ReadingPlugin, ReadingScorer
from intone.registry.discovery import BrokenPlugin
from intone.registry.reading_results import Assessment, ReadingOptions
from intone.registry.weights import WeightsFile, fingerprint
from intone.text.passage import Passage

if TYPE_CHECKING:
    from intone.audio.recording import Recording


@dataclass(frozen=True)
class Correction:
    """Points to add to the base's fluency: linear in each input, within the range that the panel heard."""

    inputs: Sequence[str]
    lows: Sequence[float]
    highs: Sequence[float]
    weights: Sequence[float]
    """The points gained from an input's low to its high."""
    offset: float

    def fluency(self, inputs: Mapping[str, float]) -> float:
        fluency = inputs["fluency"] + self.offset
        for name, low, high, weight in zip(self.inputs, self.lows, self.highs, self.weights, strict=True):
            fluency += weight * min(max((inputs[name] - low) / (high - low), 0), 1)
        return round(min(max(fluency, 0), 100), 1)


def correction_inputs(fluency: float, measures: Mapping[str, float], language: str) -> dict[str, float]:
    return {**measures, "fluency": fluency, "mandarin": float(language == "zh")}


@dataclass(frozen=True)
class PanelScorer:
    base: ReadingScorer
    correction: Correction

    def assess(
        self,
        recording: "Recording",
        passage: Passage,
        options: ReadingOptions,
        progress: Callable[[float], object] | None = None,
    ) -> Assessment:
        marked = self.base.assess(recording, passage, options, progress)
        inputs = correction_inputs(marked.fluency, marked.measures, passage.language)
        return replace(marked, fluency=self.correction.fluency(inputs))


def weights_path(name: str) -> Path:
    return models_folder() / "panel" / f"{name}.safetensors"


def base_plugins() -> dict[str, ReadingPlugin]:
    return {plugin.name: plugin for plugin in reading.plugins() if isinstance(plugin, ReadingPlugin)}


def save_scorer(
    name: str,
    base: ReadingPlugin,
    correction: Correction,
    *,
    languages: Sequence[Language],
    quality: Mapping[str, float],
    trained_on: Sequence[str],
) -> None:
    import torch

    card = {
        "base": base.name,
        "base_hash": base.weights_hash,
        "languages": languages,
        "quality": quality,
        # In the card, since half precision would lose a narrow range far from zero.
        "ranges": [correction.inputs, correction.lows, correction.highs],
    }
    tensors = {"weights": torch.tensor([*correction.weights, correction.offset])}
    WeightsFile.save(weights_path(name), tensors, card, trained_on)


def plugins() -> Iterator[ReadingPlugin | BrokenPlugin]:
    for path in sorted(weights_path("").parent.glob("*.safetensors")):
        try:
            yield _plugin(WeightsFile.open(path))
        except ModelError as error:
            yield BrokenPlugin(path.stem, str(error))


def _plugin(file: WeightsFile) -> ReadingPlugin:
    card = file.card
    base = base_plugins().get(card.get("base", ""))
    if base is None or base.weights_hash != card["base_hash"]:
        raise ModelError(
            "The scorer that it was fitted on has changed. Learn from the study again.",
            "它所依据的评分器已更新，请从评分研究中重新学习。",
        )

    def load() -> PanelScorer:
        *weights, offset = file.tensors()["weights"].tolist()
        inputs, lows, highs = card["ranges"]
        return PanelScorer(base.load(), Correction(inputs, lows, highs, weights, offset))

    return ReadingPlugin(
        name=file.path.stem,
        summary=Message(
            f"{base.name}, with its fluency fitted to your expert panel",
            f"{base.name}，流利度已按本地专家组的评分校准",
        ),
        licence=base.licence,
        corpora=(*base.corpora, "an expert panel's ratings"),
        quality=card["quality"],
        weights_hash=fingerprint(f"{base.weights_hash}{file.hash}".encode()),
        trained_on=lambda: base.trained_on() | file.trained_on(),
        languages=tuple(card["languages"]),
        load=load,
    )
