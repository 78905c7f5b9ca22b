"""Finds emotion models by name, and runs several on the same chunks without repeating their features."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from intone.audio import SAMPLE_RATE, Samples
from intone.errors import IntoneError, ModelError
from intone.registry.contracts import ChunkScore, EmotionBackend, EmotionPlugin
from intone.registry.discovery import installed_registry
from intone.registry.emotion_names import DEFAULT_FEATURES, MODELS, split_name

_CHUNKS_AT_ONCE = 40


@runtime_checkable
class SharesFeatures(Protocol):
    """A back-end may split `predict` in two. Those with the same `front_end` then share one pass of it."""

    front_end: Callable[[Sequence[Samples]], Any]

    def score_features(self, features: Any) -> Sequence[ChunkScore]: ...


class EmotionModel(NamedTuple):
    plugin: EmotionPlugin
    backend: EmotionBackend


@dataclass
class Scores:
    chunks: list[ChunkScore] = field(default_factory=list)
    feature_seconds: float = 0.0
    model_seconds: float = 0.0


def whole_name(model: str, features: str) -> str:
    return f"{features}-{model}" if model in MODELS else model


def load_model(model: str, features: str = DEFAULT_FEATURES) -> EmotionModel:
    """A cell or the ensemble on `features`, or any plugin by its whole name."""
    name = whole_name(model, features)
    registry = installed_registry()
    try:
        return EmotionModel(*registry.emotion_backend(name))
    except ModelError as error:
        family, cell = split_name(name)
        if family != "opensmile" or name in registry.emotion_plugins:
            raise
        command = f"intone train emotion CORPUS --features opensmile --model {cell}"
        raise ModelError(
            f"openSMILE's licence keeps its models from being shipped. Install intone[opensmile], then run: {command}",
            f"受 openSMILE 许可限制，其模型不随软件提供。请先安装 intone[opensmile]，再运行：{command}",
        ) from error


def available_models() -> list[EmotionModel]:
    """Every model that can run here and now, which offline leaves out those that need the encoder."""
    models, tried, working = [], set(), set()
    for name in sorted(installed_registry().emotion_plugins, key=_listing_order):
        with suppress(IntoneError):
            model = load_model(name)
            if (
                isinstance(model.backend, SharesFeatures)
                and (front_end := model.backend.front_end) not in working
            ):
                if front_end in tried:
                    continue
                tried.add(front_end)
                front_end([np.zeros(SAMPLE_RATE // 2, np.float32)])
                working.add(front_end)
            models.append(model)
    return models


def score_chunks(
    models: Sequence[EmotionModel],
    chunks: Sequence[Samples],
    progress: Callable[[float], object] | None = None,
) -> list[Scores]:
    """Each model's scores for all the chunks, a few at a time so that memory does not follow their number."""
    scored = [Scores() for _ in models]
    for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
        batch = chunks[start : start + _CHUNKS_AT_ONCE]
        shared: dict[object, tuple[Any, float]] = {}
        for (plugin, backend), scores in zip(models, scored, strict=True):
            if isinstance(backend, SharesFeatures):
                if backend.front_end not in shared:
                    shared[backend.front_end] = _timed(backend.front_end, batch)
                features, seconds = shared[backend.front_end]
                scores.feature_seconds += seconds
                answers, seconds = _timed(backend.score_features, features)
            else:
                answers, seconds = _timed(backend.predict, batch)
            _check(plugin, answers, len(batch))
            scores.chunks += answers
            scores.model_seconds += seconds
        if progress:
            progress((start + len(batch)) / len(chunks))
    return scored


def _listing_order(name: str) -> tuple[bool, str, int]:
    family, model = split_name(name)
    return family != DEFAULT_FEATURES, family, (*MODELS, "").index(model)


def _timed(work: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    start = perf_counter()
    return work(argument), perf_counter() - start


def _check(plugin: EmotionPlugin, answers: Sequence[ChunkScore], count: int) -> None:
    if len(answers) != count or not all(
        len(answer.probabilities) == len(plugin.labels) and abs(sum(answer.probabilities) - 1) < 0.01
        for answer in answers
    ):
        raise ModelError(
            f"The model “{plugin.name}” did not give each chunk a probability for each of its labels.",
            f"模型“{plugin.name}”没有为每个片段给出各类别的概率。",
        )
