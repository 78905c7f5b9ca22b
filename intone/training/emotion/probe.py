"""What a linear model of each chunk's mean features can tell the networks.

With a few dozen actors to learn from, a network left to itself learns the actors and their studio. The probe
gives it features in which those matter less, and soft labels that carry over better to other microphones.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from intone.training.emotion.examples import Example, sample_steps

_MOST_DIMENSIONS = 768
_RIDGE = 1.0
_CORPUS_PENALTY = 10.0


@dataclass(frozen=True)
class Probe:
    centre: Tensor
    scale: Tensor
    basis: Tensor
    """(width, dimensions). May shrink each direction by how much it varies among speech of one emotion."""
    slopes: Tensor
    bias: Tensor
    """With `slopes`, from a chunk's mean reduced features to logits."""
    probabilities: Tensor
    """(examples, classes)."""
    voices: Tensor
    """(examples, dimensions): where each example's speaker lies, emotion aside."""

    def reduce(self, features: Tensor) -> Tensor:
        return (features - self.centre) / self.scale @ self.basis


def fit_probe(examples: Sequence[Example], targets: Tensor, weights: Tensor, *, shrink: bool) -> Probe:
    """Linear discriminant analysis, blind to whatever tells one corpus from another.

    Without `shrink`, the features are only standardised on their way to the network.
    """
    means, centre, scale = _standard_means(examples, by_chunk=shrink)
    basis = torch.eye(len(centre))
    if shrink:
        torch.manual_seed(0)
        *_, basis = torch.svd_lowrank(means, min(_MOST_DIMENSIONS, *means.shape))
        means = means @ basis

    weights = weights / weights.sum()
    membership = one_hot(targets) * weights[:, None]
    class_means = (membership / membership.sum(0)).T @ means
    residuals = means - class_means[targets]
    variances, directions = torch.linalg.eigh(_nuisance(examples, residuals))
    whitening = directions * (_RIDGE / (variances + _RIDGE)).sqrt()
    voices, speakers = _group_means([example.clip.speaker_fingerprint() for example in examples], residuals)

    discriminants = (class_means @ whitening).T
    if shrink:
        basis, means, voices = basis @ whitening, means @ whitening, voices @ whitening
    else:
        discriminants = whitening @ discriminants
    slopes, bias = _logistic_regression(means @ discriminants, targets, weights)
    slopes = discriminants @ slopes
    return Probe(centre, scale, basis, slopes, bias, (means @ slopes + bias).softmax(1), voices[speakers])


def adopt_probe(examples: Sequence[Example], slopes: Tensor, bias: Tensor) -> Probe:
    """A linear model that is already fitted, from a chunk's mean features to logits."""
    means, centre, scale = _standard_means(examples, by_chunk=True)
    slopes, bias = scale[:, None] * slopes, bias + centre @ slopes
    probabilities = (means @ slopes + bias).softmax(1)
    return Probe(centre, scale, torch.eye(len(centre)), slopes, bias, probabilities, torch.zeros_like(means))


def _standard_means(examples: Sequence[Example], *, by_chunk: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Each example's mean features, less the centre and over the scale; then that centre and scale."""
    means = torch.stack([example.features.float().mean(0) for example in examples])
    steps = sample_steps(examples)
    centre = means.mean(0)
    scale = (torch.maximum(means.std(0), steps.std(0) / 3) if by_chunk else steps.std(0)).clamp(min=1e-3)
    return (means - centre) / scale, centre, scale


def _logistic_regression(scores: Tensor, targets: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Slopes and a bias for each class. Smoothed targets keep them finite on separable scores."""
    spread, classes = scores.std().clamp(min=1e-6), scores.shape[1]
    slopes, bias = torch.zeros(classes, classes, requires_grad=True), torch.zeros(classes, requires_grad=True)
    optimiser = torch.optim.LBFGS([slopes, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        losses = cross_entropy(
            scores / spread @ slopes + bias, targets, reduction="none", label_smoothing=0.01
        )
        total = losses @ weights
        total.backward()
        return total.detach()

    optimiser.step(loss)
    return slopes.detach() / spread, bias.detach()


def _nuisance(examples: Sequence[Example], residuals: Tensor) -> Tensor:
    """The covariance of what is not emotion: variation within one corpus and label, and between corpora."""
    corpora = [example.clip.corpus for example in examples]
    group_means, groups = _group_means([f"{e.clip.corpus}/{e.clip.label}" for e in examples], residuals)
    # A small corpus counts as much as a large one here, since it shows other ways for speech to vary.
    offsets, numbers = _group_means(corpora, residuals)
    weights = 1 / numbers.bincount()[numbers]
    within = residuals - group_means[groups]
    offsets -= offsets.mean(0)
    between = offsets.T @ offsets / len(offsets)
    return (within.T * weights / weights.sum()) @ within + _CORPUS_PENALTY * between


def _group_means(groups: Sequence[str], rows: Tensor) -> tuple[Tensor, Tensor]:
    """The mean of each group's rows, and each row's group number."""
    numbers = torch.from_numpy(np.unique(groups, return_inverse=True)[1])
    sizes = numbers.bincount()[:, None]
    return rows.new_zeros(len(sizes), rows.shape[1]).index_add_(0, numbers, rows) / sizes, numbers
