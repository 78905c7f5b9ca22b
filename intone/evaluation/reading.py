"""Measures a reading scorer against whatever labels a manifest has."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pypinyin import Style, pinyin
from sklearn.metrics import f1_score, roc_auc_score
from tqdm import tqdm

from intone.analysis.batch import run_each
from intone.analysis.reading import score_job
from intone.audio.decode import AudioSource
from intone.errors import InputError, IntoneError
from intone.evaluation.scores import score_errors
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import ReadingResult
from intone.training.reading.clips import SCALES, Clip, fingerprints, read_clips

Figures = dict[str, float]
Scored = Sequence[tuple[Clip, ReadingResult]]

_OLDEST_CHILD = 12


def evaluate_manifest(manifest: Path, *, scorer: str, split: str | None = None) -> Figures:
    """Figures for one split of a manifest. A recording that the scorer learned from never counts."""
    clips = read_clips(manifest)
    split = split or ("test" if any(clip.split == "test" for clip in clips) else None)
    clips = [clip for clip in clips if split is None or clip.split == split.lower()]
    learned = installed_registry().reading_scorer(scorer)[0].trained_on()
    unseen = [clip for clip in clips if learned.isdisjoint(fingerprints([clip]))]
    if not unseen:
        raise InputError(
            "No recording is left to measure: the split is empty, or the scorer was trained on all of it.",
            "没有可供评测的录音：该划分为空，或评分器已用其全部录音训练过。",
        )
    return {"left out as trained on": len(clips) - len(unseen), **evaluate_clips(unseen, scorer)}


def evaluate_clips(
    clips: Sequence[Clip], scorer: str, audio: Callable[[Clip], AudioSource] = lambda clip: clip.path
) -> Figures:
    """RMSE is on the raters' scale of 0 to 10, and shares are from 0 to 1."""
    outcomes = run_each(partial(score_job, scorer=scorer), ((audio(clip), clip.text) for clip in clips))
    scored = []
    for clip, outcome in zip(tqdm(clips, leave=False, mininterval=5), outcomes, strict=True):
        if isinstance(outcome, IntoneError):
            tqdm.write(f"{clip.path}: {outcome}", file=sys.stderr)
        else:
            scored.append((clip, outcome))
    figures = {"recordings": len(clips), "refused": 1 - len(scored) / len(clips)}
    if scored:
        children = [(clip, result) for clip, result in scored if clip.age and clip.age <= _OLDEST_CHILD]
        figures.update(_marks(scored))
        figures.update(_against_ratings(scored))
        figures.update((f"children's {name}", figure) for name, figure in _against_ratings(children))
        figures.update(_against_transcripts(scored))
    return figures


def _marks(scored: Scored) -> Iterator[tuple[str, float]]:
    words = [word for _, result in scored for word in result.words if word.status != "unjudged"]
    yield "words marked wrong", float(np.mean([word.status != "correct" for word in words]))
    if tones := [tone.correct for word in words for tone in word.tones]:
        yield "tones marked wrong", 1 - float(np.mean(tones))
    for scale in SCALES:
        yield f"mean {scale}", float(np.mean([getattr(result, scale) for _, result in scored]))


def _against_ratings(scored: Scored) -> Iterator[tuple[str, float]]:
    pairs = {
        scale: [
            (getattr(result, scale), clip.ratings[scale]) for clip, result in scored if scale in clip.ratings
        ]
        for scale in SCALES
    }
    pairs["word accuracy"] = [
        (word.score, rating.accuracy)
        for clip, result in scored
        if len(clip.words) == len(result.words)
        for word, rating in zip(result.words, clip.words, strict=True)
        if word.score is not None
    ]
    for name, scores in pairs.items():
        if scores and (errors := score_errors(*np.transpose(scores))):
            yield f"{name} RMSE", errors.rmse / 10
            if errors.r is not None:
                yield f"{name} r", errors.r


def _against_transcripts(scored: Scored) -> Iterator[tuple[str, float]]:
    """A syllable was mispronounced if, tone aside, it is no dictionary reading of its character."""
    marks = [
        (said.rstrip("12345") not in pinyin(word.text, Style.NORMAL, heteronym=True)[0], word)
        for clip, result in scored
        if len(clip.said) == len(result.words)
        for said, word in zip(clip.said, result.words, strict=True)
    ]
    wrong = [really_wrong for really_wrong, _ in marks]
    if 0 < sum(wrong) < len(wrong):
        yield "mispronunciation AUC", roc_auc_score(wrong, [-(word.score or 0) for _, word in marks])
        yield "mispronunciation F1", f1_score(wrong, [word.status != "correct" for _, word in marks])
