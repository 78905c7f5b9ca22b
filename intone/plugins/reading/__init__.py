"""The reading scorers: a plugin for each folder of weights, shipped or the user's own."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import get_args

from intone.errors import ModelError
from intone.folders import models_folder
from intone.messages import Language, Message
from intone.registry.contracts import ReadingPlugin, ReadingScorer
from intone.registry.discovery import BrokenPlugin
from intone.registry.weights import SHIPPED_FOLDER, WeightsFile, fingerprint

SHIPPED_SCORERS = SHIPPED_FOLDER / "reading"

_SUMMARIES = {
    "encoder": Message(
        "A phone recogniser on the Whisper encoder, with scores fitted to experts' ratings",
        "基于 Whisper 编码器的音素识别，评分按专家打分拟合",
    ),
    "spectrogram": Message(
        "The paper's DeepSpeech recogniser and LSTM with attention; weaker, but needs no download",
        "论文中的 DeepSpeech 识别器与带注意力的 LSTM；效果较弱，但无需下载",
    ),
}


def plugins() -> Iterator[ReadingPlugin | BrokenPlugin]:
    for folder in (*sorted(SHIPPED_SCORERS.glob("*/"), reverse=True), *sorted(own_scorers().glob("[!.]*/"))):
        try:
            yield _plugin(folder.name, scorer_files(folder))
        except (ModelError, KeyError, IndexError):
            yield BrokenPlugin(folder.name, "Its folder does not hold an Intone reading scorer.")


def own_scorers() -> Path:
    return models_folder() / "reading"


def scorer_files(folder: Path) -> dict[str, WeightsFile]:
    """One for each language, and one named `fluency` if that is a network of its own."""
    return {path.stem: WeightsFile.open(path) for path in sorted(folder.glob("*.safetensors"))}


def _plugin(name: str, files: Mapping[str, WeightsFile]) -> ReadingPlugin:
    languages = tuple(language for language in get_args(Language) if language in files)
    cards = [file.card for file in files.values()]
    return ReadingPlugin(
        name=name,
        summary=_SUMMARIES[files[languages[0]].card["features"]],
        licence=cards[0]["licence"],
        corpora=tuple(dict.fromkeys(corpus for card in cards for corpus in card["corpora"])),
        quality={name: figure for card in cards for name, figure in card.get("quality", {}).items()},
        weights_hash=fingerprint("".join(file.hash for file in files.values()).encode()),
        trained_on=cache(lambda: frozenset().union(*(file.trained_on() for file in files.values()))),
        languages=languages,
        load=partial(_load, files),
    )


def _load(files: Mapping[str, WeightsFile]) -> ReadingScorer:
    from intone.audio.encoder import shared_encoder
    from intone.plugins.reading.loading import load_model
    from intone.plugins.reading.scorer import Scorer

    if any(file.card["features"] == "encoder" for file in files.values()):
        shared_encoder()
    return Scorer(partial(load_model, files))
