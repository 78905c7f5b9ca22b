"""Makes a network's probabilities mean what they say, on speakers it was not trained on."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.metrics import recall_score
from torch import Tensor

from intone.audio.front_ends import equal_length_batches
from intone.plugins.emotion.network import EmotionNetwork
from intone.training.emotion.corpora import Clip
from intone.training.emotion.examples import Example

_PLAIN_READING_NEUTRAL = 0.9
_TEMPERATURES = torch.logspace(-0.5, 1, 61)
_NEUTRAL_BIASES = torch.linspace(-2, 4, 121)


@torch.no_grad()
def calibrate(network: EmotionNetwork, examples: Sequence[Example], labels: Sequence[str]) -> float:
    """Set the network's temperature and, given plain reading, its leaning to neutral. Returns its UA."""
    clips = list(dict.fromkeys(example.clip for example in examples))
    numbers = {clip: number for number, clip in enumerate(clips)}
    owners = torch.tensor([numbers[example.clip] for example in examples])
    targets = torch.tensor([labels.index(clip.label) for clip in clips])
    rated = torch.tensor([not clip.assumed for clip in clips])
    logits = torch.empty(len(examples), len(labels))
    for batch in equal_length_batches([example.features for example in examples], 64):
        logits[batch] = network(torch.stack([examples[index].features for index in batch]))[0]

    def verdicts(logits: Tensor) -> Tensor:
        summed = torch.zeros(len(clips), len(labels)).index_add_(0, owners, logits.softmax(1))
        return summed / summed.sum(1, keepdim=True)

    bias = torch.zeros(len(labels))
    if not rated.all():
        for leaning in _NEUTRAL_BIASES:
            bias[labels.index("neutral")] = leaning
            if (
                _least_neutral_share(clips, verdicts(logits + bias).argmax(1) == targets)
                >= _PLAIN_READING_NEUTRAL
            ):
                break
    # Smoothed as in Platt scaling, so that a few clips, all right, do not justify certainty.
    truth = torch.nn.functional.one_hot(targets[rated], len(labels)).float()
    truth = (truth * len(truth) + 1) / (len(truth) + len(labels))
    temperature = max(
        _TEMPERATURES, key=lambda tried: float((truth * verdicts((logits + bias) / tried)[rated].log()).sum())
    )
    network.classify.bias.add_(bias).div_(temperature)
    network.classify.weight.div_(temperature)
    network.shortcut.div_(temperature)
    called = verdicts((logits + bias) / temperature).argmax(1)
    return float(recall_score(targets[rated], called[rated], labels=targets[rated].unique(), average="macro"))


def _least_neutral_share(clips: Sequence[Clip], right: Tensor) -> float:
    by_corpus = defaultdict(list)
    for clip, is_right in zip(clips, right.tolist(), strict=True):
        if clip.assumed:
            by_corpus[clip.corpus].append(is_right)
    return min(float(np.mean(answers)) for answers in by_corpus.values())
