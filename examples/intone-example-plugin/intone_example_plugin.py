"""An example plugin. It measures how much loudness varies, and makes no claim to recognise emotion."""

from collections.abc import Sequence

import numpy as np

from intone.audio import Samples
from intone.messages import Message
from intone.registry.contracts import ChunkScore, EmotionPlugin


class Liveliness:
    def predict(self, chunks: Sequence[Samples]) -> list[ChunkScore]:
        scores = []
        for chunk in chunks:
            levels = np.array([part.std() for part in np.array_split(chunk, 30)])
            lively = min(1.0, float(levels.std() / (levels.mean() + 1e-9)))
            scores.append(ChunkScore([1 - lively, lively]))
        return scores


def plugins() -> list[EmotionPlugin]:
    return [
        EmotionPlugin(
            name="example-liveliness",
            summary=Message("An example: how much loudness varies.", "示例：音量起伏的大小。"),
            licence="MIT",
            labels=("steady", "lively"),
            load=Liveliness,
        )
    ]
