"""What a plugin owes: a description of itself, and a model that loads when first used."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from intone.messages import Language, Message
from intone.registry.reading_results import Assessment, ReadingOptions
from intone.text.passage import Passage

if TYPE_CHECKING:
    from intone.audio import Samples
    from intone.audio.recording import Recording


@dataclass(frozen=True)
class ChunkScore:
    probabilities: Sequence[float]
    """One for each of the plugin's labels, in their order, summing to 1."""
    attention: Sequence[float] = ()
    """Optional: the weight given to each of any number of equal slices of the chunk."""


class EmotionBackend(Protocol):
    def predict(self, chunks: Sequence["Samples"]) -> Sequence[ChunkScore]:
        """Score each chunk of up to three seconds of speech. Chunking and voting are done for you."""


class ReadingScorer(Protocol):
    def assess(
        self,
        recording: "Recording",
        passage: Passage,
        options: ReadingOptions,
        progress: Callable[[float], object] | None = None,
    ) -> Assessment:
        """Mark every word of the passage, or raise `WrongPassageError`. Totals are worked out for you.

        You may call `progress` with the share of the recording heard so far.
        """


@dataclass(frozen=True, kw_only=True)
class Description:
    name: str
    summary: Message
    licence: str
    corpora: tuple[str, ...] = ()
    """What it was trained on."""
    quality: Mapping[str, float] = field(default_factory=dict)
    """Measured figures by name."""
    weights_hash: str = ""
    """Stored with every result, so it should change whenever the model does."""
    trained_on: Callable[[], frozenset[str]] = frozenset
    """Returns the `weights.fingerprint` of each training recording."""


@dataclass(frozen=True, kw_only=True)
class EmotionPlugin(Description):
    labels: tuple[str, ...]
    load: Callable[[], EmotionBackend]
    unsure_below: float = 0.5
    """A verdict with a lower probability than this is reported as unsure."""


@dataclass(frozen=True, kw_only=True)
class ReadingPlugin(Description):
    languages: tuple[Language, ...]
    load: Callable[[], ReadingScorer]


Plugin = EmotionPlugin | ReadingPlugin
