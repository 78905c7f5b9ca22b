"""What is reported about a reading. Scores run from 0 to 100, and times are in seconds."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from intone.errors import InputError
from intone.messages import Language

DEFAULT_SCORER = "whisper-ctc"

WordStatus = Literal["correct", "mispronounced", "omitted", "not_reached", "unjudged"]
ExtraKind = Literal["repeated", "inserted", "self_corrected"]
MarkingRule = Literal["cbm", "putonghua"]
Strictness = Literal["lenient", "normal", "strict"]


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    fluency_weight: float = 0.4
    """The paper's λ: fluency's share of the total for a wholly accurate reading."""
    rule: MarkingRule = "cbm"
    """US curriculum-based measurement, or China's Putonghua test, where an insertion is an error."""
    strictness: Strictness = "normal"
    count_tones: bool = False
    """Whether a wrong Mandarin tone makes a character wrong."""

    def __post_init__(self) -> None:
        if not 0 <= self.fluency_weight <= 1:
            raise InputError(
                "The fluency weight λ must be between 0 and 1.", "流利度权重 λ 必须在 0 到 1 之间。"
            )
        for value, choices in ((self.rule, get_args(MarkingRule)), (self.strictness, get_args(Strictness))):
            if value not in choices:
                listed = ", ".join(choices)
                raise InputError(f"“{value}” is not one of {listed}.", f"“{value}”不是可选值：{listed}。")


@dataclass(frozen=True)
class SoundMark:
    expected: str
    heard: str
    """The same as `expected` when right, and empty when dropped."""
    score: float


@dataclass(frozen=True)
class ToneMark:
    expected: tuple[int, ...]
    """The accepted tones; 5 is neutral."""
    heard: int
    correct: bool
    contour: tuple[float, ...] = ()
    """Pitch through the syllable, in semitones from the reader's median."""


@dataclass(frozen=True, kw_only=True)
class WordMark:
    text: str
    status: WordStatus
    score: float | None = None
    start: float | None = None
    end: float | None = None
    sounds: tuple[SoundMark, ...] = ()
    heard: str = ""
    """The sounds in the word's time, decoded without the passage."""
    tones: tuple[ToneMark, ...] = ()
    pinyin: str = ""
    after: str = ""
    """The punctuation and spacing written after the word."""
    machine_status: WordStatus | None = None
    """The scorer's own status, kept once a person has overruled it."""


@dataclass(frozen=True)
class Extra:
    """Speech that is not in the passage."""

    kind: ExtraKind
    start: float
    end: float
    before_word: int
    """The index of the word that it comes before; the number of words if it comes last."""
    heard: str = ""


@dataclass(frozen=True)
class Pause:
    start: float
    end: float
    before_word: int
    at_punctuation: bool


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """A scorer's part of a result."""

    accuracy: float
    fluency: float
    words: tuple[WordMark, ...]
    """One for each word of the passage, in order."""
    extras: tuple[Extra, ...] = ()
    pauses: tuple[Pause, ...] = ()
    measures: dict[str, float] = field(default_factory=dict)
    """What the fluency score rests on, such as pace and pausing. A panel's model learns from these."""
    doubtful: bool = False
    """Whether the recording matches the passage so weakly that a person should listen."""


@dataclass(frozen=True, kw_only=True)
class ReadingResult(Assessment):
    total: float
    correct_per_minute: float
    completeness: float
    language: Language
    passage: str
    before: str
    """The punctuation written before the first word."""
    seconds: float
    scorer: str
    weights_hash: str
    options: ReadingOptions
