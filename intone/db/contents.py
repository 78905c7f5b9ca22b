"""Files that live in the database, where no disk can be relied on to keep or share them."""

from pathlib import Path

from sqlalchemy import ForeignKey, insert, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from intone.db.audio_files import write_once
from intone.db.base import Base, new_id

_PART_BYTES = 4_000_000


class AudioPart(Base):
    """In parts, since PostgreSQL's values end at 1 GB and its driver copies each several times."""

    __tablename__ = "audio_parts"

    recording_id: Mapped[str] = mapped_column(
        ForeignKey("recordings.id", ondelete="CASCADE"), primary_key=True
    )
    start: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class KeptModel(Base):
    __tablename__ = "kept_models"

    path: Mapped[str] = mapped_column(primary_key=True)
    """Within the models folder."""
    content: Mapped[bytes]


def put_audio(db: Session, recording_id: str, content: bytes) -> None:
    for start in range(0, max(len(content), 1), _PART_BYTES):
        part = content[start : start + _PART_BYTES]
        db.execute(insert(AudioPart).values(recording_id=recording_id, start=start, content=part))


def get_audio(db: Session, recording_id: str) -> bytes | None:
    parts = select(AudioPart.content).filter_by(recording_id=recording_id).order_by(AudioPart.start)
    found = db.scalars(parts).all()
    return b"".join(found) if found else None


def fetch_models(db: Session, folder: Path) -> None:
    """Write out the kept models that `folder` lacks."""
    for name in db.scalars(select(KeptModel.path)).all():
        if not (folder / name).exists():
            write_model(folder / name, db.get_one(KeptModel, name).content)


def write_model(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{new_id()}.part")  # The registry must never meet half a file.
    write_once(unfinished, content)
    unfinished.replace(path)
