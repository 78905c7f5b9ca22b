"""`intone emotion`, `intone train emotion` and `intone evaluate emotion`."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from intone.cli import Commands
from intone.cli.output import print_results
from intone.errors import InputError
from intone.registry.emotion_names import CELLS, DEFAULT_FEATURES, DEFAULT_MODEL, ENSEMBLE, FEATURES, MODELS
from intone.registry.emotion_results import EmotionResult


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("emotion", help="recognise the emotion in recordings")
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{', '.join(MODELS)}, or a name from `intone models` (%(default)s)",
    )
    parser.add_argument("--features", choices=FEATURES, default=DEFAULT_FEATURES)
    parser.add_argument("--voting", choices=("soft", "hard"), default="soft")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON Lines")
    output.add_argument("--timeline", choices=("csv", "audacity"), help="print one recording's timeline")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster, as tcp://HOST:8786")
    parser.set_defaults(run=_recognise)


def add_train(kinds: Commands) -> None:
    parser = kinds.add_parser("emotion", help="train emotion models; a stopped run resumes")
    _add_corpus(parser)
    parser.add_argument("--name", help="the models are called NAME-gru and so on")
    parser.add_argument(
        "--model", choices=MODELS, default=ENSEMBLE, help="one cell, or all four (the default)"
    )
    parser.add_argument("--features", choices=FEATURES, default=DEFAULT_FEATURES)
    parser.add_argument("--epochs", type=_at_least(1))
    parser.add_argument("--disguises", type=_at_least(0), help="augmented variants of each clip")
    parser.add_argument("--seed", type=_at_least(0), default=0)
    parser.set_defaults(run=_train)
    shipped = kinds.add_parser("shipped-emotion", help="retrain and measure the built-in emotion models")
    shipped.add_argument("corpora", type=Path, help="the folder that holds the corpora's folders")
    shipped.set_defaults(run=_train_shipped)


def add_evaluate(kinds: Commands) -> None:
    parser = kinds.add_parser("emotion", help="compare emotion models and votes on a corpus")
    _add_corpus(parser)
    parser.add_argument(
        "--model", action="append", default=[], help="as for `intone emotion`; repeatable (all)"
    )
    parser.add_argument(
        "--features", choices=FEATURES, help="as for `intone emotion`; alone, its five models"
    )
    parser.add_argument("--split", choices=("train", "validation", "test", "all"))
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
    parser.set_defaults(run=_evaluate)
    shipped = kinds.add_parser("shipped-emotion", help="measure the default model on every corpus")
    shipped.add_argument("corpora", type=Path, help="the folder that holds the corpora's folders")
    shipped.set_defaults(run=_evaluate_shipped)


def _add_corpus(parser: ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        type=Path,
        help="a manifest (path, emotion, speaker), or the folder of IEMOCAP, CREMA-D, RAVDESS or EmoDB",
    )
    parser.add_argument(
        "--labels", type=lambda text: text.split(","), default=[], help="keep only these, as in angry,sad"
    )


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= 1_000_000_000:
            raise ArgumentTypeError(f"must be from {least} to a billion")
        return int(text)

    return number


def _recognise(options: Namespace) -> int:
    from intone.analysis.batch import run_each
    from intone.analysis.emotion import recognise_emotion

    recognise = partial(
        recognise_emotion, model=options.model, features=options.features, voting=options.voting
    )
    if options.timeline:
        return _print_timeline(options, recognise)
    outcomes = zip(options.paths, run_each(recognise, options.paths, options.scheduler), strict=True)
    return print_results(outcomes, as_json=options.json, describe=_describe)


def _print_timeline(options: Namespace, recognise: Callable[[str], EmotionResult]) -> int:
    from intone.analysis.emotion_export import as_audacity_labels, as_csv

    if len(options.paths) > 1:
        raise InputError("--timeline takes one recording.", "--timeline 只能用于一段录音。")
    export = as_csv if options.timeline == "csv" else as_audacity_labels
    sys.stdout.buffer.write(export(recognise(options.paths[0])))
    return 0


def _describe(result: EmotionResult) -> str:
    shares = ", ".join(f"{label} {share:.0%}" for label, share in result.probabilities.items())
    return f"{'unsure, perhaps ' * result.unsure}{result.label} ({shares})"


def _train(options: Namespace) -> None:
    from intone.training.emotion.train import train_emotion

    files = train_emotion(
        options.corpus,
        name=options.name,
        features=options.features,
        cells=list(CELLS) if options.model == ENSEMBLE else [options.model],
        labels=options.labels,
        epochs=options.epochs,
        disguises=options.disguises,
        seed=options.seed,
    )
    for file in files:
        print(f"{file.path.stem}: validation UA {file.card['quality']['validation UA']:.1%}, in {file.path}")


def _train_shipped(options: Namespace) -> None:
    from intone.evaluation.emotion_shipped import record_shipped_figures
    from intone.training.emotion.shipped import train_shipped

    train_shipped(options.corpora)
    record_shipped_figures(options.corpora)


def _evaluate(options: Namespace) -> None:
    from tqdm import tqdm

    from intone.analysis.emotion_models import whole_name
    from intone.cli.emotion_tables import print_report
    from intone.evaluation.emotion import evaluate_emotion

    models = options.model or (MODELS if options.features else ())
    names = [whole_name(model, options.features or DEFAULT_FEATURES) for model in models]
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False) as bar:
        report = evaluate_emotion(
            options.corpus,
            models=names,
            split=options.split,
            labels=options.labels,
            progress=lambda share: bar.update(share - bar.n),
        )
    if options.json:
        print(json.dumps(asdict(report)))
    else:
        print_report(report)


def _evaluate_shipped(options: Namespace) -> None:
    from intone.evaluation.emotion_shipped import default_model_figures

    for name, value in default_model_figures(options.corpora):
        print(f"{name}: {value:.3f}", flush=True)
