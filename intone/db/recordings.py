"""Stored recordings, and what models made of them."""

from datetime import datetime
from functools import cache
from typing import Any, Literal, Self

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python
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
        content = as_plain(result)
        row = cls(
            id=new_id(),
            recording_id=recording_id,
            origin=origin,
            weights_hash=result.weights_hash,
            content=content,
        )
        if isinstance(result, EmotionResult):
            row.kind, row.model, row.options = "emotion", result.model, {"voting": result.voting}
            row.label, row.doubtful = result.label, content["unsure"]
        else:
            row.kind, row.model, row.options = "reading", result.scorer, content["options"]
            for column in ("accuracy", "fluency", "total", "correct_per_minute", "doubtful"):
                setattr(row, column, content[column])
        return row

    def result(self) -> Any:
        """The `EmotionResult` or `ReadingResult`, as `kind` says. Call it while the session is open."""
        return _adapter(self.kind).validate_python(self.content)


def as_plain(result: EmotionResult | ReadingResult) -> dict[str, Any]:
    """A result in JSON's own types, even where a plugin has given NumPy's numbers."""
    return to_jsonable_python(result, fallback=lambda value: value.tolist())


@cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_RESULT_TYPES[kind])
