"""Personal links, and the owner's signed-in browsers. Only a hash of each secret is kept."""

import hashlib
from datetime import datetime
from typing import Literal

from sqlalchemy import String, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from intone.db.base import Base, new_id, now

LinkRole = Literal["owner", "expert", "pupil"]


class Link(Base):
    __tablename__ = "links"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    role: Mapped[LinkRole] = mapped_column(String)
    holder_id: Mapped[str] = mapped_column(index=True)
    """The id of the expert or pupil."""
    secret_hash: Mapped[str] = mapped_column(unique=True)
    created: Mapped[datetime] = mapped_column(default=now)
    revoked: Mapped[bool] = mapped_column(default=False)


def issue_link(db: Session, role: LinkRole, holder_id: str) -> str:
    """A new secret, which replaces the holder's earlier ones and cannot be shown again."""
    revoke_links(db, role, holder_id)
    secret = new_id()  # A chat app would leave a closing _ or - out of the link.
    db.add(Link(role=role, holder_id=holder_id, secret_hash=hash_secret(secret)))
    return secret


def revoke_links(db: Session, role: LinkRole, holder_id: str) -> None:
    db.execute(update(Link).where(Link.role == role, Link.holder_id == holder_id).values(revoked=True))


def find_holder(db: Session, role: LinkRole, secret: str) -> str | None:
    return db.scalar(
        select(Link.holder_id).where(
            Link.role == role, Link.secret_hash == hash_secret(secret), ~Link.revoked
        )
    )


def holders_with_links(db: Session, role: LinkRole) -> set[str]:
    return set(db.scalars(select(Link.holder_id).where(Link.role == role, ~Link.revoked)))


def hash_secret(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
