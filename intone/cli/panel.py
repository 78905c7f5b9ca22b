"""`intone panel`: a study's work that needs no browser."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from intone.cli import Commands
from intone.cli.agreement import agreement_fields, interval_text, print_agreement
from intone.errors import InputError
from intone.registry.reading_results import DEFAULT_SCORER

if TYPE_CHECKING:
    from intone.db.store import Store
    from intone.evaluation.scores import ScoreErrors
    from intone.panel.scoring import Progress

Action = Callable[["Store", Namespace], int | None]


def add_commands(commands: Commands) -> None:
    panel = commands.add_parser("panel", help="fill an expert panel's study, report on it and learn from it")
    actions = panel.add_subparsers(required=True, metavar="ACTION")

    def add(name: str, action: Action, summary: str) -> ArgumentParser:
        parser = actions.add_parser(name, help=summary, description=summary)
        parser.add_argument("study", help="the study's name")
        parser.set_defaults(run=lambda options: _with_store(action, options))
        return parser

    parser = add("add", _add, "add a manifest's recordings to a study, which is made if new")
    parser.add_argument("manifest", help="columns: path, text, and optionally id, speaker, age")
    parser = add("import", _import, "import ratings into a study, which is made if new")
    parser.add_argument("table", help="columns: recording, expert, fluency; or one column for each expert")
    parser.add_argument("--max-spread", type=float, help="the largest spread that counts as agreement")
    parser = add("report", _report, "run every scorer, and print agreement and errors")
    parser.add_argument("--scale", choices=["fluency", "accuracy", "total"], default="fluency")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser = add("learn", _learn, "fit a new scorer's fluency to the study's consensus")
    parser.add_argument(
        "--base", default=DEFAULT_SCORER, help="the scorer to start from (default: %(default)s)"
    )
    parser.add_argument("--name", default="", help="the new scorer's name (default: panel-1 and so on)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser = add("export", _export, "write ratings, consensus and results")
    parser.add_argument("file", type=Path, help="a new .xlsx file for every table, or .csv for one")
    tables = ["ratings", "consensus", "agreement", "experts", "scorers"]
    parser.add_argument("--table", choices=tables, default="ratings", help="the table for a .csv file")
    parser.add_argument("--anonymous", action="store_true", help="leave out names, notes and passages")


def _with_store(action: Action, options: Namespace) -> int | None:
    from intone.db.store import Store

    with closing(Store.open()) as store:
        return action(store, options)


def _study_id(store: "Store", options: Namespace, *, create: bool = False) -> str:
    from intone.panel.studies import study_named

    with store.transaction() as db:
        return study_named(db, options.study, create=create).id


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    from tqdm import tqdm

    with tqdm(desc="Scoring", unit=" recordings", leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def _add(store: "Store", options: Namespace) -> int:
    from intone.files.tables import read_table
    from intone.panel.intake import add_manifest

    read_table(options.manifest, required=["path", "text"])  # A bad manifest must leave no empty study.
    intake = add_manifest(store, _study_id(store, options, create=True), options.manifest)
    for fault in intake.faults:
        print(fault, file=sys.stderr)
    print(intake.summary())
    return 1 if intake.faults else 0


def _import(store: "Store", options: Namespace) -> None:
    from intone.panel.importing import import_ratings
    from intone.panel.rating_table import TOP_RATING, read_ratings_and_faults
    from intone.panel.studies import study_named

    ratings, faults = read_ratings_and_faults(options.table)
    with store.transaction() as db:
        study = study_named(db, options.study, create=True)
        if options.max_spread is not None:
            if not 0 <= options.max_spread <= TOP_RATING:
                raise InputError("The spread must be from 0 to 10.", "分差必须在 0 到 10 之间。")
            study.max_spread = options.max_spread
        imported = import_ratings(db, study.id, ratings, faults)
    print(f"New ratings imported: {imported}.")


def _report(store: "Store", options: Namespace) -> None:
    from intone.panel.report import make_report
    from intone.panel.scoring import score_study
    from intone.panel.snapshot import Snapshot

    study_id = _study_id(store, options)
    with _progress_bar() as progress:
        score_study(store, study_id, progress)
    with store.reading() as db:
        snapshot = Snapshot.read(db, study_id)
        report = make_report(db, snapshot, options.scale)
    severity = {expert.name: expert.severity for expert in report.experts if expert.severity is not None}
    agreement = replace(report.agreement, severity=severity)
    errors = {scorer.plugin.name: scorer.errors for scorer in report.scorers} | report.yardsticks.by_name()
    withheld = {scorer.plugin.name: scorer.coverage.learned_from for scorer in report.scorers}
    if options.json:
        figures = {name: found and asdict(found) for name, found in errors.items()}
        fields = {"agreed": len(report.consensus), "errors": figures, "learned_from": withheld}
        print(json.dumps(agreement_fields(agreement) | fields))
        return
    print_agreement(agreement)
    print(f"\nAgainst the consensus on {len(report.consensus)} of {len(snapshot.rated)} recordings:")
    for name, found in errors.items():
        left_out = f"; {withheld[name]} that it learned from are left out" if withheld.get(name) else ""
        print(f"{name}: {_errors_text(found)}{left_out}")


def _errors_text(errors: "ScoreErrors | None") -> str:
    if errors is None:
        return "no figure"
    r = "undefined" if errors.r is None else f"{errors.r:.3f}"
    return (
        f"RMSE {errors.rmse:.3f}{interval_text(errors.rmse_interval)}, "
        f"MAE {errors.mae:.3f}, bias {errors.bias:+z.3f}, r {r}, n {errors.count}"
    )


def _learn(store: "Store", options: Namespace) -> None:
    from intone.panel.learning import learn

    with _progress_bar() as progress:
        learned = learn(store, _study_id(store, options), options.base, options.name, progress)
    print(json.dumps(asdict(learned)) if options.json else learned.message())


def _export(store: "Store", options: Namespace) -> None:
    from intone.panel.exporting import export_study

    if (ending := options.file.suffix.lower()) not in (".xlsx", ".csv"):
        raise InputError("The file's name must end in .xlsx or .csv.", "文件名必须以 .xlsx 或 .csv 结尾。")
    table = None if ending == ".xlsx" else options.table
    study_id = _study_id(store, options)
    with store.reading() as db:
        content = export_study(db, study_id, table, anonymous=options.anonymous)
    try:
        with options.file.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(
            f"“{options.file}” cannot be written: {error.strerror}.",
            f"无法写入“{options.file}”：{error.strerror}。",
        ) from error
