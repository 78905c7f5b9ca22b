"""What a linear model of each chunk's mean features can tell the networks.

With a few dozen actors to learn from, a network left to itself learns the actors and their studio. The probe
gives it features in which those matter less, and soft labels that carry over better to other microphones.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from intone.training.emotion.examples import Example

_MOST_DIMENSIONS = 640
_RIDGE = 1.0
_CORPUS_PENALTY = 10.0


@dataclass(frozen=True)
class Probe:
    centre: Tensor
    scale: Tensor
    basis: Tensor
    """(width, dimensions). It shrinks each direction by how much it varies among speech of one emotion."""
    probabilities: Tensor
    """(examples, classes)."""

    def reduce(self, features: Tensor) -> Tensor:
        return (features - self.centre) / self.scale @ self.basis


def fit_probe(examples: Sequence[Example], targets: Tensor, weights: Tensor) -> Probe:
    """Linear discriminant analysis, blind to whatever tells one corpus from another."""
    means = torch.stack([example.features.float().mean(0) for example in examples])
    centre = means.mean(0)
    scale = _spread(examples, means)
    means = (means - centre) / scale
    principal = torch.linalg.eigh(means.T @ means).eigenvectors[:, -_MOST_DIMENSIONS:]
    means = means @ principal

    rated = torch.tensor([not example.clip.assumed for example in examples])
    weights = weights * rated / weights[rated].sum()
    membership = torch.nn.functional.one_hot(targets) * weights[:, None]
    class_means = (membership / membership.sum(0)).T @ means
    residuals = means - class_means[targets]
    offsets = _corpus_offsets(examples, residuals)
    nuisance = (residuals.T * weights) @ residuals + _CORPUS_PENALTY * offsets.T @ offsets / len(offsets)
    variances, directions = torch.linalg.eigh(nuisance)
    whitening = directions * (_RIDGE / (variances + _RIDGE)).sqrt()

    scores = (means @ whitening @ (class_means @ whitening).T).numpy()
    classifier = LogisticRegression(C=1e4, max_iter=1000).fit(scores, targets, sample_weight=1000 * weights)
    return Probe(centre, scale, principal @ whitening, torch.tensor(classifier.predict_proba(scores)).float())


def _spread(examples: Sequence[Example], means: Tensor) -> Tensor:
    """Each feature's spread between chunks, but not so far under its spread between steps as to blow it up."""
    steps = torch.cat([example.features for example in examples[:: 1 + len(examples) // 1000]]).float()
    return torch.maximum(means.std(0), steps.std(0) / 3).clamp(min=1e-3)


def _corpus_offsets(examples: Sequence[Example], residuals: Tensor) -> Tensor:
    """Where each corpus's speech lies, emotion aside. With one corpus, that is nowhere."""
    corpora = [example.clip.corpus for example in examples]
    offsets = torch.stack(
        [
            residuals[torch.tensor([corpus == name for corpus in corpora])].mean(0)
            for name in sorted(set(corpora))
        ]
    )
    return offsets - offsets.mean(0)
