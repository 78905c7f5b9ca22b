import pytest
from hypothesis import strategies as st


@pytest.fixture(scope="session")
def damaged():
    """A strategy for a file's content with a few bytes changed, and perhaps cut short."""

    @st.composite
    def strategy(draw, content):
        changed = bytearray(content)
        for place in draw(st.lists(st.integers(0, 9999), max_size=4)):
            changed[place * len(content) // 10_000] = draw(st.integers(0, 255))
        return bytes(changed[: len(content) * draw(st.just(100) | st.integers(0, 99)) // 100])

    return strategy
