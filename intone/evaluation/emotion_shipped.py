"""Measures the built-in emotion models on speakers and corpora that they never met."""

import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import av
import numpy as np

from intone.analysis.emotion import MAX_SECONDS
from intone.analysis.emotion_models import EmotionModel, available_models, load_model
from intone.audio import SAMPLE_RATE, Samples
from intone.audio.decode import decode
from intone.evaluation.emotion import evaluate_clips
from intone.evaluation.emotion_report import SHIPPED_REPORT
from intone.evaluation.emotion_trials import Alteration, run_trials
from intone.plugins.emotion import QUALITY_FILE, SHIPPED_MODELS, plugins_in
from intone.registry.discovery import installed_registry
from intone.registry.emotion_names import DEFAULT_MODEL
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.shipped import LABELS, PLAIN_READING, plain_reading


def record_shipped_figures(corpora: Path) -> None:
    """Write the report that the Compare page shows, and the figures that each model lists."""
    installed_registry().refresh()
    names = {plugin.name for plugin in plugins_in(SHIPPED_MODELS)}
    models = [model for model in available_models() if model.plugin.name in names]
    report = evaluate_clips(_acted(corpora, "crema-d", "test"), models, split="test")
    rounded = json.loads(json.dumps(asdict(report)), parse_float=lambda text: round(float(text), 4))
    SHIPPED_REPORT.write_text(json.dumps(rounded) + "\n")
    quality = {
        row.weights_hash: {
            "CREMA-D UA": round(row.ua.value, 3),
            "CREMA-D ECE": round(row.calibration_error, 3),
        }
        for row in report.figures
        if row.voting == "soft"
    }
    (SHIPPED_MODELS / QUALITY_FILE).write_text(json.dumps(quality, indent=1) + "\n")


def default_model_figures(corpora: Path) -> Iterator[tuple[str, float]]:
    """How the default model fares on strange corpora, on plain reading, and on altered recordings."""
    model = load_model(DEFAULT_MODEL)
    crema = _acted(corpora, "crema-d", "test")
    for clips in (crema, _acted(corpora, "ravdess", "test"), _acted(corpora, "nemo", "validation")):
        row = evaluate_clips(clips, [model], split=clips[0].split, join=False).figures[0]
        yield f"{clips[0].corpus} UA", row.ua.value
        yield f"{clips[0].corpus} ECE", row.calibration_error
        yield f"{clips[0].corpus} unsure", row.unsure_share
        yield f"{clips[0].corpus} accuracy of the rest", row.accuracy_when_sure or 0
    for corpus in PLAIN_READING:
        clips = [clip for clip in plain_reading(corpora, corpus) if clip.split == "test"]
        row = evaluate_clips(clips, [model], split="test", join=False).figures[0]
        yield f"{corpus} called neutral", row.accuracy.value
    before = _labels(model, crema, np.asarray)
    for name, alter in _ALTERATIONS.items():
        yield f"Same label after {name}", float(np.mean(_labels(model, crema, alter) == before))


def _acted(corpora: Path, folder: str, split: str) -> list[Clip]:
    return [clip for clip in read_corpus(corpora / folder, LABELS) if clip.split == split]


def _labels(model: EmotionModel, clips: list[Clip], alter: Alteration) -> np.ndarray:
    (trials,), _ = run_trials([model], clips, join=False, alter=alter)
    return np.array([-1 if chunks is None else chunks.mean(0).argmax() for chunks in trials.probabilities])


def _through_file(samples: Samples, container: str, codec: str) -> Samples:
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=SAMPLE_RATE, layout="mono", bit_rate=64_000)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return decode(file.getvalue(), max_seconds=MAX_SECONDS).samples


_ALTERATIONS: dict[str, Alteration] = {
    "20 dB less gain, in 16 bits": lambda samples: _through_file(
        samples * np.float32(0.1), "wav", "pcm_s16le"
    ),
    "MP3 at 64 kbit/s": partial(_through_file, container="mp3", codec="libmp3lame"),
    "a second of silence before": partial(np.pad, pad_width=(SAMPLE_RATE, 0)),
    "a second of silence after": partial(np.pad, pad_width=(0, SAMPLE_RATE)),
}
