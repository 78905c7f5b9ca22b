"""Who rates which recording, and in what order."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from random import Random

_RECORDINGS_PER_REPEAT = 4


def share_out(
    raters: Mapping[str, Collection[str]],
    experts: Sequence[str],
    each: int,
    *,
    earlier: Mapping[str, Collection[str]],
    random: Random,
) -> dict[str, list[str]]:
    """The further recordings for each expert, so that every recording has `each` raters.

    Args:
        raters: Each recording's raters so far in this round.
        earlier: Those who rated it in an earlier round. They are asked first, as in the paper.
    """
    load = Counter(expert for found in raters.values() for expert in found)
    added: dict[str, list[str]] = {expert: [] for expert in experts}
    for recording, found in raters.items():
        free = [expert for expert in experts if expert not in found]
        # Ties fall at random, or the same few would always share recordings and severity could not be told.
        random.shuffle(free)
        free.sort(key=lambda expert: (expert not in earlier.get(recording, ()), load[expert]))
        for expert in free[: max(each - len(found), 0)]:
            added[expert].append(recording)
            load[expert] += 1
    return added


def shuffled_queue(recordings: Sequence[str], repeats: int, random: Random) -> list[tuple[str, bool]]:
    """(recording, whether it is a repeat), with each repeat a third of the queue or more after its first."""
    queue = [(recording, False) for recording in random.sample(recordings, len(recordings))]
    third = len(queue) // 3
    for recording, _ in random.sample(queue[:third], min(repeats, len(queue) // _RECORDINGS_PER_REPEAT)):
        queue.insert(random.randint(2 * third, len(queue)), (recording, True))
    return queue
