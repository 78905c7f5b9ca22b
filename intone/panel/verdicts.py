"""What a recording's ratings come to: the paper's rule of up to three rounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, Protocol

Status = Literal["waiting", "agreed", "disputed", "too_few", "unrateable", "dropped"]


class Answer(Protocol):
    """A recording given to an expert in one round."""

    @property
    def round(self) -> int: ...
    @property
    def answered(self) -> bool: ...
    @property
    def fluency(self) -> float | None: ...
    @property
    def accuracy(self) -> float | None: ...


@dataclass(frozen=True)
class Verdict:
    status: Status
    round: int = 0
    """The round in which the experts agreed, or else the last in which the recording was given out."""
    ratings: tuple[float, ...] = ()
    """That round's fluency ratings."""
    fluency: float | None = None
    """The consensus: the mean of the round in which the experts agreed."""
    accuracy: float | None = None

    @property
    def settled(self) -> bool:
        return self.status in ("agreed", "unrateable")


@dataclass(frozen=True)
class Rules:
    max_spread: float
    """The most by which the highest and lowest ratings may differ."""
    least_ratings: int
    open_round: int | None
    """None once the study has finished."""

    def verdict(self, answers: Sequence[Answer]) -> Verdict:
        last = max((answer.round for answer in answers), default=0)
        earlier = [answer for answer in answers if answer.round < last]
        answers = [answer for answer in answers if answer.round == last]
        fluency = tuple(answer.fluency for answer in answers if answer.fluency is not None)
        accuracy = [answer.accuracy for answer in answers if answer.accuracy is not None]
        answered = sum(answer.answered for answer in answers)
        spread = max((max(scale) - min(scale) for scale in (fluency, accuracy) if scale), default=0)
        status: Status
        if self.open_round is not None and (
            not last or (last == self.open_round and answered < len(answers))
        ):
            status = "waiting"
        elif answered - len(fluency) > len(answers) / 2:
            status = "unrateable"
        elif len(fluency) < self.least_ratings:
            # The lead may have allowed a wider spread since, rather than wait for this round.
            if earlier and (before := self.verdict(earlier)).status == "agreed":
                return before
            status = "dropped" if self.open_round is None else "too_few"
        elif round(spread, 6) > self.max_spread:
            status = "dropped" if self.open_round is None else "disputed"
        else:
            return Verdict("agreed", last, fluency, fmean(fluency), fmean(accuracy) if accuracy else None)
        return Verdict(status, last, fluency)
