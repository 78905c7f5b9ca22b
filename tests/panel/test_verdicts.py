from types import SimpleNamespace

import pytest

from intone.panel.verdicts import Rules

CANNOT, PENDING = "cannot", "pending"


def answers(*rounds, accuracy=None):
    return [
        SimpleNamespace(
            round=number,
            answered=given != PENDING,
            fluency=None if given in (CANNOT, PENDING) else given,
            accuracy=accuracy and accuracy[index],
        )
        for number, ratings in enumerate(rounds, 1)
        for index, given in enumerate(ratings)
    ]


@pytest.mark.parametrize(
    ("rounds", "open_round", "status", "fluency"),
    [
        ([], 1, "waiting", None),
        ([[6, 8]], 1, "agreed", 7),
        ([[6.3, 8.3]], 1, "agreed", pytest.approx(7.3)),
        ([[6, 8, PENDING]], 1, "waiting", None),
        ([[6, 8, PENDING]], 2, "agreed", 7),
        ([[6, PENDING, PENDING]], 2, "too_few", None),
        ([[6, CANNOT]], 1, "too_few", None),
        ([[6, CANNOT, CANNOT]], 1, "unrateable", None),
        ([[5, 8]], 1, "disputed", None),
        ([[2, 9], [5, 6]], 2, "agreed", 5.5),
        ([[6, 8], [PENDING, PENDING]], 2, "waiting", None),
        ([[6, 8], [5, PENDING]], None, "agreed", 7),
        ([[2, 9], [5, PENDING]], None, "dropped", None),
        ([[2, 9], [2, 8], [3, 8]], None, "dropped", None),
    ],
)
def test_verdicts(rounds, open_round, status, fluency):
    verdict = Rules(2, 2, open_round).verdict(answers(*rounds))
    assert (verdict.status, verdict.fluency) == (status, fluency)


def test_disagreeing_on_accuracy_is_a_dispute_too():
    assert Rules(2, 2, 1).verdict(answers([7, 7], accuracy=[3, 9])).status == "disputed"
    assert Rules(2, 2, 1).verdict(answers([7, 7], accuracy=[8, 9])).accuracy == 8.5
