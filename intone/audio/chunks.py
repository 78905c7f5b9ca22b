"""Three-second chunks with even overlap, laid over the part of a recording that holds speech."""

import numpy as np

from intone.audio import SAMPLE_RATE, Samples
from intone.audio.recording import MIN_SECONDS, Recording, prepare_recording
from intone.audio.speech import Span

CHUNK_SECONDS = 3.0

_MARGIN_SECONDS = 0.15
_LEAST_SPEECH_SECONDS = 0.4
_PADDING_LEVEL = 1e-6
_PADDING_SECONDS = (0.1, 60)


def prepare_after_padding(samples: Samples) -> Recording:
    """`prepare_recording`, listening only from the end of any digital silence at the start.

    The voice detector's frames count from its first sample, so padding would move the edges of every chunk,
    which is enough to tip a close verdict.
    """
    shortest, longest = _PADDING_SECONDS
    skipped = int(np.argmax(np.abs(samples[: int(longest * SAMPLE_RATE)]) > _PADDING_LEVEL))
    if skipped < shortest * SAMPLE_RATE or len(samples) - skipped < MIN_SECONDS * SAMPLE_RATE:
        return prepare_recording(samples)
    offset = skipped / SAMPLE_RATE
    speech = prepare_recording(samples[skipped:]).speech
    return Recording(samples, tuple(Span(start + offset, end + offset) for start, end in speech))


def even_chunks(stretch: Span) -> list[Span]:
    """Cover `stretch` with floor(length / 3) + 1 chunks, the last ending where it ends."""
    length = stretch.end - stretch.start
    if length <= CHUNK_SECONDS:
        return [stretch]
    starts = np.linspace(stretch.start, stretch.end - CHUNK_SECONDS, int(length // CHUNK_SECONDS) + 1)
    return [Span(start, start + CHUNK_SECONDS) for start in starts.tolist()]


def speech_chunks(recording: Recording, *, margin: float = _MARGIN_SECONDS) -> list[Span]:
    """The chunks that hold speech, of which there is at least one.

    They run from the first word to the last, so that silence before and after changes nothing.
    """
    first, last = recording.speech[0], recording.speech[-1]
    chunks = even_chunks(Span(max(0.0, first.start - margin), min(recording.seconds, last.end + margin)))
    edges = np.array(recording.speech)
    spoken_by_end = np.cumsum(edges[:, 1] - edges[:, 0])
    spoken_by_edge = np.column_stack([np.append(0, spoken_by_end[:-1]), spoken_by_end])
    spoken = np.diff(np.interp(chunks, edges.ravel(), spoken_by_edge.ravel())).ravel()
    enough = min(_LEAST_SPEECH_SECONDS, spoken.max())
    return [chunk for chunk, seconds in zip(chunks, spoken, strict=True) if seconds >= enough]
