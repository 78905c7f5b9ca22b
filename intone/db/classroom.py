"""Classes, their pupils, the passages set for them and their readings."""

from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from intone.db.base import Base, new_id, now
from intone.db.recordings import StoredRecording
from intone.messages import Language

ReadingState = Literal["waiting", "scored", "refused", "failed"]
"""A refusal is the recording's fault. A failure is not, so it is worth trying again."""


class SchoolClass(Base):
    __tablename__ = "classes"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    grade: Mapped[int | None]
    """Set only where the US norms for reading English apply."""
    created: Mapped[datetime] = mapped_column(default=now)


class Pupil(Base):
    __tablename__ = "pupils"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    class_id: Mapped[str] = mapped_column(ForeignKey("classes.id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    number: Mapped[str]
    position: Mapped[int]


class SavedPassage(Base):
    __tablename__ = "passages"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    title: Mapped[str]
    text: Mapped[str]
    language: Mapped[Language] = mapped_column(String)
    created: Mapped[datetime] = mapped_column(default=now)


class Assignment(Base):
    """A passage set for a class on a day."""

    __tablename__ = "assignments"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    class_id: Mapped[str] = mapped_column(ForeignKey("classes.id", ondelete="CASCADE"), index=True)
    passage_id: Mapped[str] = mapped_column(ForeignKey("passages.id"), index=True)
    day: Mapped[date]
    scorer: Mapped[str]
    options: Mapped[dict[str, Any]] = mapped_column(JSON)
    open_to_pupils: Mapped[bool] = mapped_column(default=True)
    created: Mapped[datetime] = mapped_column(default=now)

    school_class: Mapped[SchoolClass] = relationship(lazy="joined", innerjoin=True)
    passage: Mapped[SavedPassage] = relationship(lazy="joined", innerjoin=True)


class Reading(Base):
    """A recording handed in. The scorer's own result for it stays, unchanged, among the stored results."""

    __tablename__ = "class_readings"
    __table_args__ = (Index(None, "assignment_id", "pupil_id", "total"), Index(None, "state", "created"))

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id", ondelete="CASCADE"))
    pupil_id: Mapped[str | None] = mapped_column(ForeignKey("pupils.id", ondelete="CASCADE"), index=True)
    """None until the teacher says whose it is."""
    recording_id: Mapped[str] = mapped_column(ForeignKey("recordings.id", ondelete="CASCADE"), unique=True)
    created: Mapped[datetime] = mapped_column(default=now)
    practice: Mapped[bool] = mapped_column(default=False)
    """Whether it came through the pupil's own link."""
    chosen: Mapped[bool] = mapped_column(default=False)
    """Whether the teacher picked it among the pupil's several."""
    checked: Mapped[bool] = mapped_column(default=False)

    state: Mapped[ReadingState] = mapped_column(String, default="waiting")
    worker: Mapped[str | None]
    """The process that is scoring it, whose claim lapses at `lease_until`."""
    lease_until: Mapped[datetime | None]
    attempts: Mapped[int] = mapped_column(default=0)
    error: Mapped[dict[str, str] | None] = mapped_column(JSON)
    """By language."""

    overrules: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    """The teacher's statuses, by word index."""
    # What follows from the result and the overrules, so that lists never open a result.
    doubtful: Mapped[bool] = mapped_column(default=False)
    accuracy: Mapped[float | None]
    fluency: Mapped[float | None]
    total: Mapped[float | None]
    correct_per_minute: Mapped[float | None]
    completeness: Mapped[float | None]
    misses: Mapped[list[Any]] = mapped_column(JSON, default=list)

    recording: Mapped[StoredRecording] = relationship(lazy="joined", innerjoin=True)
