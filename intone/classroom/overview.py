"""How a class did on one assignment, and what is left for the teacher to settle."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.classroom.classes import pupils_of
from intone.classroom.collecting import matcher_for
from intone.classroom.misses import Kind, Missed, most_missed
from intone.classroom.norms import Norm, norm_for
from intone.db.classroom import Assignment, Pupil, Reading
from intone.messages import Message

HELP_BELOW = 60
"""A total under this is an expert's rating under 6 out of 10."""
SLOW_SHARE = 2 / 3
"""Of the class's median pace. It stands in for the norms that Mandarin lacks."""
_FEWEST_FOR_MEDIAN = 5

COUNTED_FIRST = (Reading.total.is_(None), ~Reading.chosen, Reading.practice, Reading.created.desc())
"""Of a pupil's scored readings, the teacher's choice counts, else the latest collected, else of practice."""


@dataclass(frozen=True)
class Line:
    """A pupil who has handed something in."""

    pupil: Pupil
    readings: list[Reading]
    """The one that counts comes first."""
    norm: Norm | None
    shares_recording: bool
    class_pace: float

    @property
    def reading(self) -> Reading:
        return self.readings[0]

    @property
    def to_check(self) -> bool:
        return (self.reading.doubtful or self.shares_recording) and not self.reading.checked

    @property
    def below_norm(self) -> bool:
        rate = self.reading.correct_per_minute
        return bool(self.norm and rate is not None and self.norm.is_below(rate))

    @property
    def slow(self) -> bool:
        rate = self.reading.correct_per_minute
        return rate is not None and rate < SLOW_SHARE * self.class_pace

    @property
    def under_half(self) -> bool:
        """Words that were not reached lower no score, so a recording that was cut off can look perfect."""
        return self.reading.completeness is not None and self.reading.completeness < 50

    @property
    def needs_help(self) -> bool:
        total = self.reading.total
        return total is not None and (total < HELP_BELOW or self.below_norm or self.slow)

    @property
    def doubled(self) -> list[Reading]:
        """Collected readings that the teacher has yet to choose between."""
        rivals = [reading for reading in self.readings if reading.total is not None and not reading.practice]
        return rivals if len(rivals) > 1 and not self.reading.chosen else []

    @property
    def remarks(self) -> list[tuple[Message, str]]:
        """What a teacher should know about these figures, and how pressing each is."""
        reading = self.reading
        possible = (
            (reading.doubtful and not reading.checked, "Doubtful: listen", "存疑，请听一听", "warning"),
            (self.shares_recording, "Same recording as another pupil's", "与其他学生的录音相同", "warning"),
            (self.needs_help, "Needs help", "需要帮助", "error"),
            (self.below_norm, "Below the grade norm", "低于年级常模", "error"),
            (self.slow, "Much slower than the class", "明显慢于全班", "error"),
            (self.under_half, "Read under half of the passage", "只读了不到一半", "warning"),
            (self.doubled, "More than one recording", "有多份录音", "warning"),
            (reading.practice, "Sent by the pupil", "学生自己提交", ""),
            (reading.overrules, "Marks changed", "已改判", ""),
            (reading.checked, "Checked", "已核对", "success"),
            (reading.state == "waiting", "Being scored", "正在评分", ""),
        )
        return [(Message(en, zh), level) for applies, en, zh, level in possible if applies]


@dataclass(frozen=True)
class Overview:
    assignment: Assignment
    pupils: list[Pupil]
    readings: list[Reading]
    lines: dict[str, Line]
    """By pupil, in the roster's order."""
    norm: Norm | None

    @cached_property
    def scored(self) -> list[Line]:
        """Doubtful readings first, then those who need help, and within each the weakest first."""
        lines = [line for line in self.lines.values() if line.reading.total is not None]
        return sorted(lines, key=lambda line: (not line.to_check, not line.needs_help, line.reading.total))

    @property
    def missing(self) -> list[Pupil]:
        return [pupil for pupil in self.pupils if pupil.id not in self.lines]

    @property
    def waiting(self) -> int:
        return sum(reading.state == "waiting" for reading in self.readings)

    @property
    def troubled(self) -> list[tuple[Pupil, Reading]]:
        """What could not be scored, less a pupil's false starts once they have sent a good reading."""
        return [
            (line.pupil, reading)
            for line in self.lines.values()
            for reading in line.readings
            if reading.state == "failed"
            or (reading.state == "refused" and (reading is line.reading or not reading.practice))
        ]

    def unmatched(self) -> list[tuple[Reading, list[Pupil]]]:
        """Files of no known pupil, each with those whose it might be."""
        readings = [reading for reading in self.readings if reading.pupil_id is None]
        matcher = matcher_for(self.assignment, self.pupils if readings else [])
        by_id = {pupil.id: pupil for pupil in self.pupils}
        return [
            (
                reading,
                sorted(map(by_id.__getitem__, matcher.match(reading.recording.name).candidates), key=_place),
            )
            for reading in sorted(readings, key=lambda reading: reading.recording.name)
        ]

    def median(self, figure: str) -> float:
        return median(getattr(line.reading, figure) for line in self.scored)

    def most_missed(self) -> dict[Kind, list[Missed]]:
        return most_missed(line.reading.misses for line in self.scored if not line.to_check)


def overview(db: Session, assignment: Assignment) -> Overview:
    pupils = pupils_of(db, assignment.class_id)
    readings = list(
        db.scalars(select(Reading).filter_by(assignment_id=assignment.id).order_by(*COUNTED_FIRST))
    )
    norm = norm_of(assignment)
    by_pupil: dict[str, list[Reading]] = defaultdict(list)
    senders: dict[str, set[str]] = defaultdict(set)
    for reading in readings:
        if reading.pupil_id:
            by_pupil[reading.pupil_id].append(reading)
            senders[reading.recording.fingerprint].add(reading.pupil_id)
    rates = [rate for own in by_pupil.values() if (rate := own[0].correct_per_minute) is not None]
    pace = median(rates) if len(rates) >= _FEWEST_FOR_MEDIAN else 0
    lines = {
        pupil.id: Line(pupil, own, norm, len(senders[own[0].recording.fingerprint]) > 1, pace)
        for pupil in pupils
        if (own := by_pupil[pupil.id])
    }
    return Overview(assignment, pupils, readings, lines, norm)


def norm_of(assignment: Assignment) -> Norm | None:
    return norm_for(assignment.passage.language, assignment.school_class.grade, assignment.day)


def _place(pupil: Pupil) -> int:
    return pupil.position
