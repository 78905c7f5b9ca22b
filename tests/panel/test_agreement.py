import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intone.panel.agreement import measure_agreement

# Shrout and Fleiss (1979), table 2: six targets, four judges.
SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
# Krippendorff (2011), "Computing Krippendorff's alpha-reliability": four observers, twelve units, with gaps.
KRIPPENDORFF = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def agreement_of(table):
    return measure_agreement(
        (row, column, score)
        for row, scores in enumerate(table)
        for column, score in enumerate(scores)
        if score is not None
    )


def test_icc_matches_shrout_and_fleiss():
    found = agreement_of(SHROUT_FLEISS)
    assert round(found.icc_single.value, 2) == 0.29
    assert round(found.icc_average.value, 2) == 0.62
    assert found.icc_single.interval == pytest.approx((0.019, 0.761), abs=1e-3)
    assert found.icc_average.interval == pytest.approx((0.071, 0.927), abs=1e-3)


def test_alpha_matches_krippendorff_with_missing_ratings():
    table = [
        [None if mark == "." else int(mark) for mark in unit] for unit in zip(*KRIPPENDORFF, strict=True)
    ]
    found = agreement_of(table)
    assert round(found.alpha.value, 3) == 0.849
    assert (found.recordings, found.ratings) == (11, 40)


def simulated_panel(random, recordings, experts, each):
    """Variances of 4 between recordings, 0.25 between experts and 1 for error."""
    offsets = random.normal(0, 0.5, experts)
    return [
        (recording, expert, truth + offsets[expert] + random.normal())
        for recording, truth in enumerate(random.normal(6, 2, recordings))
        for expert in random.choice(experts, each, replace=False)
    ]


def test_icc_intervals_cover_the_truth_when_most_ratings_are_missing():
    random = np.random.default_rng(0)
    found = [measure_agreement(simulated_panel(random, 60, 8, 3)).icc_single for _ in range(100)]
    truth = 4 / 5.25
    assert np.mean([icc.value for icc in found]) == pytest.approx(truth, abs=0.02)
    assert 89 <= sum(icc.interval[0] <= truth <= icc.interval[1] for icc in found) <= 99


def test_an_expert_who_drew_the_weak_readers_is_not_called_severe():
    found = agreement_of([[9, 8, None], [10, 9, None], [None, 2, 4], [None, 1, 3]])
    assert found.severity == pytest.approx({0: 0, 1: 1, 2: -1})


@pytest.mark.parametrize("table", [[], [[1], [2], [3]], [[1, 2, 3]], [[7.1, 7.1], [7.1, 7.1], [7.1, 7.1]]])
def test_undefined_without_two_experts_two_recordings_and_some_variation(table):
    found = agreement_of(table)
    assert (found.icc_single.value, found.icc_average.value, found.alpha.value) == (None, None, None)


def test_perfect_agreement_is_one():
    found = agreement_of([[1, 1], [5, 5], [9, 9]])
    assert (found.icc_single.value, found.icc_average.value, found.alpha.value) == (1, 1, 1)


@given(st.lists(st.lists(st.none() | st.integers(0, 10), max_size=4), max_size=6))
def test_any_table_gives_finite_figures_of_at_most_one(table):
    found = agreement_of(table)
    for estimate in (found.icc_single, found.icc_average, found.alpha):
        for figure in (estimate.value, *(estimate.interval or ())):
            assert figure is None or -np.inf < figure <= 1 + 1e-9
