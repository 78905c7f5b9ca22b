"""From labelled clips to weights files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from intone.audio.front_ends import FRONT_ENDS
from intone.errors import InputError
from intone.folders import cache_folder, models_folder
from intone.plugins.emotion import SHIPPED_MODELS, TUNING_FILES
from intone.plugins.emotion.backend import tuned_front_end
from intone.registry.discovery import installed_registry
from intone.registry.emotion_names import CELLS, DEFAULT_FEATURES, split_name
from intone.registry.weights import WeightsFile, fingerprint
from intone.training.emotion.calibrate import calibrate
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.examples import balanced_weights, make_examples
from intone.training.emotion.fit import Lesson, Recipe, fit_network
from intone.training.emotion.probe import adopt_probe, fit_probe
from intone.training.emotion.splits import split_by_speaker

RECIPES = {
    "whisper": Recipe(
        disguises=5,
        epochs=15,
        learning_rate=1e-3,
        mixed=0.4,
        shrunk=True,
        distilled=0.4,
        shortcut=0.5,
        swapped=0.3,
    ),
    "acoustic": Recipe(disguises=2, epochs=25, learning_rate=3e-3, mixed=0.2),
    "opensmile": Recipe(disguises=0, epochs=10, learning_rate=2e-3, mixed=0.4, shortcut=0.3),
}


def train_emotion(
    source: Path,
    *,
    name: str | None = None,
    features: str = DEFAULT_FEATURES,
    cells: Sequence[str] = tuple(CELLS),
    labels: Sequence[str] = (),
    epochs: int | None = None,
    disguises: int | None = None,
    seed: int = 0,
) -> list[WeightsFile]:
    """Train models named `<name>-<cell>` on a corpus, and offer them in the registry.

    Args:
        source: A manifest (path, emotion, speaker, and optionally split), or a known corpus's folder.
        name: By default the corpus's and the features', or plain "opensmile", which ships no weights.
        features: whisper, acoustic or opensmile.
        cells: With all four, their ensemble is offered too.
        labels: The emotions to learn, if not all of the corpus's.
        epochs: Passes over the corpus.
        disguises: Variants of each training clip in another voice, room and microphone.
        seed: Fixes the variants and the networks' training. The split does not depend on it.

    Raises:
        IntoneError: the corpus or the name cannot be used.
    """
    clips = split_by_speaker(read_corpus(source, labels))
    if name is None:
        corpus = re.sub(r"\W+", "-", clips[0].corpus.lower()).strip("-")[:40] or "own"
        name = features if features == "opensmile" else f"{corpus}-{features}"
    _check_name(name)
    recipe = RECIPES[features]
    if epochs is not None:
        recipe = replace(recipe, epochs=epochs)
    if disguises is not None:
        recipe = replace(recipe, disguises=disguises)
    files = train_family(
        clips,
        models_folder() / "emotion" / name,
        features=features,
        cells=cells,
        recipe=recipe,
        licence="Research and teaching only (openSMILE)" if features == "opensmile" else "That of its corpus",
        seed=seed,
    )
    installed_registry().refresh()
    return files


def train_family(
    clips: Sequence[Clip],
    family: Path,
    *,
    features: str,
    cells: Sequence[str],
    recipe: Recipe,
    licence: str,
    seed: int = 0,
    shares: Mapping[str, float] | None = None,
    tuned: bool = False,
) -> list[WeightsFile]:
    """Write `<family>-<cell>.safetensors` for each cell.

    `shares` says how much each corpus counts. If `tuned`, the networks read the shipped tuning of the
    front end, and lean on its linear model.
    """
    training, validation = (
        [clip for clip in clips if clip.split == split] for split in ("train", "validation")
    )
    labels = sorted({clip.label for clip in clips})
    _check_enough(training, validation, labels)
    front_end = tuned_front_end(features) if tuned else FRONT_ENDS[features]
    examples = make_examples(training, front_end, disguises=recipe.disguises, seed=seed)
    held_out = make_examples(validation, front_end, disguises=0, seed=seed)
    _check_enough([example.clip for example in examples], [example.clip for example in held_out], labels)
    targets = torch.tensor([labels.index(example.clip.label) for example in examples])
    weights = balanced_weights(examples, shares or {})
    if tuned:
        tensors = WeightsFile.open(TUNING_FILES[features]).tensors()
        probe = adopt_probe(examples, tensors["slopes"], tensors["bias"])
    else:
        probe = fit_probe(examples, targets, weights, shrink=recipe.shrunk)
    lesson = Lesson(examples, targets, weights, probe, recipe)
    seen = [mark for clip in training for mark in (clip.fingerprint(), clip.speaker_fingerprint())]
    run = fingerprint(repr((seen, targets.tolist(), front_end.settings, recipe, shares, seed)).encode())
    checkpoints = {cell: cache_folder() / "emotion" / f"checkpoint-{run}-{cell}.pt" for cell in cells}
    files = []
    for cell, checkpoint in checkpoints.items():
        network = fit_network(lesson, cell, seed=seed + list(CELLS).index(cell), checkpoint=checkpoint)
        card = {
            "cell": cell,
            "labels": labels,
            "features": features,
            "tuned": tuned,
            "feature_settings": front_end.settings,
            "corpora": list(dict.fromkeys(clip.corpus for clip in training)),
            "licence": licence,
            "quality": {"validation UA": calibrate(network, held_out, labels)},
        }
        path = family.with_name(f"{family.name}-{cell}.safetensors")
        files.append(WeightsFile.save(path, network.state_dict(), card, seen))
    for checkpoint in checkpoints.values():
        checkpoint.unlink(missing_ok=True)
    return files


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w-]{0,59}", name) or split_name(f"{name}-gru")[0] != name:
        raise InputError(
            "A model's name is up to 60 letters, digits and hyphens, and does not end in “-bi”.",
            "模型名称最多 60 个字符，只能包含文字、数字和连字符，且不能以“-bi”结尾。",
        )
    if (SHIPPED_MODELS / f"{name.lower()}-gru.safetensors").exists():
        raise InputError(f"“{name}” is the name of built-in models.", f"“{name}”是内置模型的名称。")


def _check_enough(training: Sequence[Clip], validation: Sequence[Clip], labels: Sequence[str]) -> None:
    if len(labels) < 2:
        raise InputError("Training needs at least two emotions.", "训练至少需要两种情绪。")
    if not training or not validation:
        raise InputError(
            "Training needs usable recordings of at least two speakers outside the test split.",
            "除测试集外，训练至少需要两位说话人的可用录音。",
        )
    if missing := ", ".join(sorted(set(labels) - {clip.label for clip in training})):
        raise InputError(
            f"No training speaker has a usable recording of: {missing}. Add some, or choose with --labels.",
            f"训练集中没有这些情绪的可用录音：{missing}。请补充录音，或用 --labels 选择类别。",
        )
