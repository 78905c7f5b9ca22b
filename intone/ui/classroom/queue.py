"""The scoring queue's life beside the server's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from starlette.concurrency import run_in_threadpool

from intone.classroom.scoring import ScoringQueue


@asynccontextmanager
async def scoring_while_serving(app: FastAPI) -> AsyncIterator[None]:
    app.state.scoring_queue = queue = ScoringQueue(app.state.store)
    queue.start()
    try:
        yield
    finally:
        await run_in_threadpool(queue.stop)


def wake_scoring(request: Request) -> None:
    request.app.state.scoring_queue.wake()
