"""A study's ratings, consensus and results as tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Literal, get_args

from sqlalchemy.orm import Session

from intone.evaluation.scores import ScoreErrors
from intone.files.spreadsheets import Cell, csv_bytes, xlsx_bytes
from intone.panel.rating_table import CANNOT_RATE
from intone.panel.report import Report, make_report, scales_of
from intone.panel.snapshot import ItemRow, Snapshot

TableName = Literal["ratings", "consensus", "agreement", "experts", "scorers"]
Rows = Iterator[list[Cell]]


def export_study(db: Session, study_id: str, table: TableName | None, *, anonymous: bool) -> bytes:
    """One table as CSV, or without `table` a workbook of them all.

    An anonymous export has numbers for recordings, readers and experts, and no notes or passages.
    """
    snapshot = Snapshot.read(db, study_id)
    reports = [make_report(db, snapshot, scale) for scale in scales_of(snapshot)]
    tables = _Tables(snapshot, reports, anonymous)
    if table is None:
        return xlsx_bytes({name: getattr(tables, name)() for name in get_args(TableName)})
    header, *rows = getattr(tables, table)()
    return csv_bytes(header, rows)


@dataclass
class _Tables:
    snapshot: Snapshot
    reports: list[Report]
    anonymous: bool

    def __post_init__(self) -> None:
        items = self.snapshot.rated
        self.recording = self._labels("Recording", (item.name for item in items))
        self.reader = self._labels("Reader", (item.reader for item in items if item.reader))
        names = self._labels("Expert", (expert.name for expert in self.snapshot.experts))
        self.expert = {expert.id: names[expert.name] for expert in self.snapshot.experts}
        # By label, or the order of the rows would give the names away.
        self.items: list[ItemRow] = sorted(items, key=lambda item: self.recording[item.name])

    def _labels(self, kind: str, names: Iterable[str]) -> dict[str, str]:
        """Numbers are in an order that only this study's id gives, and so are the same in every table."""
        order = sorted(set(names))
        if not self.anonymous:
            return {name: name for name in order}
        Random(f"{self.snapshot.study.id}{kind}").shuffle(order)
        return {name: f"{kind} {number:0{len(str(len(order)))}}" for number, name in enumerate(order, 1)}

    def ratings(self) -> Rows:
        yield ["recording", "expert", "round", "fluency", "accuracy", "repeat_fluency", "note"]
        for item in self.items:
            answered = (task for task in self.snapshot.ratings[item.id] if task.answered)
            for task in sorted(answered, key=lambda task: (task.round, self.expert[task.expert_id])):
                yield [
                    self.recording[item.name],
                    self.expert[task.expert_id],
                    task.round,
                    CANNOT_RATE.en if task.fluency is None else task.fluency,
                    task.accuracy,
                    self.snapshot.repeats.get((item.id, task.expert_id)) if task.round == 1 else None,
                    "" if self.anonymous else task.note,
                ]

    def consensus(self) -> Rows:
        columns = {str(report.scale): report.consensus for report in self.reports}
        for report in self.reports:
            for scorer in report.scorers:
                if scorer.points:
                    scores = {point.item: point.score for point in scorer.points}
                    columns[f"{scorer.plugin.name}_{report.scale}"] = scores
        yield ["recording", "reader", "age", "status", "round", "ratings", *columns, "text"]
        for item in self.items:
            verdict = self.snapshot.verdicts[item.id]
            yield [
                *(self.recording[item.name], self.reader.get(item.reader), item.age),
                *(verdict.status, verdict.round, len(verdict.ratings)),
                *_rounded(*(column.get(item) for column in columns.values())),
                "" if self.anonymous else item.passage,
            ]

    def agreement(self) -> Rows:
        yield ["scale", "statistic", "value", "low", "high", "recordings", "ratings"]
        for report in self.reports:
            found = report.agreement
            for name in ("icc_single", "icc_average", "alpha"):
                estimate = getattr(found, name)
                value, low, high = _rounded(estimate.value, *(estimate.interval or (None, None)))
                value = "undefined" if value is None else value
                yield [report.scale, name, value, low, high, found.recordings, found.ratings]

    def experts(self) -> Rows:
        yield ["scale", "expert", "ratings", "severity", "rmse_against_others", "repeats", "repeat_gap"]
        for report in self.reports:
            for expert in sorted(report.experts, key=lambda expert: self.expert[expert.id]):
                rmse = expert.against_others.rmse if expert.against_others else None
                repeats = (expert.repeats, expert.repeat_gap) if report.scale == "fluency" else (None, None)
                figures = _rounded(expert.ratings, expert.severity, rmse, *repeats)
                yield [report.scale, self.expert[expert.id], *figures]

    def scorers(self) -> Rows:
        yield [
            "scale",
            "scorer",
            "n",
            "rmse",
            "low",
            "high",
            "mae",
            "bias",
            "r",
            "learned_from",
            "refused",
            "not_run",
        ]
        for report in self.reports:
            for scorer in report.scorers:
                left_out = scorer.coverage.learned_from, scorer.coverage.refused, len(scorer.coverage.pending)
                yield [report.scale, scorer.plugin.name, *_error_cells(scorer.errors), *left_out]
            for name, errors in report.yardsticks.by_name().items():
                yield [report.scale, name, *_error_cells(errors), None, None, None]


def _error_cells(errors: ScoreErrors | None) -> list[Cell]:
    if errors is None:
        return [None] * 7
    interval = errors.rmse_interval or (None, None)
    return _rounded(errors.count, errors.rmse, *interval, errors.mae, errors.bias, errors.r)


def _rounded(*figures: float | None) -> list[Cell]:
    return [None if figure is None else round(figure, 4) + 0 for figure in figures]
