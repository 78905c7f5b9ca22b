"""Long readings, made by joining recordings of sentences."""

import io
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from intone.audio import SAMPLE_RATE, Samples
from intone.audio.recording import load_recording
from intone.audio.speech import Span

MARGIN_SECONDS = 0.3


def spoken_part(path: Path) -> Samples:
    """A clip without the silence at its ends."""
    recording = load_recording(path, max_seconds=600)
    start = max(recording.speech[0].start - MARGIN_SECONDS, 0)
    return Span(start, recording.speech[-1].end + MARGIN_SECONDS).of(recording.samples)


def join_texts(sentences: Sequence[str]) -> str:
    """The sentences as one passage, each with a full stop."""
    return "\n".join(text.rstrip("。.") + ("." if text.isascii() else "。") for text in sentences)


def wav_bytes(samples: Samples) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * (32_767 / max(np.abs(samples).max(), 1))).astype("<i2").tobytes())
    return content.getvalue()


def splice(paths: Sequence[Path], sentences: Sequence[str]) -> tuple[bytes, str]:
    """A WAV file of the clips in order, and the passage that it is a reading of."""
    return wav_bytes(np.concatenate([spoken_part(path) for path in paths])), join_texts(sentences)
