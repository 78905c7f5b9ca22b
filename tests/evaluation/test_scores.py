import numpy as np
import pytest

from intone.evaluation.scores import score_errors


def test_figures_match_a_hand_calculation():
    errors = score_errors([3, 5, 9], [4, 5, 6])
    assert errors.rmse == pytest.approx((10 / 2) ** 0.5)
    assert errors.mae == pytest.approx(4 / 3)
    assert errors.bias == pytest.approx(2 / 3)
    assert errors.r == pytest.approx(6 / (56 / 3 * 2) ** 0.5)


def test_what_cannot_be_worked_out_is_none():
    assert score_errors([1], [2]) is None
    assert score_errors([7.1] * 3, [4, 5, 6]).r is None
    assert score_errors([3, 5], [4, 5], speakers=["a", "a"]).rmse_interval is None


def test_the_interval_widens_when_a_speakers_errors_go_together():
    errors = np.repeat(np.random.default_rng(1).normal(size=20), 20)
    speakers = [str(index // 20) for index in range(400)]
    by_clip = score_errors(errors, np.zeros(400))
    low, high = score_errors(errors, np.zeros(400), speakers=speakers).rmse_interval
    assert low < by_clip.rmse_interval[0] < by_clip.rmse < by_clip.rmse_interval[1] < high
