"""Whether a recording is clean enough to mark someone's pronunciation by."""

import numpy as np

from intone.audio import SAMPLE_RATE
from intone.audio.recording import Recording, frame_levels
from intone.errors import AudioError

MAX_CLIPPED_SHARE = 0.04
MIN_SIGNAL_TO_NOISE_DB = 12.0


def require_clear(recording: Recording) -> None:
    """Raise `AudioError` if clipping or noise would be marked as the reader's errors."""
    if clipped_speech_share(recording) > MAX_CLIPPED_SHARE:
        raise AudioError(
            "Please record again: the sound is clipped. Move back from the microphone or turn it down.",
            "请重新录音：声音过大，已经削波失真。请离麦克风远一些，或调低录音音量。",
        )
    if signal_to_noise_db(recording) < MIN_SIGNAL_TO_NOISE_DB:
        raise AudioError(
            "Please record again: the background noise is nearly as loud as the voice.",
            "请重新录音：背景噪声几乎和人声一样大。",
        )


def clipped_speech_share(recording: Recording) -> float:
    speech_seconds = sum(span.end - span.start for span in recording.speech)
    return recording.clipped_share * recording.seconds / speech_seconds


def signal_to_noise_db(recording: Recording) -> float:
    """Loud moments of the speech against the quietest near them. Hum is discounted, as it hides no sound."""
    levels = [
        frame_levels(
            np.diff(span._replace(start=span.start - 0.2, end=span.end + 0.2).of(recording.samples)),
            SAMPLE_RATE // 40,
        )
        for span in recording.speech
    ]
    quiet, loud = np.percentile(np.concatenate(levels), [4, 85]) + 1e-9
    return float(20 * np.log10(loud / quiet))
