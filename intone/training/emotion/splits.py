"""Which speakers are trained on, which choose and calibrate, and which are kept for the test."""

from collections.abc import Sequence
from dataclasses import replace

from intone.errors import InputError
from intone.training.emotion.corpora import Clip

_HELD_OUT = {"test": 0.2, "validation": 0.15}


def split_by_speaker(clips: Sequence[Clip]) -> list[Clip]:
    """Give every clip a split, keeping any that the corpus gives.

    The choice depends on the speakers' names alone, so that an evaluation finds the same test speakers.

    Raises:
        InputError: the corpus puts one speaker in two splits.
    """
    splits: dict[str, str] = {}
    for clip in clips:
        if clip.split and splits.setdefault(clip.speaker_fingerprint(), clip.split) != clip.split:
            raise InputError(
                f"Speaker “{clip.speaker}” is in two splits, which would inflate every figure.",
                f"说话人“{clip.speaker}”同时出现在两个数据集划分中，这会使各项指标虚高。",
            )
    # Fingerprints are hashes, so their order is as good as a shuffle.
    speakers = sorted({clip.speaker_fingerprint() for clip in clips})
    given = set(splits.values())
    free = [speaker for speaker in speakers if splits.get(speaker, "train") == "train"]
    for split in ["validation"] if given else _HELD_OUT:
        if split not in given:
            for _ in range(min(len(free) - 1, max(1, round(_HELD_OUT[split] * len(speakers))))):
                splits[free.pop()] = split
    return [replace(clip, split=splits.get(clip.speaker_fingerprint(), "train")) for clip in clips]
