"""Recordings to try the app with. All are synthetic: no person was recorded.

The English ones were spoken by Piper's en_US-ljspeech-medium voice (trained on the public-domain
LJ Speech corpus) and the Mandarin ones by eSpeak NG, then saved as mono MP3. The passages were
written for Intone. Neither voice can act an emotion.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from intone.messages import Language, Message

_FOLDER = Path(__file__).parent

_FOX = (
    "A little fox lived near the river. Every morning she walked to the old bridge and watched the boats. "
    "One day a brown duck came to sit with her, and they became good friends."
)
_SPRING = "春天来了，小河里的冰慢慢化了。我和妹妹到公园去看花。红色的花真好看，我们高兴地回家了。"


@dataclass(frozen=True)
class Example:
    kind: Literal["emotion", "reading"]
    path: Path
    title: Message
    text: str = ""
    """The passage, for a reading."""
    language: Language = "en"


EMOTION_EXAMPLES = (
    Example("emotion", _FOLDER / "notice.mp3", Message("A notice (synthetic voice)", "一则通知（合成语音）")),
)
READING_EXAMPLES = (
    Example("reading", _FOLDER / "fox.mp3", Message("English (synthetic voice)", "英文（合成语音）"), _FOX),
    # Skips "old" and says "brown" twice.
    Example(
        "reading",
        _FOLDER / "fox-slips.mp3",
        Message("English with slips (synthetic voice)", "英文，有漏读和重复（合成语音）"),
        _FOX,
    ),
    Example(
        "reading",
        _FOLDER / "spring.mp3",
        Message("Mandarin (synthetic voice)", "普通话（合成语音）"),
        _SPRING,
        "zh",
    ),
    # Skips 慢慢 and says 公园 twice.
    Example(
        "reading",
        _FOLDER / "spring-slips.mp3",
        Message("Mandarin with slips (synthetic voice)", "普通话，有漏读和重复（合成语音）"),
        _SPRING,
        "zh",
    ),
)
EXAMPLES = EMOTION_EXAMPLES + READING_EXAMPLES
