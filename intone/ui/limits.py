"""Shares the models fairly. Limits bind everyone but the owner, once other machines can reach the server."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.requests import HTTPConnection

from intone.errors import IntoneError
from intone.ui.access import is_owner

AT_ONCE = 2
"""Analyses. A visitor gets one of these, so that a long recording does not hold up the rest."""
QUEUE_LENGTH = 24
VISITOR_SHARE = 4
"""Of the queue's places. More than one, since a whole school may have one address."""
VISITOR_RATE = RateLimitItemPerMinute(30)
VISITOR_SECONDS = 10 * 60
VISITOR_BYTES = 120_000_000


class BusyError(IntoneError):
    def __init__(
        self, en: str = "Intone is busy. Try again in a minute.", zh: str = "Intone 正忙，请过一分钟再试。"
    ) -> None:
        super().__init__(en, zh)


class Limits:
    def __init__(self, *, public: bool) -> None:
        self._public = public
        self._rates = MovingWindowRateLimiter(MemoryStorage())
        self._counting, self._running = threading.Lock(), threading.Semaphore(AT_ONCE)
        self._places: Counter[str] = Counter()
        self._own_turn: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def visitor(self, request: HTTPConnection) -> str | None:
        """The address of someone whom the limits bind."""
        if not self._public or is_owner(request):
            return None
        return request.client.host if request.client else "unknown"

    def count(self, action: str, visitor: str | None) -> None:
        if visitor and not self._rates.hit(VISITOR_RATE, action, visitor):
            raise BusyError(
                f"Intone is busy, and takes {VISITOR_RATE.amount} requests a minute from your address. "
                "Try again in a minute.",
                f"Intone 正忙，每分钟只接受来自同一地址的 {VISITOR_RATE.amount} 次请求。请过一分钟再试。",
            )

    @contextmanager
    def turn(self, visitor: str | None) -> Iterator[None]:
        """Wait for the models, or raise `BusyError` at once."""
        if visitor is None:
            with self._running:
                yield
            return
        with self._counting:
            if self._places.total() >= QUEUE_LENGTH or self._places[visitor] >= VISITOR_SHARE:
                raise BusyError
            self.count("analysis", visitor)
            self._places[visitor] += 1
            own_turn = self._own_turn[visitor]
        try:
            with own_turn, self._running:
                yield
        finally:
            with self._counting:
                self._places[visitor] -= 1
                if not self._places[visitor]:
                    del self._places[visitor], self._own_turn[visitor]


def limits_of(request: HTTPConnection) -> Limits:
    return request.scope["limits"]
