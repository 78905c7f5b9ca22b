"""How the shipped scorers are made from the corpora."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from torch import Tensor

from intone.files.tables import read_table
from intone.plugins.reading import SHIPPED_SCORERS
from intone.plugins.reading.evidence import phrase_evidence, timing
from intone.plugins.reading.loading import NETWORKS
from intone.plugins.reading.networks import DeepSpeech, EncoderHead, Recogniser
from intone.plugins.reading.paper import FluencyNetwork, phrase_spectrogram
from intone.plugins.reading.raters import Calibration, ExpertRater
from intone.plugins.reading.regression import Linear
from intone.registry.weights import WeightsFile
from intone.training.reading.calibration import Traced, calibrate, fit_probe, trace_clips
from intone.training.reading.clips import Clip, fingerprints, hold_out, read_clips
from intone.training.reading.fluency_networks import Rated, train_fluency
from intone.training.reading.recognisers import Recipe, fit_recogniser
from intone.training.reading.regressions import fit_expert_rater, fit_timing

DEFAULT_FOLDER, PAPER_FOLDER = SHIPPED_SCORERS / "whisper-ctc", SHIPPED_SCORERS / "deepspeech-lstm"

_CREDITS = {
    "common-voice-zh": "Common Voice (Mandarin)",
    "mandarin-words": "audio-cmn words",
    "mandarin-syllables": "audio-cmn syllables",
    "speechocean762": "speechocean762",
}
_MANDARIN = ("common-voice-zh", "mandarin-words", "mandarin-syllables")
_ENGLISH = "speechocean762"
_LICENCE = "CC BY-SA 4.0"

_MANDARIN_HEAD = Recipe(EncoderHead, "zh", epochs=13, variants=3)
_ENGLISH_HEAD = Recipe(EncoderHead, "en", epochs=8, variants=3)
_MANDARIN_DEEPSPEECH = Recipe(DeepSpeech, "zh", epochs=10, variants=2)
_ENGLISH_DEEPSPEECH = Recipe(DeepSpeech, "en", epochs=14, variants=2)
_FOLDS = 3

# With no Mandarin ratings to fit, the median adult native reader is placed where fluent English readers are.
_NATIVE_FLUENCY = 88


def corpus_clips(corpora: Path, names: Sequence[str], split: str) -> list[Clip]:
    return [
        clip for name in names for clip in read_clips(corpora / name / "manifest.csv") if clip.split == split
    ]


def train_default(corpora: Path) -> None:
    mandarin_clips, english_clips = (
        corpus_clips(corpora, names, "train") for names in (_MANDARIN, [_ENGLISH])
    )
    mandarin = fit_recogniser(_MANDARIN_HEAD, mandarin_clips)

    # Ratings are fitted to what a recogniser makes of speakers that it has not learned from.
    readings: list[Traced] = []
    for fold in range(_FOLDS):
        seen, unseen = hold_out(english_clips, fold, _FOLDS)
        readings += trace_clips(fit_recogniser(_ENGLISH_HEAD, seen, mandarin), unseen)
    calibration = calibrate(readings)
    rater, fluency = _fit_raters(readings, calibration, corpora / _ENGLISH / "experts.csv")
    english = fit_recogniser(_ENGLISH_HEAD, english_clips, mandarin)
    _save(DEFAULT_FOLDER / "en", english, calibration, rater.to_tensors(), mandarin_clips + english_clips)

    readings = list(trace_clips(mandarin, corpus_clips(corpora, _MANDARIN[:1], "validation")))
    calibration = calibrate(readings)
    # Half in a child-like voice, or the probe would take every high voice's sh for s.
    texts = [clip for clip in mandarin_clips if clip.text]
    probe = fit_probe(
        chain(trace_clips(mandarin, texts[0::2]), trace_clips(mandarin, texts[1::2], variant=1))
    )
    fluency = _anchored(fluency, readings, calibration)
    tensors = probe.to_tensors("probe") | fluency.to_tensors("fluency")
    _save(DEFAULT_FOLDER / "zh", mandarin, calibration, tensors, mandarin_clips)


def train_paper(corpora: Path) -> None:
    # Half the clips, to keep training to minutes on two cores.
    mandarin_clips = corpus_clips(corpora, _MANDARIN[:2], "train")[::2]
    mandarin = fit_recogniser(_MANDARIN_DEEPSPEECH, mandarin_clips)
    readings = list(trace_clips(mandarin, corpus_clips(corpora, _MANDARIN[:1], "validation")))
    _save(PAPER_FOLDER / "zh", mandarin, calibrate(readings), {}, mandarin_clips)

    seen, unseen = paper_split(corpora)
    english = fit_recogniser(_ENGLISH_DEEPSPEECH, seen, mandarin)
    calibration = calibrate(list(trace_clips(english, unseen)))
    _save(PAPER_FOLDER / "en", english, calibration, {}, mandarin_clips + seen + unseen)
    network = fit_paper_fluency(corpora, english, layers=3, attention=True)
    card = {"features": "spectrogram", "corpora": [_CREDITS[_ENGLISH]], "licence": _LICENCE}
    WeightsFile.save(
        PAPER_FOLDER / "fluency.safetensors", network.state_dict(), card, fingerprints(seen + unseen)
    )


def paper_split(corpora: Path) -> tuple[list[Clip], list[Clip]]:
    return hold_out(corpus_clips(corpora, [_ENGLISH], "train"), 0, 6)


def fit_paper_fluency(
    corpora: Path, recogniser: Recogniser, *, layers: int, attention: bool
) -> FluencyNetwork:
    training, validation = (_rated_spectrograms(recogniser, clips) for clips in paper_split(corpora))
    return train_fluency(training, validation, layers=layers, attention=attention)


def _rated_spectrograms(recogniser: Recogniser, clips: Sequence[Clip]) -> Rated:
    return [
        (phrase_spectrogram(trace, phrase), clip.ratings["fluency"] / 100)
        for clip, trace, phrases in trace_clips(recogniser, clips)
        for phrase in phrases
    ]


def _fit_raters(
    readings: Sequence[Traced], calibration: Calibration, experts: Path
) -> tuple[ExpertRater, Linear]:
    """The English rater, and fluency from timing alone."""
    rated = [
        (clip, phrase_evidence(trace, phrases[0], calibration.brisk_pace))
        for clip, trace, phrases in readings
        if len(phrases) == 1 and len(clip.words) == len(clip.passage.words)
    ]
    # The experts' mean is a finer target than the manifest's median.
    panel = defaultdict(list)
    for row in read_table(experts, required=["id", "accuracy", "fluency"]).rows:
        panel[row["id"]].append([10 * row.number("accuracy"), 10 * row.number("fluency")])
    ratings = np.array([np.mean(panel[clip.path.stem], 0) for clip, _ in rated])
    rater = fit_expert_rater(
        [evidence for _, evidence in rated],
        ratings,
        np.array([clip.words[index].accuracy for clip, evidence in rated for index in evidence.words]),
        [clip.speaker for clip, _ in rated],
    )
    return rater, fit_timing(np.array([evidence.timing for _, evidence in rated]), ratings[:, 1])


def _anchored(fluency: Linear, readings: Sequence[Traced], calibration: Calibration) -> Linear:
    timings = np.array(
        [timing(phrase, calibration.brisk_pace) for _, _, phrases in readings for phrase in phrases]
    )
    return replace(fluency, offset=fluency.offset + _NATIVE_FLUENCY - np.median(fluency(timings)))


def _save(
    path: Path,
    recogniser: Recogniser,
    calibration: Calibration,
    fitted: Mapping[str, Tensor],
    clips: Sequence[Clip],
) -> None:
    card = {
        "features": next(name for name, network in NETWORKS.items() if isinstance(recogniser, network)),
        "phones": recogniser.phones,
        "calibration": calibration._asdict(),
        "corpora": [
            credit for name, credit in _CREDITS.items() if any(name in clip.path.parts for clip in clips)
        ],
        "licence": _LICENCE,
    }
    WeightsFile.save(
        path.with_suffix(".safetensors"), {**recogniser.state_dict(), **fitted}, card, fingerprints(clips)
    )
