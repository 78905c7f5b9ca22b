"""Changes of voice, room and microphone, for training on and for testing against."""

import av
import numpy as np
from scipy import signal

from intone.audio import SAMPLE_RATE, Samples


def change_voice(samples: Samples, *, pitch: float = 1.0, speed: float = 1.0) -> Samples:
    """Scale pitch and formants by `pitch`, and the pace of speech by `speed`."""
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(sample_rate=SAMPLE_RATE, format="flt", layout="mono"),
        graph.add("asetrate", str(round(SAMPLE_RATE * pitch / 100) * 100)),
        graph.add("aresample", str(SAMPLE_RATE)),
        graph.add("atempo", str(speed / pitch)),
        graph.add("abuffersink"),
    ).configure()
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None]), format="flt", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    graph.push(frame)
    graph.push(None)
    parts = []
    while True:
        try:
            parts.append(graph.pull().to_ndarray()[0])
        except EOFError:
            return np.concatenate(parts, dtype=np.float32)


def add_noise(samples: Samples, random: np.random.Generator, *, snr_db: float) -> Samples:
    """Add noise of a random colour, from white to rumbling."""
    noise = signal.lfilter([1], [1, -random.uniform(0, 0.99)], random.standard_normal(len(samples)))
    return (samples + noise * (samples.std() / noise.std() * 10 ** (-snr_db / 20))).astype(np.float32)


def add_echo(samples: Samples, random: np.random.Generator) -> Samples:
    """Play the sound in a random room."""
    length = round(random.uniform(0.1, 0.7) * SAMPLE_RATE)
    room = random.standard_normal(length) * np.logspace(0, -3, length)
    room *= 10 ** (-random.uniform(0, 15) / 20) / np.linalg.norm(room)
    room[0] = 1
    return signal.fftconvolve(samples, room.astype(np.float32))[: len(samples)]


def equalise(samples: Samples, random: np.random.Generator, *, spread_db: float = 5.0) -> Samples:
    """Colour the sound as a random microphone would, some with no bass or no treble."""
    bands = np.array([0, 120, 250, 500, 1000, 2000, 3400, 4500, 6000, 8000])
    gains_db = random.normal(0, spread_db, len(bands))
    if random.random() < 0.3:
        gains_db[:2] -= random.uniform(10, 30)
    if random.random() < 0.2:
        gains_db[-random.integers(1, 4) :] -= random.uniform(15, 50)
    taps = signal.firwin2(257, bands, 10 ** (gains_db / 20), fs=SAMPLE_RATE)
    return signal.fftconvolve(samples, taps.astype(np.float32), mode="same")
