"""The features of every chunk of every clip, plain and disguised, cached so that a stopped run resumes."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from intone.analysis.emotion import MAX_SECONDS
from intone.audio.chunks import MARGIN_SECONDS, speech_chunks
from intone.audio.front_ends import FrontEnd
from intone.audio.recording import Recording, load_recording
from intone.errors import AudioError
from intone.folders import cache_folder
from intone.registry.weights import fingerprint
from intone.training.emotion.augment import disguise
from intone.training.emotion.corpora import Clip

_BLOCK = 256
_DISGUISED_MARGIN_SECONDS = (0.05, 0.5)


class Example(NamedTuple):
    clip: Clip
    features: Tensor
    """(steps, width), in half precision."""
    disguised: bool


def make_examples(clips: Sequence[Clip], front_end: FrontEnd, *, disguises: int, seed: int) -> list[Example]:
    """Examples of the clips as they are, and of `disguises` variants of each. Unusable clips are named."""
    blocks = [clips[start : start + _BLOCK] for start in range(0, len(clips), _BLOCK)]
    examples: list[Example] = []
    with tqdm(total=len(clips), desc="Features", unit="clip") as bar:
        for block in blocks:
            examples += _block_examples(block, front_end, disguises, seed)
            bar.update(len(block))
    return examples


def balanced_weights(examples: Sequence[Example], shares: Mapping[str, float]) -> Tensor:
    """Each corpus counts for its share, divided equally among its labels."""
    groups = [(example.clip.corpus, example.clip.label) for example in examples]
    sizes = Counter(groups)
    labels_in = Counter(corpus for corpus, _ in sizes)
    return torch.tensor([shares.get(group[0], 1) / labels_in[group[0]] / sizes[group] for group in groups])


def sample_steps(examples: Sequence[Example]) -> Tensor:
    """The steps of up to a thousand of the examples, which are enough for a mean and a spread."""
    return torch.cat([example.features for example in examples[:: 1 + len(examples) // 1000]]).float()


def save_whole(content: object, path: Path) -> None:
    """Write a cache file, of which an interruption leaves no half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    torch.save(content, unfinished)
    unfinished.replace(path)


def _block_examples(
    clips: Sequence[Clip], front_end: FrontEnd, disguises: int, seed: int
) -> Iterator[Example]:
    recordings = cache(lambda: dict(_recordings(clips)))
    contents = fingerprint("".join(clip.fingerprint() for clip in clips).encode())
    for variant in range(1 + disguises):
        variation = (variant, seed) if variant else MARGIN_SECONDS
        key = fingerprint(f"{contents} {front_end.settings} {variation}".encode())
        path = cache_folder() / "emotion" / f"features-{key}.pt"
        if not path.exists():
            random = np.random.default_rng([seed, variant, int(contents, 16)]) if variant else None
            save_whole(_features(recordings(), front_end, random), path)
        # Mapped, so that a corpus need not fit in memory.
        for index, features in torch.load(path, mmap=True):
            yield Example(clips[index], features, disguised=variant > 0)


def _recordings(clips: Sequence[Clip]) -> Iterator[tuple[int, Recording]]:
    for index, clip in enumerate(clips):
        try:
            yield index, load_recording(clip.path, max_seconds=MAX_SECONDS)
        except AudioError as error:
            tqdm.write(f"Left out {clip.path}: {error}", file=sys.stderr)


def _features(
    recordings: dict[int, Recording], front_end: FrontEnd, random: np.random.Generator | None
) -> list[tuple[int, Tensor]]:
    owners, chunks = [], []
    for index, recording in recordings.items():
        if random:
            recording = disguise(recording, random)
            spans = speech_chunks(recording, margin=random.uniform(*_DISGUISED_MARGIN_SECONDS))
        else:
            spans = speech_chunks(recording)
        owners += [index] * len(spans)
        chunks += [span.of(recording.samples) for span in spans]
    return [(owner, features.half()) for owner, features in zip(owners, front_end(chunks), strict=True)]
