from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intone.analysis.emotion_voting import seconds_per_label, timeline, vote
from intone.audio import SAMPLE_RATE
from intone.audio.chunks import even_chunks, speech_chunks
from intone.audio.recording import Recording
from intone.audio.speech import Span
from intone.registry.emotion_results import ChunkResult


def recording(seconds, *speech):
    return Recording(np.zeros(seconds * SAMPLE_RATE, np.float32), tuple(Span(*span) for span in speech))


@given(st.floats(3.001, 500))
def test_chunks_follow_the_papers_equations(length):
    chunks = even_chunks(Span(0, length))
    count = int(length // 3) + 1
    overlap = (count * 3 - length) / (count - 1)
    assert len(chunks) == count
    assert (chunks[0].start, chunks[-1].end) == pytest.approx((0, length))
    assert [chunk.end - chunk.start for chunk in chunks] == pytest.approx([3] * count)
    assert [a.end - b.start for a, b in pairwise(chunks)] == pytest.approx([overlap] * (count - 1))


@pytest.mark.parametrize("length", [0.4, 3])
def test_up_to_three_seconds_is_one_chunk(length):
    assert even_chunks(Span(0, length)) == [(0, length)]


def test_chunks_without_speech_are_left_out():
    chunks = speech_chunks(recording(40, (5, 9), (30, 34)))
    assert chunks[0].start == pytest.approx(4.6)
    assert chunks[-1].end == pytest.approx(34.4)
    assert all(chunk.start < 9 or chunk.end > 30 for chunk in chunks)
    assert len(chunks) == 4


def test_the_briefest_speech_still_gets_a_chunk():
    assert speech_chunks(recording(20, (1, 1.1), (15, 15.2)))


def test_one_sure_chunk_sways_the_soft_vote_but_not_the_hard():
    chunks = np.array([[0.55, 0.45], [0.55, 0.45], [0.01, 0.99]])
    assert (vote(chunks, "soft")[0], vote(chunks, "hard")[0]) == (1, 0)


def test_a_tied_hard_vote_goes_to_the_larger_summed_probability_among_the_tied():
    assert vote(np.array([[0.5, 0.1, 0.4], [0.0, 0.55, 0.45]]), "hard")[0] == 1


def test_the_timeline_counts_each_second_once_and_no_silence():
    spans = [(0, 3, "sad"), (2, 5, "sad"), (4, 7, "happy"), (20, 23, "happy")]
    chunks = [ChunkResult(*span, {}) for span in spans]
    assert timeline(chunks) == [((0, 4.5), "sad"), ((4.5, 7), "happy"), ((20, 23), "happy")]
    assert seconds_per_label(chunks, ["angry", "happy", "sad"]) == {"angry": 0, "happy": 5.5, "sad": 4.5}
