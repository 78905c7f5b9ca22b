"""`intone read`, `intone train reading` and `intone evaluate reading`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import get_args

from intone.cli import Commands
from intone.cli.output import print_results
from intone.errors import InputError
from intone.registry.reading_results import (
    DEFAULT_SCORER,
    MarkingRule,
    ReadingOptions,
    ReadingResult,
    Strictness,
)
from intone.registry.sound_names import written


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("read", help="score recordings of a passage read aloud")
    parser.add_argument("paths", nargs="*", metavar="PATH")
    passage = parser.add_mutually_exclusive_group(required=True)
    passage.add_argument("--text", help="the passage, in Mandarin or English")
    passage.add_argument("--text-file", type=Path, metavar="FILE")
    passage.add_argument("--manifest", type=Path, metavar="TABLE", help="columns: path, text")
    _add_scorer(parser)
    defaults = ReadingOptions()
    parser.add_argument("--rule", choices=get_args(MarkingRule), default=defaults.rule)
    parser.add_argument("--strictness", choices=get_args(Strictness), default=defaults.strictness)
    parser.add_argument("--tones", action="store_true", help="count a wrong Mandarin tone as an error")
    parser.add_argument(
        "--lambda",
        dest="fluency_weight",
        type=float,
        default=defaults.fluency_weight,
        metavar="WEIGHT",
        help="fluency's weight in the total, from 0 to 1 (%(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster, as tcp://HOST:8786")
    parser.set_defaults(run=_read)


def add_train(kinds: Commands) -> None:
    parser = kinds.add_parser("reading", help="adapt a scorer's recogniser to your own readers")
    parser.add_argument("manifest", type=Path, help="columns: path, text, speaker, and optionally split")
    parser.add_argument("--name", required=True, help="the new scorer's name")
    _add_scorer(parser)
    parser.add_argument("--epochs", type=int, default=6)
    parser.set_defaults(run=_train)
    _add_shipped(kinds, "retrain the built-in reading scorers").set_defaults(run=_train_shipped)


def add_evaluate(kinds: Commands) -> None:
    parser = kinds.add_parser("reading", help="measure a scorer on readings of known texts")
    parser.add_argument(
        "manifest",
        type=Path,
        help="columns: path, text, and optionally speaker, split, accuracy, fluency, total",
    )
    _add_scorer(parser)
    parser.add_argument("--split", help="only these rows (test, if the manifest has any)")
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.set_defaults(run=_evaluate)
    shipped = _add_shipped(kinds, "measure the built-in reading scorers on every corpus")
    shipped.add_argument("--part", choices=("sentences", "passages", "paper"), default="sentences")
    shipped.set_defaults(run=_evaluate_shipped)


def _add_scorer(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scorer", default=DEFAULT_SCORER, metavar="NAME", help="from `intone models` (%(default)s)"
    )


def _add_shipped(kinds: Commands, purpose: str) -> ArgumentParser:
    parser = kinds.add_parser("shipped-reading", help=purpose)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora's folders")
    return parser


def _read(options: Namespace) -> int:
    from intone.analysis.batch import run_each
    from intone.analysis.reading import score_job

    names, jobs = _jobs(options)
    marking = ReadingOptions(
        fluency_weight=options.fluency_weight,
        rule=options.rule,
        strictness=options.strictness,
        count_tones=options.tones,
    )
    outcomes = run_each(partial(score_job, scorer=options.scorer, options=marking), jobs, options.scheduler)
    return print_results(zip(names, outcomes, strict=True), as_json=options.json, describe=_describe)


def _jobs(options: Namespace) -> tuple[list[str], list[tuple[Path, str]]]:
    """Each recording's name as the user wrote it, and its file and passage."""
    if bool(options.paths) == bool(options.manifest):
        raise InputError(
            "Give either recordings with their text, or a manifest.", "请提供录音及其文本，或者一份清单。"
        )
    if options.manifest:
        from intone.files.tables import read_table

        rows = read_table(options.manifest, required=["path", "text"]).rows
        return [row["path"] for row in rows], [(row.path(), row["text"]) for row in rows]
    from intone.files.text import read_text

    text = read_text(options.text_file) if options.text_file else options.text
    return options.paths, [(Path(path), text) for path in options.paths]


def _describe(result: ReadingResult) -> str:
    lines = [
        f"accuracy {result.accuracy:.0f}, fluency {result.fluency:.0f}, total {result.total:.0f}, "
        f"{result.correct_per_minute:.0f} correct a minute, {result.completeness:.0f}% complete"
    ]
    for word in result.words:
        if word.status in ("mispronounced", "omitted"):
            slips = [
                written(sound.expected) + (f" heard as {written(sound.heard)}" if sound.heard else " dropped")
                for sound in word.sounds
                if sound.heard != sound.expected
            ]
            lines.append(f"{word.text}: {', '.join([word.status, *slips])}")
    for extra in result.extras:
        lines.append(f"{extra.start:.1f} s: {extra.kind.replace('_', '-')} {written(extra.heard)}")
    if result.language == "zh":
        lines.append("Mandarin experts have not yet checked the built-in fluency score.")
    return "\n  ".join(lines)


def _train(options: Namespace) -> None:
    from intone.plugins.reading import own_scorers
    from intone.training.reading.adapt import adapt_scorer

    _print_figures(
        adapt_scorer(options.manifest, name=options.name, base=options.scorer, epochs=options.epochs)
    )
    print(f"Saved in {own_scorers() / options.name}. Use it with --scorer {options.name}")


def _train_shipped(options: Namespace) -> None:
    from intone.training.reading.shipped import train_default, train_paper
    from intone.training.reading.spelling import train_spelling

    train_spelling()
    train_default(options.corpora)
    train_paper(options.corpora)


def _evaluate(options: Namespace) -> None:
    from intone.evaluation.reading import evaluate_manifest

    figures = evaluate_manifest(options.manifest, scorer=options.scorer, split=options.split)
    if options.json:
        print(json.dumps(figures))
    else:
        _print_figures(figures)


def _evaluate_shipped(options: Namespace) -> None:
    from intone.evaluation.reading_shipped import PARTS

    for title, figures in PARTS[options.part](options.corpora):
        print(f"\n{title}")
        _print_figures(figures)


def _print_figures(figures: Mapping[str, float]) -> None:
    for name, figure in figures.items():
        print(f"{name}: {figure:.4g}", flush=True)
