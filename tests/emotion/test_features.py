import numpy as np
import pytest
import torch
from scipy import signal

from intone.audio import SAMPLE_RATE, acoustic
from intone.audio.front_ends import FRONT_ENDS


@pytest.fixture(scope="module")
def glide():
    """A synthetic voice-like sound: a rising sawtooth that swells, in noise."""
    time = np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE
    tone = signal.sawtooth(2 * np.pi * (110 * time + 60 * time**2)) * (1.1 + np.sin(9 * time))
    return (0.05 * tone + np.random.default_rng(0).normal(0, 0.003, len(time))).astype(np.float32)


def test_acoustic_features_are_librosas(glide):
    import librosa

    framing = {"y": glide, "hop_length": acoustic.HOP}
    spectral = {**framing, "n_fft": acoustic.FFT_SIZE}
    rated = {**spectral, "sr": SAMPLE_RATE}
    feature = librosa.feature
    mel = librosa.power_to_db(feature.melspectrogram(**rated, n_mels=acoustic.MEL_BANDS))
    expected = {
        "mel": (mel, 0.01),
        "mfcc": (feature.mfcc(S=mel, n_mfcc=acoustic.MFCC_COUNT), 0.01),
        "chroma": (feature.chroma_stft(**rated, tuning=0.0), 0.002),
        "zero_crossing_rate": (feature.zero_crossing_rate(**framing, frame_length=acoustic.FFT_SIZE), 0.003),
        "rms": (feature.rms(**framing, frame_length=acoustic.FFT_SIZE), 1e-5),
        "centroid": (feature.spectral_centroid(**rated), 0.1),
        "bandwidth": (feature.spectral_bandwidth(**rated), 0.1),
        "rolloff": (feature.spectral_rolloff(**rated), 0.1),
        "flatness": (feature.spectral_flatness(**spectral), 1e-4),
    }
    ours = acoustic.frame_features(torch.from_numpy(glide)[None])
    assert ours.keys() == expected.keys()
    for name, (theirs, tolerance) in expected.items():
        np.testing.assert_allclose(ours[name][0].T, theirs[:, :-1], atol=tolerance, err_msg=name)


@pytest.mark.parametrize("name", FRONT_ENDS)
def test_a_chunks_features_do_not_depend_on_its_batch(name, glide):
    if name == "opensmile":
        pytest.importorskip("opensmile")
    silence = np.zeros(8000, np.float32)
    chunks = [glide[:8000], glide[:1600], 30 * glide[8000:16000], silence, glide]
    for chunk, together in zip(chunks, FRONT_ENDS[name](chunks), strict=True):
        (alone,) = FRONT_ENDS[name]([chunk])
        assert together.isfinite().all()
        assert (together - alone).norm() <= 0.02 * alone.norm()
