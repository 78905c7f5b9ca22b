from unittest.mock import Mock

import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from intone.audio import SAMPLE_RATE, download
from intone.audio.decode import decode
from intone.audio.encoder import REPOSITORY, shared_encoder
from intone.errors import ModelError
from intone.examples import READING_EXAMPLES


def test_the_encoder_matches_transformers():
    samples = np.resize(decode(READING_EXAMPLES[0].path, max_seconds=60).samples, 30 * SAMPLE_RATE)
    extractor = WhisperFeatureExtractor.from_pretrained(REPOSITORY)
    mel = extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
    with torch.no_grad():
        expected = WhisperModel.from_pretrained(REPOSITORY).encoder(mel, output_hidden_states=True)
    encoder = shared_encoder()
    ours = encoder.log_mel(torch.from_numpy(samples)[None])
    assert torch.allclose(ours.cpu(), mel, atol=1e-3)
    state = encoder.hidden_states(ours, [5])[:, :, 0].float().cpu()
    # The encoder may run in 16 bits.
    assert (state - expected.hidden_states[5]).norm() < 0.05 * expected.hidden_states[5].norm()


def test_merging_frames_inside_a_layer_equals_merging_them_after_it():
    samples = decode(READING_EXAMPLES[0].path, max_seconds=60).samples[: 3 * SAMPLE_RATE // 2]
    encoder = shared_encoder()
    mel = encoder.log_mel(torch.from_numpy(samples)[None])
    first = encoder.hidden_states(mel, [1])[:, :, 0].float().cpu()
    assert first.shape[1] % 2
    with torch.no_grad():
        second_layer = WhisperModel.from_pretrained(REPOSITORY).encoder.layers[1]
        expected = second_layer(torch.nn.functional.avg_pool2d(first, (2, 1), ceil_mode=True), None)[0]
    state = encoder.hidden_states(mel, [2], halved_after=[1])[0, :, 0].float().cpu()
    assert ((state - expected).norm(dim=-1) < 0.05 * expected.norm(dim=-1)).all()


def test_a_failed_download_names_what_works_offline(monkeypatch):
    monkeypatch.setattr(download, "try_to_load_from_cache", Mock(return_value=None))
    monkeypatch.setattr(download, "hf_hub_download", Mock(side_effect=OSError))
    with pytest.raises(ModelError, match=r"could not be downloaded.*deepspeech-lstm"):
        download.fetch_model_file(REPOSITORY, "model.safetensors")
