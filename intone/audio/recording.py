"""A recording as every model receives it: mono, at one rate and level, with its speech found."""

from dataclasses import dataclass

import numpy as np

from intone.audio import SAMPLE_RATE, Samples
from intone.audio.decode import AudioSource, decode
from intone.audio.speech import Span, find_speech
from intone.errors import AudioError

MIN_SECONDS = 0.3
SPEECH_LEVEL = 0.05
"""The RMS that speech is brought to, so that no answer depends on the microphone's gain."""

_SILENT_LEVEL = 2e-5
_LEVEL_FRAME = SAMPLE_RATE // 10
_LOUD_LEVEL = 0.15
_PADDING_LEVEL = 1e-6
_SHORTEST_PADDING, _LONGEST_PADDING = SAMPLE_RATE // 10, 60 * SAMPLE_RATE


@dataclass(frozen=True)
class Recording:
    samples: Samples
    speech: tuple[Span, ...]
    """In order, and never empty."""
    clipped_share: float = 0.0
    padding: tuple[float, float] = (0.0, 0.0)
    """Seconds of digital silence at the start and at the end."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


def load_recording(source: AudioSource, *, max_seconds: float) -> Recording:
    """Decode a file and find its speech.

    Raises:
        AudioError: the file cannot be decoded, or holds no speech to judge.
    """
    decoded = decode(source, max_seconds=max_seconds)
    return prepare_recording(decoded.samples, clipped_share=decoded.clipped_share)


def prepare_recording(samples: Samples, *, clipped_share: float = 0.0) -> Recording:
    """Find the speech in `samples` and level them in place, which spares a copy of a long file."""
    if len(samples) < MIN_SECONDS * SAMPLE_RATE:
        raise AudioError(
            f"The recording is too short: it must last at least {MIN_SECONDS} seconds.",
            f"录音太短：至少需要 {MIN_SECONDS} 秒。",
        )
    # The voice detector's frames count from its first sample, so padding would move every edge that it finds.
    before, after = _padding(samples), _padding(samples[::-1])
    if len(samples) - before - after < MIN_SECONDS * SAMPLE_RATE:
        before = after = 0
    offset = before / SAMPLE_RATE
    speech = _level_speech(samples[before : len(samples) - after])
    spans = tuple(Span(start + offset, end + offset) for start, end in speech)
    return Recording(samples, spans, clipped_share, (offset, after / SAMPLE_RATE))


def _padding(samples: Samples) -> int:
    silent = int(np.argmax(np.abs(samples[:_LONGEST_PADDING]) > _PADDING_LEVEL))
    return silent if silent >= _SHORTEST_PADDING else 0


def _level_speech(samples: Samples) -> tuple[Span, ...]:
    samples -= samples.mean()
    levels = frame_levels(samples, _LEVEL_FRAME)
    if levels.max() < _SILENT_LEVEL:
        raise AudioError("No speech found: the recording is silent.", "未检测到语音：录音是静音的。")
    # A percentile, so that one knock on the microphone does not make the voice too faint to find.
    samples *= _LOUD_LEVEL / np.percentile(levels[levels >= levels.max() / 100], 95)
    speech = find_speech(samples)
    if not speech:
        raise AudioError(
            "No speech found: the recording holds only noise or other sounds.",
            "未检测到语音：录音中只有噪声或其他声音。",
        )
    parts = [span.of(samples) for span in speech]
    power = sum(float(part @ part) for part in parts) / sum(map(len, parts))
    samples *= SPEECH_LEVEL / max(power**0.5, _SILENT_LEVEL)
    return speech


def frame_levels(samples: Samples, frame: int) -> Samples:
    """The RMS of each whole run of `frame` samples."""
    frames = samples[: len(samples) // frame * frame].reshape(-1, frame)
    return np.sqrt(np.einsum("ij,ij->i", frames, frames) / frame)
