"""Grade norms for reading English aloud. There are none for Mandarin."""

from dataclasses import dataclass
from datetime import date

from intone.messages import Language, Message

_AUTUMN, _WINTER, _SPRING = Message("autumn", "秋季"), Message("winter", "冬季"), Message("spring", "春季")
# Hasbrouck and Tindal (2017): median words correct per minute of US pupils in grades 1 to 6.
_MEDIANS = {
    _AUTUMN: (None, 50, 83, 94, 121, 132),
    _WINTER: (29, 84, 97, 120, 133, 145),
    _SPRING: (60, 100, 112, 133, 146, 146),
}
GRADES = range(1, 7)
BELOW_BY = 10
"""A pupil more than this many words a minute under the median is pointed out."""


@dataclass(frozen=True)
class Norm:
    grade: int
    season: Message
    median: int

    def is_below(self, correct_per_minute: float) -> bool:
        return correct_per_minute < self.median - BELOW_BY


def norm_for(language: Language, grade: int | None, day: date) -> Norm | None:
    if language != "en" or grade is None:
        return None
    season = _AUTUMN if 8 <= day.month <= 11 else _SPRING if 3 <= day.month <= 7 else _WINTER
    median = _MEDIANS[season][grade - 1]
    return None if median is None else Norm(grade, season, median)
