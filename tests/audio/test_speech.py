import numpy as np
import pytest

from intone.audio import SAMPLE_RATE
from intone.audio.decode import decode
from intone.audio.effects import change_voice
from intone.audio.recording import load_recording, prepare_recording
from intone.errors import AudioError
from intone.examples import EMOTION_EXAMPLES


def tune(seed):
    """Four seconds of plucked notes."""
    random = np.random.default_rng(seed)
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    harmonics = np.arange(1, 9)[:, None]
    notes = [
        (np.sin(2 * np.pi * pitch * harmonics * times) / harmonics).sum(0) * np.exp(-3 * times)
        for pitch in 110 * 2 ** (random.integers(0, 24, 8) / 12)
    ]
    return np.concatenate(notes, dtype=np.float32)


def holds_speech(samples):
    try:
        prepare_recording(samples)
    except AudioError:
        return False
    return True


def high_voice():
    """Phrases of about a second, at the pitch of a scream."""
    samples = decode(EMOTION_EXAMPLES[0].path, max_seconds=60).samples
    starts = range(0, len(samples) - 24000, 8000)
    return [change_voice(samples[start : start + 24000], pitch=2.6, speed=1.4) for start in starts]


def test_most_tunes_are_refused():
    assert sum(holds_speech(tune(seed)) for seed in range(30)) <= 10


def test_a_very_high_voice_is_speech():
    assert {holds_speech(phrase) for phrase in high_voice()} == {True}


def test_a_very_high_voice_is_placed_rightly_in_a_long_recording():
    for phrase in high_voice()[:4]:
        samples = np.random.default_rng(0).normal(0, 1e-3, 40 * SAMPLE_RATE).astype(np.float32)
        samples[25 * SAMPLE_RATE :][: len(phrase)] += phrase
        speech = prepare_recording(samples).speech
        assert 24.9 < speech[0].start < speech[-1].end < 26.5


@pytest.mark.parametrize("name", ["1008_IEO_ANG_HI", "1063_IEO_ANG_HI", "1079_IEO_HAP_HI"])
def test_a_shouted_sentence_is_found_whole(corpora, name):
    speech = load_recording(corpora / "crema-d" / "audio" / f"{name}.opus", max_seconds=60).speech
    assert sum(end - start for start, end in speech) > 0.8
