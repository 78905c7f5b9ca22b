"""Loads the default models behind the first page, and lets an analysis show the encoder's download."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from intone.analysis.emotion import recognise_emotion
from intone.analysis.reading import score_reading
from intone.errors import IntoneError
from intone.examples import EMOTION_EXAMPLES, READING_EXAMPLES

_DELAY_SECONDS = 1.5
"""Lets the first page load before the imports take the processor."""
_PATIENCE_SECONDS = 15

_log = logging.getLogger(__name__)
_downloads: list[Any] = []
_fetching = threading.Event()


class _WatchedBar(tqdm):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{**options, "disable": False})
        _downloads.append(self)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For libraries and dictionaries. Each sweep of them for garbage would stall every page."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def start_warming() -> None:
    _fetching.set()
    timer = threading.Timer(_DELAY_SECONDS, _warm)
    timer.daemon = True
    timer.start()


def wait_for_download(report: Callable[[float], object]) -> None:
    """Report the share of the encoder that has arrived, for as long as it is arriving."""
    # Offline it may never begin, and some models do without it.
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while _fetching.is_set() and (_downloads or time.monotonic() < give_up):
        if _downloads:
            report(max(bar.n / (bar.total or float("inf")) for bar in _downloads))
        time.sleep(0.25)


def _download_encoder() -> None:
    from intone.audio.encoder import REPOSITORY

    if not try_to_load_from_cache(REPOSITORY, "model.safetensors"):
        with suppress(Exception):  # The first analysis tries again, and says what is wrong.
            hf_hub_download(REPOSITORY, "model.safetensors", tqdm_class=_WatchedBar)
    _fetching.clear()


def _warm() -> None:
    _download_encoder()
    try:
        with loading_for_good():
            recognise_emotion(EMOTION_EXAMPLES[0].path)
            for example in {example.language: example for example in READING_EXAMPLES}.values():
                score_reading(example.path, example.text)
    except IntoneError as error:
        _log.warning("%s", error)
