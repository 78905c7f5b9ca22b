from importlib.metadata import distribution

import numpy as np
import pytest
import torch

from intone.audio import SAMPLE_RATE
from intone.audio.decode import decode
from intone.audio.voice_activity import FRAME, speech_probabilities
from intone.examples import READING_EXAMPLES


@pytest.mark.filterwarnings("ignore:.*torch.jit.load")
def test_the_probabilities_are_those_of_sileros_own_program():
    samples = np.resize(decode(READING_EXAMPLES[0].path, max_seconds=60).samples, 1100 * FRAME)
    theirs = torch.jit.load(distribution("silero-vad").locate_file("silero_vad/data/silero_vad.jit"))
    with torch.no_grad():
        expected = [float(theirs(frame, SAMPLE_RATE)) for frame in torch.from_numpy(samples).split(FRAME)]
    assert speech_probabilities(samples) == pytest.approx(expected, abs=1e-3)
