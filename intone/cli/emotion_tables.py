"""An emotion report as plain-text tables."""

from collections.abc import Sequence

from intone.evaluation.emotion_report import EmotionReport, Estimate, ModelFigures

_HEADER = (
    *("model", "vote", "accuracy", "UA", "macro-F1", "ECE", "unsure", "rest right", "joined UA"),
    *("features s", "model s", "accuracy - GRU", "time / GRU"),
)


def print_report(report: EmotionReport) -> None:
    print(
        f"{report.corpus}, {report.split}: {report.clips} clips of {report.speakers} speakers, "
        f"also joined into {report.joined_clips} of 6-15 s. Per cent, with 95% intervals by speaker.\n"
    )
    _print_table([_HEADER, *map(_cells, report.figures)])
    for row in report.figures:
        print(f"\n{row.model}, {row.voting} vote: a row for each true label")
        counts = [(label, *line) for label, line in zip(row.labels, row.confusion, strict=True) if any(line)]
        _print_table([("", *row.labels), *counts])
    for warning in report.warnings:
        print(f"\nWarning. {warning}")


def _cells(row: ModelFigures) -> Sequence[str]:
    return (
        row.model,
        row.voting,
        *map(_with_interval, (row.accuracy, row.ua, row.macro_f1)),
        f"{row.calibration_error:.3f}",
        *map(_per_cent, (row.unsure_share, row.accuracy_when_sure, row.joined_ua)),
        f"{row.feature_seconds:.2f}",
        f"{row.seconds:.2f}",
        _per_cent(row.accuracy_over_gru),
        "" if row.time_over_gru is None else f"{row.time_over_gru:.2f}",
    )


def _with_interval(estimate: Estimate) -> str:
    ends = "" if estimate.low is None else f" ({_per_cent(estimate.low)}-{_per_cent(estimate.high)})"
    return _per_cent(estimate.value) + ends


def _per_cent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def _print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
