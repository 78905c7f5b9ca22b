from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from intone.panel.queues import share_out, shuffled_queue


@given(st.integers(1, 80), st.integers(1, 7), st.integers(1, 7), st.integers())
def test_each_recording_gets_its_raters_and_the_load_is_even(recordings, experts, each, seed):
    raters = dict.fromkeys(range(recordings), ())
    added = share_out(raters, range(experts), each, earlier={}, random=Random(seed))
    given_out = Counter(recording for queue in added.values() for recording in set(queue))
    assert given_out == dict.fromkeys(raters, min(each, experts))
    assert max(map(len, added.values())) - min(map(len, added.values())) <= 1


def test_earlier_raters_are_asked_again_and_one_who_left_is_replaced():
    added = share_out({7: ()}, [1, 2, 3], 2, earlier={7: {3, 4}}, random=Random(0))
    assert added[3] == [7]
    assert added[1] + added[2] == [7]


@given(st.integers(0, 80), st.integers())
def test_repeats_are_few_and_come_well_after_the_first_hearing(count, seed):
    queue = shuffled_queue(range(count), 5, Random(seed))
    assert sorted(recording for recording, repeat in queue if not repeat) == list(range(count))
    repeated = [recording for recording, repeat in queue if repeat]
    assert len(set(repeated)) == min(5, count // 4)
    for recording in repeated:
        assert queue.index((recording, True)) - queue.index((recording, False)) > count // 3
