"""`intone agreement`."""

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from intone.cli import Commands
from intone.errors import IntoneError

if TYPE_CHECKING:
    from intone.panel.agreement import Agreement

_STATISTICS = {"icc_single": "ICC(2,1)", "icc_average": "ICC(2,k)", "alpha": "Krippendorff's alpha"}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("agreement", help="measure how well experts agree in a table of ratings")
    parser.add_argument("table", help="columns: recording, expert, fluency; or one column for each expert")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_agreement)


def _agreement(options: Namespace) -> int:
    from intone.panel.agreement import measure_agreement
    from intone.panel.rating_table import read_ratings

    try:
        ratings = read_ratings(options.table)
    except IntoneError as error:
        if not options.json:
            raise
        print(json.dumps({"path": options.table, "error": str(error)}))
        return 1
    agreement = measure_agreement(
        (rating.recording, rating.expert, rating.fluency)
        for rating in ratings
        if rating.round == 1 and rating.fluency is not None
    )
    if options.json:
        print(json.dumps({"path": options.table, **agreement_fields(agreement)}))
    else:
        print_agreement(agreement)
    return 0


def agreement_fields(agreement: "Agreement[str]") -> dict[str, Any]:
    fields = dict(vars(agreement))
    for key in _STATISTICS:
        fields[key], fields[f"{key}_interval"] = fields[key].value, fields[key].interval
    return fields


def print_agreement(agreement: "Agreement[str]") -> None:
    print(f"{agreement.ratings} first-round ratings of {agreement.recordings} recordings rated twice or more")
    for key, label in _STATISTICS.items():
        estimate = getattr(agreement, key)
        figure = "undefined" if estimate.value is None else f"{estimate.value:z.3f}"
        print(f"{label}: {figure}{interval_text(estimate.interval)}")
    for expert, severity in sorted(agreement.severity.items()):
        print(f"Severity of {expert}: {severity:+z.2f}")


def interval_text(interval: tuple[float, float] | None) -> str:
    return " (95% interval {:z.3f} to {:z.3f})".format(*interval) if interval else ""
