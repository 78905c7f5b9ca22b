"""openSMILE's low-level descriptors. Its licence bars use in products, so it is an optional extra."""

import threading
from functools import cache
from typing import Any

import numpy as np

from intone.audio import SAMPLE_RATE, Samples
from intone.errors import ModelError

HOP = 160

# openSMILE's maintainers do not support threads.
_one_at_a_time = threading.Lock()
# It casts to 16 bits, where 1.0 would wrap round to -1.
_LOUDEST = 32767 / 32768


def low_level_descriptors(samples: Samples) -> Samples:
    """The 65 descriptors of ComParE 2016: (samples // HOP, 65)."""
    with _one_at_a_time:
        rows = _extractor()(samples.clip(-_LOUDEST, _LOUDEST), SAMPLE_RATE)[0].T
    # Its longest window leaves out the last few frames.
    return np.pad(np.nan_to_num(rows), ((0, len(samples) // HOP - len(rows)), (0, 0)), mode="edge")


@cache
def _extractor() -> Any:
    try:
        import opensmile
    except ImportError as error:
        raise ModelError(
            "The opensmile features need an extra, which is for research and teaching only. "
            'In Intone\'s folder: pip install ".[opensmile]"',
            "opensmile 特征需要安装扩展（仅限科研和教学使用）。"
            '请在 Intone 的文件夹中执行：pip install ".[opensmile]"',
        ) from error
    if not opensmile.__file__.isascii():
        raise ModelError(
            "openSMILE only runs from a folder whose path is plain ASCII. Install Intone in one.",
            "openSMILE 只能在纯英文路径下运行，请把 Intone 安装到这样的文件夹中。",
        )
    return opensmile.Smile(opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.LowLevelDescriptors)
