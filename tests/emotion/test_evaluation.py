import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from intone.cli import main
from intone.evaluation import emotion_metrics as metrics
from intone.evaluation.emotion import evaluate_emotion
from intone.evaluation.emotion_report import NO_ANSWER, shipped_report
from intone.plugins.emotion import SHIPPED_MODELS, plugins_in


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_measures_agree_with_scikit_learn(pairs):
    truth, called = np.array(pairs).T
    confusion = metrics.confusion_matrix(truth, called, 4)
    macro = {"labels": np.unique(truth), "average": "macro", "zero_division": 0}
    for measure, expected in [
        (metrics.accuracy, reference.accuracy_score(truth, called)),
        (metrics.mean_recall, reference.recall_score(truth, called, **macro)),
        (metrics.macro_f1, reference.f1_score(truth, called, **macro)),
    ]:
        assert measure(confusion) == pytest.approx(expected)
        assert measure(np.dstack([confusion, 2 * confusion])) == pytest.approx([expected] * 2)


def test_calibration_errors_in_different_bins_do_not_cancel():
    confidence, right = np.array([0.5, 0.5, 1.0, 1.0]), np.array([True, True, True, False])
    assert metrics.calibration_error(confidence, right) == pytest.approx(0.5)


def test_the_shipped_report_describes_the_shipped_weights():
    measured = {(row.model, row.weights_hash) for row in shipped_report().figures}
    plugins = list(plugins_in(SHIPPED_MODELS))
    assert measured == {(plugin.name, plugin.weights_hash) for plugin in plugins}
    assert all("CREMA-D UA" in plugin.quality for plugin in plugins)


def test_a_report_has_the_papers_tables_and_counts_a_bad_file_as_wrong(corpus_rows, manifest, tmp_path):
    rows = corpus_rows("crema-d", split="test", emotion="angry")[:24]
    (tmp_path / "9001_AAA_ANG_XX.wav").write_bytes(b"not audio")
    rows += [{"path": "9001_AAA_ANG_XX.wav", "emotion": "angry", "speaker": rows[0]["speaker"]}]
    rows += corpus_rows("crema-d", split="test", emotion="fearful")[:1]
    report = evaluate_emotion(manifest(rows), models=["acoustic-gru", "acoustic-lstm"])
    gru, _, lstm, _ = report.figures
    assert (report.clips, report.speakers) == (25, 2)
    assert 4 <= report.joined_clips <= 10
    assert (gru.labels[-1], gru.confusion[0][-1], sum(gru.confusion[0])) == (NO_ANSWER, 1, 25)
    assert gru.accuracy.low <= gru.accuracy.value == gru.confusion[0][0] / 25 <= gru.accuracy.high
    assert lstm.accuracy_over_gru == lstm.accuracy.value - gru.accuracy.value
    assert lstm.time_over_gru == lstm.seconds / gru.seconds
    warnings = " ".join(warning.en for warning in report.warnings)
    assert "other speakers of CREMA-D" in warnings
    assert "never learned: fearful" in warnings
    assert "9001_AAA_ANG_XX.wav" in warnings


def test_a_trained_on_speaker_is_known_in_another_copy_of_the_corpus(
    corpus_rows, tmp_path, wav, samples_of, capsys
):
    row = corpus_rows("emodb", emotion="sad")[0]
    (tmp_path / f"{row['speaker']}a01Ta.wav").write_bytes(wav(samples_of(row["path"])))
    assert main(["evaluate", "emotion", str(tmp_path), "--features", "acoustic", "--model", "gru"]) == 0
    assert "trained on 1 of these speakers" in capsys.readouterr().out
