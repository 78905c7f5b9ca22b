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
            "openSMILE's licence keeps its models from being shipped. "
            f"Install the opensmile extra, then run: {command}",
            f"受 openSMILE 许可限制，其模型不随软件提供。请先安装 opensmile 扩展，再运行：{command}",
        ) from error


def available_models() -> list[EmotionModel]:
    """Every model that can run here and now, which offline leaves out those that need the encoder."""
    loaded = []
    for name in sorted(installed_registry().emotion_plugins, key=_listing_order):
        with suppress(IntoneError):
            loaded.append(load_model(name))
    # One trial for each kind of features, as a download that fails can take long to do so.
    kinds = [backend.front_end if isinstance(backend, SharesFeatures) else backend for _, backend in loaded]
    runs = {kind: _runs(model) for kind, model in dict(zip(map(id, kinds), loaded, strict=True)).items()}
    return [model for kind, model in zip(kinds, loaded, strict=True) if runs[id(kind)]]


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
        for model, scores in zip(models, scored, strict=True):
            try:
                _score_batch(model, batch, shared, scores)
            except IntoneError:
                raise
            except Exception as error:  # Outside code can fail in any way.
                name, reason = model.plugin.name, f"{type(error).__name__}: {error}"
                raise ModelError(
                    f"The model “{name}” failed. {reason}", f"模型“{name}”运行失败。{reason}"
                ) from error
        if progress:
            progress((start + len(batch)) / len(chunks))
    return scored


def _score_batch(
    model: EmotionModel, batch: Sequence[Samples], shared: dict[object, tuple[Any, float]], scores: Scores
) -> None:
    plugin, backend = model
    if isinstance(backend, SharesFeatures):
        if backend.front_end not in shared:
            shared[backend.front_end] = _timed(backend.front_end, batch)
        features, seconds = shared[backend.front_end]
        scores.feature_seconds += seconds
        answers, seconds = _timed(backend.score_features, features)
    else:
        answers, seconds = _timed(backend.predict, batch)
    probabilities = np.array([answer.probabilities for answer in answers])
    if probabilities.shape != (len(batch), len(plugin.labels)) or not np.allclose(
        probabilities.sum(1), 1, 0.01
    ):
        raise ValueError("Each chunk needs a probability for each label, summing to 1.")
    scores.chunks += answers
    scores.model_seconds += seconds


def _runs(model: EmotionModel) -> bool:
    try:
        score_chunks([model], [np.random.default_rng(0).normal(0, 0.05, SAMPLE_RATE // 2).astype(np.float32)])
    except IntoneError:
        return False
    return True


def _listing_order(name: str) -> tuple[bool, str, int]:
    family, model = split_name(name)
    return family != DEFAULT_FEATURES, family, (*MODELS, "").index(model)


def _timed(work: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    start = perf_counter()
    return work(argument), perf_counter() - start
