import json

import pytest

from intone.analysis.emotion import recognise_emotion
from intone.cli import main
from intone.errors import InputError, ModelError
from intone.evaluation.emotion import evaluate_emotion
from intone.registry.discovery import installed_registry
from intone.training.emotion import fit
from intone.training.emotion.train import train_emotion

pytestmark = pytest.mark.usefixtures("own_home")


@pytest.fixture
def rows(corpus_rows):
    """Three angry and three sad clips of each of eight speakers, under labels of the user's own."""
    names = {"angry": "cross", "sad": "低落"}
    return [
        {**row, "emotion": name}
        for speaker in ("03", "08", "09", "10", "11", "13", "14", "16")
        for emotion, name in names.items()
        for row in corpus_rows("emodb", speaker=speaker, emotion=emotion)[:3]
    ]


def test_two_commands_train_and_compare_every_cell_on_held_out_speakers(rows, manifest, capsys):
    corpus = str(manifest(rows))
    options = ["--features", "acoustic", "--name", "mine", "--epochs", "4", "--disguises", "1"]
    assert main(["train", "emotion", corpus, *options]) == 0
    assert installed_registry().emotion_plugins["mine-ensemble"].labels == ("cross", "低落")
    capsys.readouterr()

    assert main(["evaluate", "emotion", corpus, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["split"], report["speakers"], report["clips"]) == ("test", 2, 12)
    assert len(report["figures"]) == 5 * 2
    assert min(row["ua"]["value"] for row in report["figures"]) >= 0.7
    assert "inflated" not in str(report["warnings"])

    on_all = evaluate_emotion(manifest(rows), models=["mine-gru"], split="all")
    assert "trained on 5 of these speakers" in on_all.warnings[0].en


def test_opensmile_says_how_to_train_it_and_then_works(rows, manifest):
    pytest.importorskip("opensmile")
    rows = rows[::3]
    with pytest.raises(ModelError, match=r"intone train emotion .* --features opensmile"):
        recognise_emotion(rows[0]["path"], features="opensmile")
    train_emotion(manifest(rows), features="opensmile", epochs=1)
    results = [recognise_emotion(row["path"], model="ensemble", features="opensmile") for row in rows[:4]]
    assert [result.label for result in results] == [row["emotion"] for row in rows[:4]]


def test_a_stopped_run_resumes_to_the_same_weights_and_the_seed_matters(rows, manifest, monkeypatch):
    def train(seed=0):
        options = {"features": "acoustic", "cells": ["gru"], "epochs": 2, "disguises": 0}
        return train_emotion(manifest(rows[::3]), **options, seed=seed)[0].hash

    unbroken = train()
    save, saved = fit.save_whole, []

    def save_and_stop_once(*arguments):
        saved.append(save(*arguments))
        if len(saved) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(fit, "save_whole", save_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        train()
    assert train() == unbroken
    assert len(saved) == 2
    assert train(seed=1) != unbroken


@pytest.mark.parametrize(
    ("keep", "options", "cause"),
    [
        (slice(6), {}, "at least two speakers"),
        (slice(None), {"labels": ["cross"]}, "at least two emotions"),
        (slice(None), {"labels": ["calm"]}, "No recording is labelled calm"),
        (slice(None), {"name": "whisper"}, "built-in"),
        (slice(None), {"name": "../mine"}, "letters, digits and hyphens"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cause(rows, manifest, keep, options, cause):
    with pytest.raises(InputError, match=cause):
        train_emotion(manifest(rows[keep]), **options)


def test_a_damaged_weights_file_is_listed_and_stops_nothing(own_home):
    (own_home / "models/emotion").mkdir(parents=True)
    (own_home / "models/emotion/torn-gru.safetensors").write_bytes(b"half a file")
    registry = installed_registry()
    registry.refresh()
    assert "torn-gru" in [broken.name for broken in registry.broken]
    assert "whisper-gru" in registry.emotion_plugins
