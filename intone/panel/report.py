"""A study's results: how the experts agree, and how far each scorer lies from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple, Protocol

from sqlalchemy.orm import Session

from intone.analysis.reading_totals import total_score
from intone.errors import InputError
from intone.evaluation.scores import ScoreErrors, score_errors
from intone.panel.agreement import Agreement, measure_agreement
from intone.panel.scoring import Coverage, coverage
from intone.panel.snapshot import ItemRow, Snapshot
from intone.registry.contracts import ReadingPlugin
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import ReadingOptions

Scale = Literal["fluency", "accuracy", "total"]
POINTS_PER_RATING = 10
"""A score of 100 is a rating of 10."""

_LAST_CHILD_AGE, _ADULT_AGE = 12, 18


class _Rated(Protocol):
    @property
    def fluency(self) -> float | None: ...
    @property
    def accuracy(self) -> float | None: ...


class Point(NamedTuple):
    item: ItemRow
    consensus: float
    score: float


@dataclass(frozen=True)
class ExpertResult:
    id: str
    name: str
    ratings: int
    severity: float | None
    against_others: ScoreErrors | None
    repeats: int
    repeat_gap: float | None
    """The mean difference between their two fluency ratings of a hidden repeat."""


@dataclass(frozen=True)
class Yardsticks:
    mean: ScoreErrors | None
    """Always predicting the mean consensus."""
    expert: ScoreErrors | None
    """Each first-round rating against the mean of the others."""

    def by_name(self) -> dict[str, ScoreErrors | None]:
        return {"always the mean": self.mean, "one expert against the others": self.expert}


@dataclass(frozen=True)
class ScorerResult:
    plugin: ReadingPlugin
    coverage: Coverage
    points: list[Point]
    errors: ScoreErrors | None
    yardsticks: Yardsticks | None
    """On this scorer's own recordings, if those are not all that were agreed."""

    def by_age(self) -> dict[str, ScoreErrors | None]:
        bands = defaultdict(list)
        for point in sorted(self.points, key=lambda point: point.item.age or float("inf")):
            bands[_age_band(point.item.age)].append(point)
        return {band: _errors(points) for band, points in bands.items()}

    def worst(self, count: int) -> list[Point]:
        return sorted(self.points, key=lambda point: -abs(point.score - point.consensus))[:count]


@dataclass(frozen=True)
class Report:
    """Everything is on the experts' scale of 0 to 10."""

    scale: Scale
    agreement: Agreement[str]
    """By experts' ids."""
    experts: list[ExpertResult]
    consensus: dict[ItemRow, float]
    yardsticks: Yardsticks
    scorers: list[ScorerResult]


def scales_of(snapshot: Snapshot) -> tuple[Scale, ...]:
    return ("fluency", "accuracy", "total") if snapshot.study.rates_accuracy else ("fluency",)


def make_report(db: Session, snapshot: Snapshot, scale: Scale = "fluency") -> Report:
    if scale not in scales_of(snapshot):
        raise InputError("This study rates only fluency.", "本评审只评流利度。")
    first = {
        item: {
            task.expert_id: rating
            for task in snapshot.ratings[item.id]
            if task.round == 1 and (rating := on_scale(task, scale)) is not None
        }
        for item in snapshot.rated
    }
    agreement = measure_agreement(
        (item.id, expert, rating) for item, given in first.items() for expert, rating in given.items()
    )
    consensus = {
        item: rating
        for item in snapshot.agreed
        if (rating := on_scale(snapshot.verdicts[item.id], scale)) is not None
    }
    against_others = {item: _against_others(item, given) for item, given in first.items()}

    def yardsticks(items: Sequence[ItemRow]) -> Yardsticks:
        mean = fmean(consensus[item] for item in items) if items else 0
        return Yardsticks(
            _errors([Point(item, consensus[item], mean) for item in items]),
            _errors([point for item in items for point in against_others[item].values()]),
        )

    scorers = []
    for plugin in installed_registry().reading_plugins.values():
        covered = coverage(db, snapshot.study.id, list(consensus), plugin)
        points = [
            Point(item, consensus[item], on_scale(score, scale, POINTS_PER_RATING) or 0)
            for item, score in covered.scored
        ]
        own = yardsticks([point.item for point in points]) if 1 < len(points) < len(consensus) else None
        scorers.append(ScorerResult(plugin, covered, points, _errors(points), own))

    experts = []
    gaps = _repeat_gaps(snapshot)
    for expert in snapshot.experts:
        own_gaps = gaps[expert.id]
        experts.append(
            ExpertResult(
                id=expert.id,
                name=expert.name,
                ratings=sum(expert.id in given for given in first.values()),
                severity=agreement.severity.get(expert.id),
                against_others=_errors([by[expert.id] for by in against_others.values() if expert.id in by]),
                repeats=len(own_gaps),
                repeat_gap=fmean(own_gaps) if own_gaps else None,
            )
        )
    return Report(scale, agreement, experts, consensus, yardsticks(list(consensus)), scorers)


def on_scale(rated: _Rated, scale: Scale, divisor: float = 1) -> float | None:
    """A rating, or with `divisor` a score, from 0 to 10. The total is the paper's, at its λ."""
    if scale != "total":
        value = getattr(rated, scale)
        return None if value is None else value / divisor
    if rated.accuracy is None or rated.fluency is None:
        return None
    to_points = POINTS_PER_RATING / divisor
    weight = ReadingOptions.fluency_weight
    return total_score(rated.accuracy * to_points, rated.fluency * to_points, weight) / POINTS_PER_RATING


def _against_others(item: ItemRow, given: dict[str, float]) -> dict[str, Point]:
    total, others = sum(given.values()), len(given) - 1
    return {expert: Point(item, (total - own) / others, own) for expert, own in given.items() if others}


def _repeat_gaps(snapshot: Snapshot) -> dict[str, list[float]]:
    gaps = defaultdict(list)
    for (item_id, expert_id), again in snapshot.repeats.items():
        for task in snapshot.ratings[item_id]:
            if (task.expert_id, task.round) == (expert_id, 1) and task.fluency is not None:
                gaps[expert_id].append(abs(again - task.fluency))
    return gaps


def _errors(points: Sequence[Point]) -> ScoreErrors | None:
    return score_errors(
        [point.score for point in points],
        [point.consensus for point in points],
        speakers=[point.item.speaker for point in points],
    )


def _age_band(age: float | None) -> str:
    if age is None:
        return "?"
    if int(age) <= _LAST_CHILD_AGE:
        return str(int(age))
    return f"{_LAST_CHILD_AGE + 1}-{_ADULT_AGE - 1}" if age < _ADULT_AGE else f"{_ADULT_AGE}+"
