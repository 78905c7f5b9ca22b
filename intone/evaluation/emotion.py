"""The paper's comparison of cells and votes, on any labelled corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from intone.analysis.emotion import Progress
from intone.analysis.emotion_models import EmotionModel, available_models, load_model
from intone.analysis.emotion_voting import VOTINGS, vote
from intone.errors import InputError
from intone.evaluation import emotion_metrics as metrics
from intone.evaluation.emotion_report import NO_ANSWER, EmotionReport, Estimate, ModelFigures
from intone.evaluation.emotion_trials import Trials, run_trials
from intone.evaluation.scores import Floats, bootstrap_interval
from intone.messages import Message
from intone.registry.contracts import EmotionPlugin
from intone.registry.emotion_names import split_name
from intone.registry.emotion_results import Voting
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.splits import split_by_speaker


def evaluate_emotion(
    source: Path,
    *,
    models: Sequence[str] = (),
    split: str | None = None,
    labels: Sequence[str] = (),
    progress: Progress | None = None,
) -> EmotionReport:
    """Measure models on a corpus.

    Args:
        source: A manifest (path, emotion, speaker, and optionally split), or a known corpus's folder.
        models: Whole names, as `whisper-gru`. By default, every model that knows one of the corpus's labels.
        split: train, validation, test or all. By default the test split if the corpus marks one or training
            held one out, and otherwise all.
        labels: The emotions to keep. Each model is in any case measured only on those that it knows.
        progress: Called with the share done.

    Raises:
        IntoneError: the corpus or a model cannot be used.
    """
    clips = read_corpus(source, labels)
    found = {clip.label for clip in clips}
    chosen = [load_model(name) for name in models] or available_models()
    chosen = [model for model in chosen if found.intersection(model.plugin.labels)]
    if not chosen:
        listed = ", ".join(sorted(found))
        raise InputError(
            f"No chosen model knows any of the corpus's labels ({listed}). `intone models` lists theirs.",
            f"所选模型都不认识该语料的情绪类别（{listed}）。可用 intone models 查看各模型的类别。",
        )
    split, clips = _choose_split(clips, split, [model.plugin for model in chosen])
    return evaluate_clips(clips, chosen, split=split, progress=progress)


def evaluate_clips(
    clips: Sequence[Clip],
    models: Sequence[EmotionModel],
    *,
    split: str,
    join: bool = True,
    progress: Progress | None = None,
) -> EmotionReport:
    known = {label for model in models for label in model.plugin.labels}
    kept = [clip for clip in clips if clip.label in known]
    single, joined = run_trials(models, kept, join=join, progress=progress)
    figures = [
        _figures(plugin, voting, *trials)
        for (plugin, _), *trials in zip(models, single, joined, strict=True)
        if any(clip.label in plugin.labels for clip in kept)
        for voting in VOTINGS
    ]
    if not figures:
        raise InputError(
            f"The split “{split}” has no recording with a label that the models know.",
            f"“{split}”划分中没有模型认识的情绪类别的录音。",
        )
    return EmotionReport(
        corpus=kept[0].corpus,
        split=split,
        clips=len(kept),
        speakers=len({clip.speaker for clip in kept}),
        joined_clips=len(joined[0].clips),
        figures=tuple(_against_gru(figures)),
        warnings=(*_model_warnings([model.plugin for model in models], clips, kept), *_refusals(single[0])),
    )


def _choose_split(
    clips: list[Clip], split: str | None, plugins: Sequence[EmotionPlugin]
) -> tuple[str, list[Clip]]:
    marked = {clip.split for clip in clips} - {""}
    if split is None and marked:
        split = "test" if "test" in marked else "all"
    if split == "all":
        return split, clips
    if split not in marked:
        clips = split_by_speaker(clips)
    if split is None:
        trained = {clip.speaker_fingerprint() for clip in clips if clip.split == "train"}
        held_out = {clip.speaker_fingerprint() for clip in clips if clip.split == "test"}
        seen = [plugin.trained_on() for plugin in plugins]
        if not held_out or not any(trained & marks and not held_out & marks for marks in seen):
            return "all", clips
        split = "test"
    return split, [clip for clip in clips if clip.split == split]


class _Verdicts:
    """One model's verdicts under one vote, on the clips whose label it knows."""

    def __init__(self, plugin: EmotionPlugin, voting: Voting, trials: Trials) -> None:
        known = [
            (clip, chunks)
            for clip, chunks in zip(trials.clips, trials.probabilities, strict=True)
            if clip.label in plugin.labels
        ]
        self.speakers = [clip.speaker for clip, _ in known]
        self.truth = np.array([plugin.labels.index(clip.label) for clip, _ in known], int)
        self.called, self.confidence = np.full(len(known), len(plugin.labels)), np.zeros(len(known))
        for index, (_, chunks) in enumerate(known):
            if chunks is not None:
                winner, probabilities = vote(chunks, voting)
                self.called[index], self.confidence[index] = winner, probabilities[winner]
        self.labels = plugin.labels + (NO_ANSWER,) * any(chunks is None for _, chunks in known)
        self.confusion = metrics.confusion_matrix(self.truth, self.called, len(self.labels))

    def estimate(self, measure: Callable[[Floats], Floats]) -> Estimate:
        classes, owners = len(self.labels), np.unique(self.speakers, return_inverse=True)[1]
        by_speaker = np.zeros((classes * classes, owners.max() + 1))
        np.add.at(by_speaker, (self.truth * classes + self.called, owners), 1)
        interval = bootstrap_interval(
            by_speaker, lambda totals: measure(totals.reshape(classes, classes, -1))
        )
        return Estimate(float(measure(self.confusion)), *interval or ())


def _figures(plugin: EmotionPlugin, voting: Voting, single: Trials, joined: Trials) -> ModelFigures:
    verdicts, long = _Verdicts(plugin, voting, single), _Verdicts(plugin, voting, joined)
    right, sure = verdicts.called == verdicts.truth, verdicts.confidence >= plugin.unsure_below
    return ModelFigures(
        model=plugin.name,
        weights_hash=plugin.weights_hash,
        voting=voting,
        accuracy=verdicts.estimate(metrics.accuracy),
        ua=verdicts.estimate(metrics.mean_recall),
        macro_f1=verdicts.estimate(metrics.macro_f1),
        labels=verdicts.labels,
        confusion=tuple(map(tuple, verdicts.confusion.astype(int).tolist())),
        calibration_error=metrics.calibration_error(verdicts.confidence, right),
        unsure_share=float(1 - sure.mean()),
        accuracy_when_sure=float(right[sure].mean()) if sure.any() else None,
        joined_accuracy=float(metrics.accuracy(long.confusion)) if long.speakers else None,
        joined_ua=float(metrics.mean_recall(long.confusion)) if long.speakers else None,
        seconds=single.model_seconds,
        feature_seconds=single.feature_seconds,
    )


def _against_gru(figures: Sequence[ModelFigures]) -> Iterator[ModelFigures]:
    by_name = {(row.model, row.voting): row for row in figures}
    for row in figures:
        gru = by_name.get((f"{split_name(row.model)[0]}-gru", row.voting))
        if gru and gru.seconds:
            gain = row.accuracy.value - gru.accuracy.value
            row = replace(row, accuracy_over_gru=gain, time_over_gru=row.seconds / gru.seconds)
        yield row


def _model_warnings(
    plugins: Sequence[EmotionPlugin], clips: Sequence[Clip], kept: Sequence[Clip]
) -> Iterator[Message]:
    """Each warning once, after the names of the models that it is about."""
    marks = [(clip, {clip.fingerprint(), clip.speaker_fingerprint()}) for clip in kept]
    about = defaultdict(list)
    for plugin in plugins:
        trained_on = plugin.trained_on()
        if seen := len({clip.speaker for clip, own in marks if not trained_on.isdisjoint(own)}):
            warning = Message(
                f"trained on {seen} of these speakers, so the figures are inflated.",
                f"训练时用过其中 {seen} 位说话人的录音，指标会虚高。",
            )
            about[warning].append(plugin.name)
        elif (corpus := kept[0].corpus) in plugin.corpora:
            warning = Message(
                f"trained on other speakers of {corpus}. Expect less on other corpora and microphones.",
                f"训练时用过 {corpus} 的其他说话人，换用别的语料或麦克风时指标会更低。",
            )
            about[warning].append(plugin.name)
        if unknown := ", ".join(sorted({clip.label for clip in clips} - set(plugin.labels))):
            warning = Message(
                f"not measured on these labels, which were never learned: {unknown}.",
                f"没有学过这些类别，相应录音未计入：{unknown}。",
            )
            about[warning].append(plugin.name)
    for warning, names in about.items():
        who = (
            Message("All models", "所有模型")
            if len(names) == len(plugins) > 1
            else Message(*[", ".join(names)] * 2)
        )
        yield Message(f"{who.en}: {warning.en}", f"{who.zh}：{warning.zh}")


def _refusals(trials: Trials) -> Iterator[Message]:
    pairs = zip(trials.clips, trials.probabilities, strict=True)
    if refused := [clip.path.name for clip, chunks in pairs if chunks is None]:
        yield Message(
            f"Recordings that could not be decoded or hold no speech count as wrong: {len(refused)}, "
            f"such as {refused[0]}.",
            f"有 {len(refused)} 段录音无法解码或没有语音，按答错计，例如 {refused[0]}。",
        )
