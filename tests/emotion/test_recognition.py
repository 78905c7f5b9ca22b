import csv
import io
import json
import tracemalloc

import numpy as np
import pytest

from intone.analysis import emotion_models
from intone.analysis.emotion import compare_models, recognise_emotion
from intone.analysis.emotion_export import as_audacity_labels, as_csv
from intone.audio import SAMPLE_RATE, encoder
from intone.cli import main
from intone.errors import InputError, ModelError
from intone.evaluation.emotion import evaluate_emotion
from intone.examples import EMOTION_EXAMPLES
from intone.messages import Message
from intone.registry.contracts import ChunkScore, EmotionPlugin
from intone.registry.emotion_names import MODELS

EXAMPLE = EMOTION_EXAMPLES[0].path


def test_json_lines_keep_their_order_past_a_bad_file(tmp_path, capsys):
    (tmp_path / "bad.wav").write_text("not audio")
    assert main(["emotion", str(tmp_path / "bad.wav"), str(EXAMPLE), "--json"]) == 1
    bad, good = map(json.loads, capsys.readouterr().out.splitlines())
    assert bad.keys() == {"path", "error"}
    assert (good["path"], good["model"]) == (str(EXAMPLE), "whisper-gru")
    assert list(good["probabilities"]) == ["angry", "happy", "neutral", "sad"]
    assert sum(good["probabilities"].values()) == pytest.approx(1)
    assert good["label"] == max(good["probabilities"], key=good["probabilities"].get)
    assert good["unsure"] is (good["probabilities"][good["label"]] < 0.6)
    for chunk in good["chunks"]:
        assert chunk["end"] - chunk["start"] == pytest.approx(3, abs=0.002)
        assert sum(chunk["attention"]) == pytest.approx(1, abs=0.01)


def test_silence_added_around_only_moves_the_chunks(samples_of, wav):
    samples = samples_of(EXAMPLE)[SAMPLE_RATE // 2 : -SAMPLE_RATE // 2]
    plain, padded = (recognise_emotion(wav(np.pad(samples, silence))) for silence in (0, SAMPLE_RATE))
    assert [c.start + 1 for c in plain.chunks] == pytest.approx([c.start for c in padded.chunks], abs=0.002)
    assert padded.probabilities == pytest.approx(plain.probabilities, abs=0.002)


def test_comparing_models_runs_the_encoder_no_more_than_one_model_does(monkeypatch):
    hidden_states, chunks = encoder.Encoder.hidden_states, []

    def counted(self, mel, layers, **options):
        chunks.extend(one for one in mel if one.shape[1] == 300)
        return hidden_states(self, mel, layers, **options)

    monkeypatch.setattr(encoder.Encoder, "hidden_states", counted)
    results = {result.model: result for result in compare_models(EXAMPLE)}
    assert list(results)[:10] == [f"{kind}-{model}" for kind in ("whisper", "acoustic") for model in MODELS]
    assert len(chunks) == len(results["whisper-gru"].chunks)
    assert results["acoustic-bi-lstm"] == recognise_emotion(EXAMPLE, model="bi-lstm", features="acoustic")
    cells = [results[f"whisper-{cell}"].probabilities["sad"] for cell in MODELS[:4]]
    assert results["whisper-ensemble"].probabilities["sad"] == pytest.approx(np.mean(cells))


def test_offline_the_comparison_keeps_the_models_that_need_no_download(monkeypatch):
    def offline():
        raise ModelError("could not be downloaded", "无法下载")

    monkeypatch.setattr(encoder, "shared_encoder", offline)
    names = [result.model for result in compare_models(EXAMPLE)]
    assert "acoustic-gru" in names
    assert "whisper-gru" not in names


@pytest.mark.parametrize(
    "answer", [lambda: 1 / 0, lambda: ChunkScore([1.0]), lambda: ChunkScore([np.nan, 1])]
)
def test_a_back_end_that_misbehaves_is_named(answer):
    class Backend:
        def predict(self, chunks):
            return [answer() for _ in chunks]

    plugin = EmotionPlugin(name="odd", summary=Message("", ""), licence="", labels=("a", "b"), load=Backend)
    with pytest.raises(ModelError, match="“odd” failed"):
        emotion_models.score_chunks([emotion_models.EmotionModel(plugin, Backend())], [np.zeros(SAMPLE_RATE)])


def test_unknown_options_are_refused():
    with pytest.raises(ModelError, match="whisper-gru"):
        recognise_emotion(EXAMPLE, model="rnn")
    with pytest.raises(InputError, match="soft"):
        recognise_emotion(EXAMPLE, voting="loud")


def test_a_long_recording_is_not_copied_and_reports_progress(samples_of, wav, tmp_path):
    samples = np.resize(samples_of(EXAMPLE), 300 * SAMPLE_RATE)
    (tmp_path / "long.wav").write_bytes(wav(samples))
    recognise_emotion(EXAMPLE, features="acoustic")
    shares = []
    tracemalloc.start()
    recognise_emotion(tmp_path / "long.wav", features="acoustic", progress=shares.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * samples.nbytes
    assert 0 < shares[0] < shares[1] < shares[-1] == 1


def test_the_timeline_follows_a_change_of_emotion_across_a_pause(corpus_rows, samples_of, wav):
    angry, sad = (
        np.concatenate(
            [samples_of(row["path"]) for row in corpus_rows("emodb", speaker="08", emotion=emotion)[:3]]
        )
        for emotion in ("angry", "sad")
    )
    result = recognise_emotion(wav(np.concatenate([angry, np.zeros(20 * SAMPLE_RATE), sad])))
    pause = len(angry) / SAMPLE_RATE
    assert not [chunk for chunk in result.chunks if pause < chunk.start < chunk.end < pause + 20]
    labels = [line.split("\t") for line in as_audacity_labels(result).decode().splitlines()]
    assert (labels[0][2], labels[-1][2]) == ("angry", "sad")
    timed = sum(float(end) - float(start) for start, end, _ in labels)
    assert timed == pytest.approx(sum(result.seconds_per_label.values()), abs=0.02)
    rows = list(csv.DictReader(io.StringIO(as_csv(result).decode("utf-8-sig"))))
    assert [(float(row["start"]), row["label"]) for row in rows] == [
        (c.start, c.label) for c in result.chunks
    ]


def test_every_shipped_model_knows_the_emotions_of_unseen_actors(unseen_actors, manifest):
    least = {"whisper": 0.76, "acoustic": 0.68}
    report = evaluate_emotion(manifest(unseen_actors), models=[f"{f}-{m}" for f in least for m in MODELS])
    for row in report.figures:
        assert row.ua.value >= least[row.model.split("-")[0]], row.model


@pytest.mark.parametrize(("corpus", "step"), [("common-voice-zh", 7), ("speechocean762", 40)])
def test_plain_reading_on_strange_microphones_is_mostly_neutral(corpus_rows, corpus, step):
    labels = [recognise_emotion(row["path"]).label for row in corpus_rows(corpus, split="test")[::step]]
    assert labels.count("neutral") >= 0.7 * len(labels)


def test_emotion_in_a_strange_corpus_is_not_all_called_neutral(corpus_rows, manifest):
    report = evaluate_emotion(manifest(corpus_rows("nemo")[::11]), models=["whisper-gru"])
    assert report.figures[0].ua.value >= 0.55


def test_gain_and_added_silence_rarely_change_the_label(unseen_actors, samples_of, wav):
    same = [
        recognise_emotion(row["path"]).label
        == recognise_emotion(wav(np.pad(samples_of(row["path"]) / 10, SAMPLE_RATE))).label
        for row in unseen_actors[::3]
    ]
    assert np.mean(same) >= 0.88
