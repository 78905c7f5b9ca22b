"""Runs emotion models over labelled clips, singly and joined into longer ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from intone.analysis.emotion import MAX_SECONDS, Progress
from intone.analysis.emotion_models import EmotionModel, score_chunks
from intone.audio import SAMPLE_RATE, Samples
from intone.audio.chunks import speech_chunks
from intone.audio.decode import decode
from intone.audio.recording import Recording, prepare_recording
from intone.audio.speech import Span
from intone.errors import AudioError
from intone.training.emotion.corpora import Clip

Alteration = Callable[[Samples], Samples]

_CLIPS_AT_ONCE = 64
_JOINED_SECONDS = (6, 15)


@dataclass
class Trials:
    """One model's scores."""

    clips: list[Clip] = field(default_factory=list)
    probabilities: list[NDArray[np.float64] | None] = field(default_factory=list)
    """For each clip, (chunks, classes), or None if it could not be judged."""
    feature_seconds: float = 0.0
    model_seconds: float = 0.0


def run_trials(
    models: Sequence[EmotionModel],
    clips: Sequence[Clip],
    *,
    join: bool = True,
    alter: Alteration = np.asarray,
    progress: Progress | None = None,
) -> tuple[list[Trials], list[Trials]]:
    """Each model's trials on the single clips, and on the joined ones."""
    single, joined = [Trials() for _ in models], [Trials() for _ in models]
    random = np.random.default_rng(0)
    ordered = sorted(clips, key=lambda clip: (clip.speaker, clip.label))
    for start in range(0, len(ordered), _CLIPS_AT_ONCE):
        batch = [(clip, _load(clip, alter)) for clip in ordered[start : start + _CLIPS_AT_ONCE]]
        _score(models, batch, single)
        if join:
            _score(models, list(_joined(batch, random)), joined)
        if progress:
            progress((start + len(batch)) / len(ordered))
    return single, joined


def _load(clip: Clip, alter: Alteration) -> Recording | None:
    try:
        return prepare_recording(alter(decode(clip.path, max_seconds=MAX_SECONDS).samples))
    except AudioError:
        return None


def _score(
    models: Sequence[EmotionModel], batch: Sequence[tuple[Clip, Recording | None]], trials: Sequence[Trials]
) -> None:
    chunks: list[list[Samples]] = [
        [span.of(recording.samples) for span in speech_chunks(recording)] if recording else []
        for _, recording in batch
    ]
    bounds = list(pairwise(accumulate(map(len, chunks), initial=0)))
    scored = score_chunks(models, [chunk for own in chunks for chunk in own])
    for scores, model_trials in zip(scored, trials, strict=True):
        probabilities = np.array([score.probabilities for score in scores.chunks])
        model_trials.clips += [clip for clip, _ in batch]
        model_trials.probabilities += [
            probabilities[start:end] if end > start else None for start, end in bounds
        ]
        model_trials.feature_seconds += scores.feature_seconds
        model_trials.model_seconds += scores.model_seconds


def _joined(
    batch: Sequence[tuple[Clip, Recording | None]], random: np.random.Generator
) -> Iterator[tuple[Clip, Recording]]:
    """Runs of one speaker and emotion, each ended once it passes a randomly drawn length."""
    shortest, longest = _JOINED_SECONDS
    runs: dict[tuple[str, str], list[Recording]] = defaultdict(list)
    wanted = random.uniform(shortest, longest)
    for clip, recording in batch:
        if recording is None or recording.seconds > longest:
            continue
        run = runs[clip.speaker, clip.label]
        seconds = sum(part.seconds for part in run)
        if seconds >= wanted or seconds + recording.seconds > longest:
            if seconds >= shortest:
                yield clip, _end_to_end(run)
                wanted = random.uniform(shortest, longest)
            run.clear()
        run.append(recording)
    for clip in {(clip.speaker, clip.label): clip for clip, _ in batch}.values():
        if sum(part.seconds for part in runs[clip.speaker, clip.label]) >= shortest:
            yield clip, _end_to_end(runs[clip.speaker, clip.label])


def _end_to_end(parts: Sequence[Recording]) -> Recording:
    offsets = accumulate((len(part.samples) / SAMPLE_RATE for part in parts), initial=0.0)
    speech = [
        Span(offset + start, offset + end)
        for part, offset in zip(parts, offsets, strict=False)
        for start, end in part.speech
    ]
    return Recording(np.concatenate([part.samples for part in parts]), tuple(speech))
