"""The same words in another voice, room and microphone."""

import numpy as np
import torch

from intone.audio import Samples, effects
from intone.audio.recording import SPEECH_LEVEL, Recording
from intone.audio.speech import Span

_FFT_SIZE = 512


def disguise(recording: Recording, random: np.random.Generator) -> Recording:
    """A random variant of `recording`, whose emotion a listener would judge the same."""
    samples = recording.samples
    if random.random() < 0.4:
        samples = _suppress_noise(samples, random)
    if random.random() < 0.75:
        pitch, speed = np.exp(random.uniform([-0.13, -0.15], [0.15, 0.12]))
        samples = effects.change_voice(samples, pitch=pitch, speed=speed)
    if random.random() < 0.25:
        samples = effects.add_echo(samples, random)
    if random.random() < 0.45:
        samples = effects.add_noise(samples, random, snr_db=random.uniform(12, 40))
    if random.random() < 0.8:
        samples = effects.equalise(samples, random, spread_db=4)
    stretch = len(samples) / len(recording.samples)
    speech = tuple(Span(start * stretch, end * stretch) for start, end in recording.speech)
    level = np.concatenate([span.of(samples) for span in speech]).std()
    return Recording(samples * np.float32(SPEECH_LEVEL / level * random.uniform(0.8, 1.25)), speech)


def _suppress_noise(samples: Samples, random: np.random.Generator) -> Samples:
    """Subtract steady noise and the room's tail, as a browser does or as a close microphone would."""
    window = torch.hann_window(_FFT_SIZE)
    spectrum = torch.stft(torch.from_numpy(samples), _FFT_SIZE, window=window, return_complex=True)
    power = spectrum.real.square() + spectrum.imag.square() + 1e-12
    quiet = power.sum(0).argsort()[: power.shape[1] // 5]
    noise = power[:, quiet].mean(1, keepdim=True) * random.uniform(1, 3)
    tail = power.roll(6, 1) * random.uniform(0, 0.3)
    gain = (1 - (noise + tail) / power).clamp(min=0)
    gain = torch.nn.functional.avg_pool1d(gain, 3, 1, 1).clamp(min=10 ** (-random.uniform(12, 35) / 20))
    return torch.istft(spectrum * gain, _FFT_SIZE, window=window, length=len(samples)).numpy()
