"""Three-second chunks with even overlap, laid over the part of a recording that holds speech."""

import numpy as np

from intone.audio.recording import Recording
from intone.audio.speech import Span

CHUNK_SECONDS = 3.0
MARGIN_SECONDS = 0.4
"""Kept before the first word and after the last, where breath and a fading voice lie."""

_LEAST_SPEECH_SECONDS = 0.4


def even_chunks(stretch: Span) -> list[Span]:
    """Cover `stretch` with floor(length / 3) + 1 chunks, the last ending where it ends."""
    length = stretch.end - stretch.start
    if length <= CHUNK_SECONDS:
        return [stretch]
    starts = np.linspace(stretch.start, stretch.end - CHUNK_SECONDS, int(length // CHUNK_SECONDS) + 1)
    return [Span(start, start + CHUNK_SECONDS) for start in starts.tolist()]


def speech_chunks(recording: Recording, *, margin: float = MARGIN_SECONDS) -> list[Span]:
    """The chunks that hold speech, of which there is at least one.

    They run from the first word to the last, so that silence before and after changes nothing.
    """
    first, last = recording.speech[0], recording.speech[-1]
    before, after = recording.padding
    chunks = even_chunks(
        Span(max(before, first.start - margin), min(recording.seconds - after, last.end + margin))
    )
    edges = np.array(recording.speech)
    spoken_by_end = np.cumsum(edges[:, 1] - edges[:, 0])
    spoken_by_edge = np.column_stack([np.append(0, spoken_by_end[:-1]), spoken_by_end])
    spoken = np.diff(np.interp(chunks, edges.ravel(), spoken_by_edge.ravel())).ravel()
    enough = min(_LEAST_SPEECH_SECONDS, spoken.max())
    return [chunk for chunk, seconds in zip(chunks, spoken, strict=True) if seconds >= enough]
