"""Where in a recording someone speaks, by the Silero voice-activity model."""

from functools import cache
from importlib.metadata import distribution
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from intone.audio import SAMPLE_RATE, Samples

_FRAME = 512
_CONTEXT = 64
_FRAME_SECONDS = _FRAME / SAMPLE_RATE
_FRAMES_PER_CALL = 1024
_SURE, _POSSIBLE = 0.5, 0.25
_SHORTEST_GAP_SECONDS = 0.15
_SHORTEST_SPEECH_SECONDS = 0.09


class Span(NamedTuple):
    """A stretch of a recording, in seconds."""

    start: float
    end: float

    def of(self, samples: Samples) -> Samples:
        """The samples inside the span."""
        return samples[max(0, round(self.start * SAMPLE_RATE)) : round(self.end * SAMPLE_RATE)]


def find_speech(samples: Samples) -> tuple[Span, ...]:
    """The stretches of speech, in order. Expects peaks near full scale."""
    probabilities = _speech_probabilities(samples)
    edges = np.flatnonzero(np.diff(probabilities > _POSSIBLE, prepend=False, append=False))
    spans: list[Span] = []
    for first, last in edges.reshape(-1, 2).tolist():
        if probabilities[first:last].max() < _SURE:
            continue
        start, end = first * _FRAME_SECONDS, min(last * _FRAME_SECONDS, len(samples) / SAMPLE_RATE)
        if spans and start - spans[-1].end < _SHORTEST_GAP_SECONDS:
            start = spans.pop().start
        spans.append(Span(start, end))
    return tuple(span for span in spans if span.end - span.start >= _SHORTEST_SPEECH_SECONDS)


def _speech_probabilities(samples: Samples) -> Samples:
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    step = _FRAME * _FRAMES_PER_CALL
    probabilities = []
    for start in range(0, len(samples), step):
        block = samples[max(0, start - _CONTEXT) : start + step]
        block = np.pad(block, (0 if start else _CONTEXT, -min(step, len(samples) - start) % _FRAME))
        frames = np.ascontiguousarray(sliding_window_view(block, _CONTEXT + _FRAME)[::_FRAME])
        speech, hidden, cell = _model().run(None, {"input": frames, "h": hidden, "c": cell})
        probabilities.append(speech.ravel())
    return np.concatenate(probabilities)


@cache
def _model() -> onnxruntime.InferenceSession:
    # Importing silero_vad would limit torch to one thread, so only its model file is used.
    path = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
