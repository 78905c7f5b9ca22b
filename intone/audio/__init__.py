"""Decoding, speech detection, chunking, features and the shared encoder."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000

Samples = NDArray[np.float32]
"""Mono sound at `SAMPLE_RATE`."""
