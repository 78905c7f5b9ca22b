"""The shipped scorers' figures on the test speakers. The headline ones are recorded in their weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import eq
from pathlib import Path

import numpy as np

from intone.analysis.reading_totals import total_score
from intone.audio.effects import change_voice
from intone.audio.recording import load_recording
from intone.evaluation.reading import Figures, evaluate_clips
from intone.evaluation.reading_passages import evaluate_passages
from intone.evaluation.scores import score_errors
from intone.evaluation.splicing import wav_bytes
from intone.messages import Language
from intone.plugins.reading import scorer_files
from intone.plugins.reading.following import word_ways
from intone.plugins.reading.loading import load_model
from intone.plugins.reading.matching import match_strength
from intone.plugins.reading.paper import PaperRater, phone_accuracy, phrase_spectrogram
from intone.plugins.reading.scorer import LanguageModel
from intone.registry.reading_results import ReadingOptions
from intone.training.reading.calibration import trace_clips
from intone.training.reading.clips import Clip
from intone.training.reading.fluency_networks import predict_fluency
from intone.training.reading.recognisers import phone_error
from intone.training.reading.shipped import DEFAULT_FOLDER, PAPER_FOLDER, corpus_clips, fit_paper_fluency

Report = Iterator[tuple[str, Figures]]

_HEADLINES = {
    "en": ("fluency RMSE", "accuracy RMSE", "total RMSE", "fluency r", "accuracy r", "total r"),
    "zh": ("phone error", "words marked wrong"),
}
_LANGUAGE_NAMES = {"en": "English", "zh": "Mandarin"}
_MAIN_CORPORA: dict[Language, str] = {"en": "speechocean762", "zh": "common-voice-zh"}

# Name, whether the similarity table is used, LSTM layers, attention.
_ABLATION = (
    ("baseline", False, 1, False),
    ("model 1", False, 2, False),
    ("model 2", False, 3, True),
    ("model 3", True, 3, False),
    ("model 4", True, 3, True),
)


def sentence_figures(corpora: Path) -> Report:
    yield from _main_figures(corpora, DEFAULT_FOLDER)
    scorer = DEFAULT_FOLDER.name
    voices, studio, taiwan = (
        corpus_clips(corpora, [name], "test")
        for name in ("common-voice-zh", "aishell3", "common-voice-zh-tw")
    )
    yield "Common Voice, child-like", evaluate_clips(voices, scorer, _childlike)
    yield "Common Voice, Taiwan", evaluate_clips(taiwan, scorer)
    yield "AISHELL-3", evaluate_clips(studio, scorer)
    accented = {clip.speaker for clip in corpus_clips(corpora, ["aishell3"], "validation")}
    standard = [replace(clip, said=()) for clip in studio if clip.speaker not in accented]
    yield "AISHELL-3, standard speakers", evaluate_clips(standard, scorer)


def passage_figures(corpora: Path) -> Report:
    for corpus in _MAIN_CORPORA.values():
        yield (
            corpus,
            evaluate_passages(corpus_clips(corpora, [corpus], "test"), DEFAULT_FOLDER.name, count=24),
        )


def paper_figures(corpora: Path) -> Report:
    yield from _main_figures(corpora, PAPER_FOLDER)
    model = load_model(scorer_files(PAPER_FOLDER), "en")
    assert isinstance(model.rater, PaperRater)
    traced = trace_clips(model.recogniser, corpus_clips(corpora, [_MAIN_CORPORA["en"]], "test"))
    readings = [(clip, trace, phrases[0]) for clip, trace, phrases in traced if phrases]
    spectrograms = [phrase_spectrogram(trace, phrase) for _, trace, phrase in readings]
    networks = {(3, True): model.rater.network}
    for name, by_similarity, layers, attention in _ABLATION:
        if (layers, attention) not in networks:
            networks[layers, attention] = fit_paper_fluency(
                corpora, model.recogniser, layers=layers, attention=attention
            )
        fluency = 100 * predict_fluency(networks[layers, attention], spectrograms).clip(0, 1)
        totals = [
            total_score(
                phone_accuracy(trace, phrase, None if by_similarity else eq),
                score,
                ReadingOptions().fluency_weight,
            )
            for (_, trace, phrase), score in zip(readings, fluency, strict=True)
        ]
        figures: Figures = {}
        for scale, scores in (("total", totals), ("fluency", fluency)):
            errors = score_errors(scores, [clip.ratings[scale] for clip, _, _ in readings])
            assert errors is not None
            figures |= {f"{scale} RMSE": errors.rmse / 10, f"{scale} r": errors.r or 0}
        yield f"Ablation, {name}", figures


PARTS = {"sentences": sentence_figures, "passages": passage_figures, "paper": paper_figures}


def _main_figures(corpora: Path, folder: Path) -> Report:
    files = scorer_files(folder)
    for language, corpus in _MAIN_CORPORA.items():
        clips = corpus_clips(corpora, [corpus], "test")
        figures = evaluate_clips(clips, folder.name)
        if language == "zh":
            model = load_model(files, language)
            figures["phone error"] = phone_error(model.recogniser, clips)
            figures["other sentences refused"] = _others_refused(model, clips)
        quality = {
            f"{_LANGUAGE_NAMES[language]} {name}": round(figures[name], 3) for name in _HEADLINES[language]
        }
        files[language].with_quality(quality)
        yield f"{folder.name}, {corpus}", figures


def _others_refused(model: LanguageModel, clips: Sequence[Clip]) -> float:
    hearings = [(trace.hearing, clip.passage) for clip, trace, _ in trace_clips(model.recogniser, clips)]
    strengths = [
        match_strength(hearing, word_ways(hearings[index - 1][1], hearing))
        for index, (hearing, _) in enumerate(hearings)
    ]
    return float(np.mean(np.less(strengths, model.calibration.match_threshold)))


def _childlike(clip: Clip) -> bytes:
    return wav_bytes(change_voice(load_recording(clip.path, max_seconds=120).samples, pitch=1.25, speed=0.8))
