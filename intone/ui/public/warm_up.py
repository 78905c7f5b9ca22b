"""Loads the default models behind the first page, and lets an analysis show the encoder's download."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from intone.errors import IntoneError

_DELAY_SECONDS = 1.5
"""Lets the first page load before the imports take the processor."""

_log = logging.getLogger(__name__)
_downloads: list[Any] = []


class _WatchedBar(tqdm):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{**options, "disable": False})
        _downloads.append(self)


def start_warming() -> None:
    timer = threading.Timer(_DELAY_SECONDS, _warm)
    timer.daemon = True
    timer.start()


def wait_for_download(report: Callable[[float], object]) -> None:
    """Report the share of the encoder that has arrived, for as long as it is arriving."""
    while bars := list(_downloads):
        report(max(bar.n / (bar.total or float("inf")) for bar in bars))
        time.sleep(0.25)


def download_encoder() -> None:
    from intone.audio.encoder import REPOSITORY

    if not try_to_load_from_cache(REPOSITORY, "model.safetensors"):
        with suppress(Exception):  # The first analysis tries again, and says what is wrong.
            hf_hub_download(REPOSITORY, "model.safetensors", tqdm_class=_WatchedBar)
        _downloads.clear()


def _warm() -> None:
    from intone import recognise_emotion, score_reading
    from intone.examples import EXAMPLES

    download_encoder()
    try:
        recognise_emotion(EXAMPLES[0].path)
        for example in EXAMPLES:
            if example.kind == "reading":
                score_reading(example.path, example.text)
    except IntoneError as error:
        _log.warning("%s", error)
