"""The shipped scorers on real speakers, and training on a user's manifest."""

import json
from dataclasses import replace

import pytest

from intone import ReadingOptions, score_reading
from intone.cli import main
from intone.errors import InputError
from intone.evaluation.reading import evaluate_clips, evaluate_manifest
from intone.evaluation.reading_passages import evaluate_passages
from intone.files.spreadsheets import csv_bytes
from intone.plugins.reading import scorer_files
from intone.plugins.reading.loading import load_model
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import DEFAULT_SCORER
from intone.training.reading.recognisers import phone_error
from intone.training.reading.shipped import DEFAULT_FOLDER, corpus_clips


def test_english_scores_follow_the_experts(corpora):
    figures = evaluate_clips(corpus_clips(corpora, ["speechocean762"], "test")[::9], DEFAULT_SCORER)
    assert figures["refused"] < 0.03
    assert min(figures["fluency r"], figures["accuracy r"], figures["total r"]) > 0.72
    assert figures["word accuracy r"] > 0.5


def test_native_mandarin_is_heard_rightly_and_scores_well(corpora):
    clips = corpus_clips(corpora, ["common-voice-zh"], "test")[::3]
    figures = evaluate_clips(clips, DEFAULT_SCORER)
    assert figures["words marked wrong"] < 0.06
    assert figures["mean accuracy"] >= 85
    assert figures["mean fluency"] >= 80
    assert phone_error(load_model(scorer_files(DEFAULT_FOLDER), "zh").recogniser, clips) < 0.1


def test_real_mispronunciations_are_found(corpora):
    figures = evaluate_clips(corpus_clips(corpora, ["aishell3"], "validation")[::2], DEFAULT_SCORER)
    assert figures["mispronunciation AUC"] > 0.8


def test_faults_are_found_in_spliced_passages(corpora):
    figures = evaluate_passages(
        corpus_clips(corpora, ["common-voice-zh"], "validation"), DEFAULT_SCORER, count=2
    )
    assert min(figures[f"{fault} recall"] for fault in ("skip", "repeat", "stop")) >= 0.75
    assert figures["other texts refused"] == figures["fluency lowered by hesitations or repeats"] == 1
    assert figures["widest gap from the sentences' mean"] < 5


def test_a_merged_er_is_accepted(corpus_rows):
    (row,) = corpus_rows("aishell3", text="我和她很能聊一块儿")
    words = score_reading(row["path"], row["text"], options=ReadingOptions(count_tones=True)).words
    assert [word.status for word in words[-2:]] == ["correct"] * 2


def test_tone_sandhi_is_accepted(corpus_rows):
    changed = {("一", "yi2"), ("一", "yi4"), ("不", "bu2"), ("你", "ni2"), ("我", "wo2")}
    accepted = [
        tone.correct
        for row in corpus_rows("aishell3", split="validation")
        for index, syllable in enumerate(zip(row["text"], row["pinyin_said"].split(), strict=False))
        if syllable in changed
        for tone in score_reading(row["path"], row["text"]).words[index].tones
    ]
    assert len(accepted) >= 10
    assert sum(accepted) >= 0.8 * len(accepted)


def test_a_wrong_tone_counts_only_when_asked(corpus_rows):
    (row,) = corpus_rows("aishell3", text="我和她很能聊一块儿")
    ignored, counted = (
        score_reading(
            row["path"], row["text"].replace("块", "块(kuai2)"), options=ReadingOptions(count_tones=count)
        )
        for count in (False, True)
    )
    (tone,) = ignored.words[7].tones
    assert (tone.correct, tone.heard) == (False, 4)
    assert tone.contour[0] > tone.contour[-1]
    assert counted.words[7].status == "mispronounced"
    assert counted.accuracy < ignored.accuracy


def test_a_stricter_setting_marks_more(corpus_rows):
    def marked(strictness):
        options = replace(ReadingOptions(), strictness=strictness)
        rows = corpus_rows("aishell3", split="validation")[:8]
        results = [score_reading(row["path"], row["text"], options=options) for row in rows]
        return sum(word.status == "mispronounced" for result in results for word in result.words)

    assert marked("lenient") < marked("normal") < marked("strict")


def test_a_scorer_trained_on_a_manifest_is_offered_and_never_measured_on_its_own_clips(
    corpus_rows, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("INTONE_HOME", str(tmp_path))
    rows = corpus_rows("common-voice-zh", split="validation")[::14]
    manifest = tmp_path / "school.csv"
    manifest.write_bytes(
        csv_bytes(["path", "text", "speaker"], [[r["path"], r["text"], r["speaker"]] for r in rows])
    )
    train = ["train", "reading", str(manifest), "--name", "school", "--epochs", "2"]
    assert main(train) == 0
    assert "validation phone error before" in capsys.readouterr().out
    assert main(train) == 1
    assert "already exists" in capsys.readouterr().err

    assert main(["evaluate", "reading", str(manifest), "--scorer", "school", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["left out as trained on"] > figures["recordings"] > 0
    assert figures["mean accuracy"] > 85
    plugins = installed_registry().reading_plugins
    assert plugins["school"].weights_hash != plugins[DEFAULT_SCORER].weights_hash
    monkeypatch.undo()
    installed_registry().refresh()


def test_the_shipped_scorer_is_not_measured_on_its_training_split(corpora):
    with pytest.raises(InputError, match="trained on all"):
        evaluate_manifest(corpora / "speechocean762" / "manifest.csv", scorer=DEFAULT_SCORER, split="train")
