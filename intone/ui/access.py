"""Who is asking. Every route states its role by depending on one of `ROLE_CHECKS`.

The owner is known by a cookie. An expert or a pupil is known by the secret in the address, so that links
opened side by side in one browser never act as one another.
"""

import os
import secrets
from typing import Annotated

from fastapi import Depends, Request
from starlette.requests import HTTPConnection

from intone.db.links import Link, LinkRole, find_holder, hash_secret
from intone.db.store import Store
from intone.errors import InputError, IntoneError

OWNER_COOKIE = "intone_owner"
_MIN_SECRET_LENGTH = 12


class AccessError(IntoneError):
    """The request lacks the role that its route needs."""


class SignInNeededError(AccessError):
    def __init__(self) -> None:
        super().__init__("Only the owner can do this. Sign in first.", "只有管理员可以使用此功能，请先登录。")


class OwnerGate:
    """Trades the owner's secret for a cookie that outlasts a restart."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._chosen = os.environ.get("INTONE_OWNER_SECRET", "").strip()
        if 0 < len(self._chosen) < _MIN_SECRET_LENGTH:
            raise InputError(
                f"INTONE_OWNER_SECRET must have at least {_MIN_SECRET_LENGTH} characters.",
                f"INTONE_OWNER_SECRET 至少需要 {_MIN_SECRET_LENGTH} 个字符。",
            )
        self.secret = self._chosen or secrets.token_urlsafe(24)

    @property
    def secret_is_chosen(self) -> bool:
        return bool(self._chosen)

    def sign_in(self, secret: str) -> str:
        """The cookie for a browser that gives the right secret."""
        if not secrets.compare_digest(secret.strip().encode(), self.secret.encode()):
            raise AccessError(
                "That secret is wrong, or the link is from an earlier start.",
                "密钥不正确，或该链接是上一次启动时生成的。",
            )
        cookie = secrets.token_urlsafe(24)
        with self._store.transaction() as db:
            db.add(
                Link(
                    role="owner", holder_id=hash_secret(cookie), secret_hash=hash_secret(self._bound(cookie))
                )
            )
        return cookie

    def browser_id(self, cookie: str) -> str | None:
        with self._store.reading() as db:
            return find_holder(db, "owner", self._bound(cookie))

    def _bound(self, cookie: str) -> str:
        # Changing the chosen secret thus signs every browser out.
        return f"{self._chosen}\n{cookie}"


def store_of(request: Request) -> Store:
    return request.app.state.store


def is_owner(request: HTTPConnection) -> bool:
    cookie = request.cookies.get(OWNER_COOKIE)
    return bool(cookie and request.scope["owner_gate"].browser_id(cookie))


def anyone() -> None:
    """States that a route is public."""


def owner(request: Request) -> None:
    if not is_owner(request):
        raise SignInNeededError


def expert(request: Request, secret: str) -> str:
    """The expert's id, for a route under `/expert/{secret}`."""
    return _holder(request, "expert", secret)


def pupil(request: Request, secret: str) -> str:
    """The pupil's id, for a route under `/pupil/{secret}`."""
    return _holder(request, "pupil", secret)


def personal_url(request: Request, role: LinkRole, secret: str) -> str:
    return f"{request.base_url}{role}/{secret}"


def _holder(request: Request, role: LinkRole, secret: str) -> str:
    with store_of(request).reading() as db:
        holder_id = find_holder(db, role, secret)
    if holder_id is None:
        raise AccessError(
            "This link is incomplete or has been withdrawn. Ask the person who sent it for a new one.",
            "此链接不完整或已失效，请向发送者索取新链接。",
        )
    return holder_id


ROLE_CHECKS = (anyone, owner, expert, pupil)

AppStore = Annotated[Store, Depends(store_of)]
ExpertId = Annotated[str, Depends(expert)]
PupilId = Annotated[str, Depends(pupil)]
