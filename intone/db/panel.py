"""An expert panel's studies, recordings, ratings and the scorers' figures for them."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from intone.db.base import Base, new_id, now

Purpose = Literal["rated", "anchor", "practice"]
TaskKind = Literal["rating", "repeat", "practice"]


class Study(Base):
    __tablename__ = "studies"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str] = mapped_column(unique=True)
    created: Mapped[datetime] = mapped_column(default=now)
    rubrics: Mapped[dict[str, dict[str, str]]] = mapped_column(JSON)
    """By scale, then language."""
    rates_accuracy: Mapped[bool] = mapped_column(default=False)
    raters_each: Mapped[int] = mapped_column(default=3)
    max_spread: Mapped[float] = mapped_column(default=3)
    """Three of speechocean762's experts are within 3 points on 89% of recordings, and within 2 on 64%."""
    repeats: Mapped[int] = mapped_column(default=5)
    listen_seconds: Mapped[int] = mapped_column(default=20)
    round: Mapped[int] = mapped_column(default=0)
    """0 until the study starts."""
    finished: Mapped[bool] = mapped_column(default=False)
    learned: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    """How the latest attempt to learn from the ratings went."""


class Expert(Base):
    """Belongs to one study, so that a link opens one queue."""

    __tablename__ = "experts"
    __table_args__ = (UniqueConstraint("study_id", "name"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    name: Mapped[str]


class Item(Base):
    """A recording in a study."""

    __tablename__ = "study_items"
    __table_args__ = (UniqueConstraint("study_id", "name"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    name: Mapped[str]
    recording_id: Mapped[str | None] = mapped_column(
        ForeignKey("recordings.id", ondelete="CASCADE"), index=True
    )
    """None while only its imported ratings are here."""
    owns_recording: Mapped[bool] = mapped_column(default=False)
    """Whether the audio came with the study, and goes with it."""
    passage: Mapped[str] = mapped_column(default="")
    language: Mapped[str] = mapped_column(default="")
    reader: Mapped[str] = mapped_column(default="")
    age: Mapped[float | None]
    purpose: Mapped[Purpose] = mapped_column(String, default="rated")
    reference: Mapped[float | None]
    """The lead's fluency rating of an anchor or a practice recording."""


class Task(Base):
    """A recording in an expert's queue, and their answer. Saving an answer twice can only update it."""

    __tablename__ = "rating_tasks"
    __table_args__ = (
        UniqueConstraint("item_id", "expert_id", "round", "kind"),
        Index(None, "expert_id", "round", "position"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    item_id: Mapped[str] = mapped_column(ForeignKey("study_items.id", ondelete="CASCADE"))
    expert_id: Mapped[str] = mapped_column(ForeignKey("experts.id", ondelete="CASCADE"))
    round: Mapped[int]
    kind: Mapped[TaskKind] = mapped_column(String, default="rating")
    position: Mapped[int] = mapped_column(default=0)
    shown_at: Mapped[datetime | None]
    answered_at: Mapped[datetime | None]
    fluency: Mapped[float | None]
    """None in an answer means "cannot rate"."""
    accuracy: Mapped[float | None]
    note: Mapped[str] = mapped_column(default="")


class ItemScore(Base):
    __tablename__ = "study_scores"

    item_id: Mapped[str] = mapped_column(ForeignKey("study_items.id", ondelete="CASCADE"), primary_key=True)
    scorer: Mapped[str] = mapped_column(primary_key=True)
    weights_hash: Mapped[str]
    fluency: Mapped[float | None]
    """None if the scorer refused the recording."""
    accuracy: Mapped[float | None]
    measures: Mapped[dict[str, float]] = mapped_column(JSON)
