"""Adapts a scorer's recogniser to a user's own readers, as a new scorer."""

import re
import shutil
import tempfile
from pathlib import Path

from intone.errors import InputError
from intone.plugins.reading import SHIPPED_SCORERS, own_scorers, scorer_files
from intone.plugins.reading.loading import load_model
from intone.registry.discovery import installed_registry
from intone.registry.weights import WeightsFile
from intone.training.reading.clips import fingerprints, hold_out, read_clips
from intone.training.reading.recognisers import Recipe, fit_recogniser, phone_error

# Low, so that a few hours of one school's voices do not wash out what the recogniser knows.
_RATE = 3e-4


def adapt_scorer(manifest: Path, *, name: str, base: str, epochs: int) -> dict[str, float]:
    """Train on a manifest's readings, and return the phone error on held-out speakers before and after."""
    folder = _new_folder(name)
    files = scorer_files(SHIPPED_SCORERS / base) or scorer_files(own_scorers() / base)
    if not files or epochs < 1:
        raise InputError(
            "Training needs at least one epoch, and a built-in scorer or one trained from it to start from.",
            "训练至少需要一轮，并且须以内置评分器或由其训练出的评分器为起点。",
        )
    clips = [clip for clip in read_clips(manifest) if clip.split != "test"]
    if not clips:
        raise InputError(
            "Every row is in the test split, which is never trained on.", "所有行都属于测试集，不能用于训练。"
        )
    figures: dict[str, float] = {}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        for part, file in files.items():
            # The base's figures no longer describe this scorer.
            tensors, card, learned = file.tensors(), {**file.card, "quality": {}}, file.trained_on()
            if spoken := [clip for clip in clips if clip.passage.language == part]:
                language = spoken[0].passage.language
                training, validation = hold_out(spoken, 0, 6)
                start = load_model(files, language).recogniser
                recipe = Recipe(type(start), language, epochs, variants=2, rate=_RATE)
                recogniser = fit_recogniser(recipe, training, start)
                quality = {f"{part} validation phone error": phone_error(recogniser, validation)}
                figures |= {
                    f"{part} validation phone error before": phone_error(start, validation),
                    **quality,
                }
                tensors |= recogniser.state_dict()
                card |= {"quality": quality, "corpora": [*card["corpora"], manifest.name]}
                learned |= fingerprints(training)
            WeightsFile.save(Path(scratch) / name / file.path.name, tensors, card, learned)
        shutil.move(Path(scratch) / name, folder)
    return figures


def _new_folder(name: str) -> Path:
    registry = installed_registry()
    registry.refresh()
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise InputError(
            "A name may hold only letters, digits and hyphens.", "名称只能包含文字、数字和连字符。"
        )
    if name in registry.reading_plugins | registry.emotion_plugins or (own_scorers() / name).exists():
        raise InputError(f"A model named “{name}” already exists.", f"已存在名为“{name}”的模型。")
    return own_scorers() / name
