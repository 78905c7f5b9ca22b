"""How far one run of sounds is from another."""

from collections.abc import Callable, Sequence
from operator import eq


def edit_distance(
    expected: Sequence[str], heard: Sequence[str], likeness: Callable[[str, str], float] = eq
) -> float:
    """Each added or dropped sound costs 1, and each changed one 1 less its likeness to the expected."""
    row = [float(count) for count in range(len(heard) + 1)]
    for sound in expected:
        diagonal, row[0] = row[0], row[0] + 1
        for index, other in enumerate(heard, 1):
            changed = diagonal + 1 - likeness(sound, other)
            diagonal, row[index] = row[index], min(changed, row[index] + 1, row[index - 1] + 1)
    return row[-1]
