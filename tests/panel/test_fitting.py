import numpy as np

from intone.panel.fitting import fit_correction
from intone.plugins.panel_fluency import correction_inputs


def panel(rate, *, seed=0, readers=40, each=3):
    """Inputs, ratings and readers, where `rate` gives the panel's view of a reading before noise."""
    random = np.random.default_rng(seed)
    inputs = [
        correction_inputs(
            random.uniform(40, 90), {"pace": random.normal(3, 0.5), "noise": random.normal()}, "en"
        )
        for _ in range(readers * each)
    ]
    ratings = np.array([rate(row) + random.normal(0, 5) for row in inputs])
    return inputs, ratings, [str(index // each) for index in range(len(inputs))]


def test_a_strict_panel_that_minds_pace_is_learned():
    inputs, ratings, readers = panel(lambda row: row["fluency"] - 15 + 12 * (row["pace"] - 3))
    fit = fit_correction(inputs, ratings, readers)
    assert fit.gains
    assert np.std(fit.held_out - ratings) < 5.8
    usual, wild = (fit.correction.fluency({**inputs[0], "fluency": 60, "pace": pace}) for pace in (3, 300))
    assert abs(usual - 45) < 3
    assert usual < wild < 65


def test_a_panel_that_the_scorer_already_matches_gives_no_gain():
    assert not any(fit_correction(*panel(lambda row: row["fluency"], seed=seed)).gains for seed in range(10))


def test_a_readers_own_ratings_never_shape_their_held_out_score():
    inputs, ratings, readers = panel(lambda row: row["fluency"] - 10)
    before = fit_correction(inputs, ratings, readers).held_out
    ratings[:3] = 0
    after = fit_correction(inputs, ratings, readers).held_out
    assert list(after[:3]) == list(before[:3])
    assert list(after[3:]) != list(before[3:])
