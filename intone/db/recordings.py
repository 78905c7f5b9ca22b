"""Stored recordings, and what models made of them."""

from datetime import datetime
from functools import cache
from typing import Any, Literal, Self

from pydantic import TypeAdapter
from sqlalchemy import JSON, ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from intone.db.base import Base, new_id, now
from intone.registry.emotion_results import EmotionResult
from intone.registry.reading_results import ReadingResult

Origin = Literal["history", "visitor", "class", "panel"]
"""Whose a result is. A visitor's is stored only when they offer their recording for rating."""

_RESULT_TYPES = {"emotion": EmotionResult, "reading": ReadingResult}


class StoredRecording(Base):
    """Made by `Store.add_recording` and removed by `Store.delete_recordings`, which see to its bytes."""

    __tablename__ = "recordings"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    fingerprint: Mapped[str] = mapped_column(index=True)
    seconds: Mapped[float | None]
    """Unknown until the recording has been decoded."""
    created: Mapped[datetime] = mapped_column(default=now)


class StoredResult(Base):
    __tablename__ = "results"
    __table_args__ = (Index(None, "origin", "created"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    recording_id: Mapped[str] = mapped_column(ForeignKey("recordings.id", ondelete="CASCADE"), index=True)
    origin: Mapped[Origin] = mapped_column(String)
    kind: Mapped[Literal["emotion", "reading"]] = mapped_column(String)
    model: Mapped[str]
    weights_hash: Mapped[str]
    options: Mapped[dict[str, Any]] = mapped_column(JSON)
    created: Mapped[datetime] = mapped_column(default=now)
    label: Mapped[str | None]
    doubtful: Mapped[bool]
    """An unsure verdict, or a reading that a person should listen to."""
    accuracy: Mapped[float | None]
    fluency: Mapped[float | None]
    total: Mapped[float | None]
    correct_per_minute: Mapped[float | None]
    # Last and deferred, so that lists never read it.
    content: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)

    recording: Mapped[StoredRecording] = relationship()

    @classmethod
    def of(cls, result: EmotionResult | ReadingResult, recording_id: str, origin: Origin) -> Self:
        kind = "emotion" if isinstance(result, EmotionResult) else "reading"
        content = _adapter(kind).dump_python(result, mode="json")
        row = cls(
            id=new_id(),
            recording_id=recording_id,
            origin=origin,
            kind=kind,
            weights_hash=result.weights_hash,
            content=content,
        )
        if isinstance(result, EmotionResult):
            row.model, row.options = result.model, {"voting": result.voting}
            row.label, row.doubtful = result.label, result.unsure
        else:
            row.model, row.options = result.scorer, content["options"]
            row.accuracy, row.fluency, row.total = result.accuracy, result.fluency, result.total
            row.correct_per_minute, row.doubtful = result.correct_per_minute, result.doubtful
        return row

    def result(self) -> Any:
        """The `EmotionResult` or `ReadingResult`, as `kind` says. Call it while the session is open."""
        return _adapter(self.kind).validate_python(self.content)


@cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_RESULT_TYPES[kind])
