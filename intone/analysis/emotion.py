"""Recognises the emotion in a recording: chunks, a model's scores for each, and a vote."""

from collections.abc import Callable, Sequence

import numpy as np

from intone.analysis.emotion_models import EmotionModel, available_models, load_model, score_chunks
from intone.analysis.emotion_voting import check_voting, seconds_per_label, vote
from intone.audio import Samples
from intone.audio.chunks import speech_chunks
from intone.audio.decode import AudioSource
from intone.audio.recording import load_recording
from intone.audio.speech import Span
from intone.registry.contracts import ChunkScore, EmotionPlugin
from intone.registry.emotion_names import DEFAULT_FEATURES, DEFAULT_MODEL
from intone.registry.emotion_results import ChunkResult, EmotionResult, Voting

MAX_SECONDS = 150 * 60

Progress = Callable[[float], object]
"""Called with the share of the work that is done, from 0 to 1."""

_WAVEFORM_POINTS = 600


def recognise_emotion(
    audio: AudioSource,
    *,
    model: str = DEFAULT_MODEL,
    features: str = DEFAULT_FEATURES,
    voting: Voting = "soft",
    progress: Progress | None = None,
) -> EmotionResult:
    """Judge how the voice in a recording sounds.

    Args:
        audio: A recording's path, or the file's content.
        model: lstm, bi-lstm, gru, bi-gru or ensemble, or any emotion model's name from `intone models`.
        features: whisper, acoustic or opensmile. A model given by its whole name has its own.
        voting: "soft" sums the chunks' probabilities, and "hard" counts their labels.
        progress: Called as the chunks are scored.

    Raises:
        IntoneError: the recording or the model cannot be used.
    """
    return _recognise(audio, [load_model(model, features)], voting, progress)[0]


def compare_models(
    audio: AudioSource, *, voting: Voting = "soft", progress: Progress | None = None
) -> list[EmotionResult]:
    """The verdict of every model that can run, from one decoding and one pass of each kind of features."""
    return _recognise(audio, available_models(), voting, progress)


def _recognise(
    audio: AudioSource, models: Sequence[EmotionModel], voting: Voting, progress: Progress | None
) -> list[EmotionResult]:
    check_voting(voting)
    recording = load_recording(audio, max_seconds=MAX_SECONDS)
    spans = speech_chunks(recording)
    scored = score_chunks(models, [span.of(recording.samples) for span in spans], progress)
    waveform = _waveform(recording.samples)
    results = []
    for (plugin, _), scores in zip(models, scored, strict=True):
        chunks = tuple(
            _chunk_result(plugin, span, score) for span, score in zip(spans, scores.chunks, strict=True)
        )
        winner, probabilities = vote(np.array([score.probabilities for score in scores.chunks]), voting)
        results.append(
            EmotionResult(
                label=plugin.labels[winner],
                unsure=bool(probabilities[winner] < plugin.unsure_below),
                probabilities=dict(zip(plugin.labels, probabilities.tolist(), strict=True)),
                chunks=chunks,
                seconds_per_label=seconds_per_label(chunks, plugin.labels),
                seconds=round(recording.seconds, 3),
                waveform=waveform,
                model=plugin.name,
                weights_hash=plugin.weights_hash,
                voting=voting,
            )
        )
    return results


def _chunk_result(plugin: EmotionPlugin, span: Span, score: ChunkScore) -> ChunkResult:
    return ChunkResult(
        start=round(span.start, 3),
        end=round(span.end, 3),
        label=plugin.labels[int(np.argmax(score.probabilities))],
        probabilities=dict(zip(plugin.labels, map(float, score.probabilities), strict=True)),
        attention=tuple(np.round(np.asarray(score.attention, float), 4).tolist()),
    )


def _waveform(samples: Samples) -> tuple[float, ...]:
    starts = np.linspace(0, len(samples), _WAVEFORM_POINTS, endpoint=False, dtype=int)
    peaks = np.maximum(np.maximum.reduceat(samples, starts), -np.minimum.reduceat(samples, starts))
    return tuple((peaks / peaks.max()).astype(float).round(2).tolist())
