"""A batch on a Dask cluster. Each recording travels with its task, so workers need no shared disk."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from intone.audio.decode import MAX_FILE_BYTES
from intone.errors import AudioError, InputError, IntoneError

try:
    from distributed import Client, Future, KilledWorker
except ImportError as error:
    raise InputError(
        'Running on a cluster needs Dask. In Intone\'s folder: pip install ".[dask]"',
        '在集群上运行需要 Dask。请在 Intone 的文件夹中执行：pip install ".[dask]"',
    ) from error

Result = TypeVar("Result")

_PATIENCE_SECONDS = 30
_TASKS_PER_THREAD = 3
"""Keeps the workers busy, while the scheduler holds only a few recordings at a time."""


def map_on_cluster(
    work: Callable[[Any], Result], jobs: Iterable[Any], scheduler: str
) -> Iterator[Result | IntoneError]:
    try:
        with Client(scheduler, timeout=_PATIENCE_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            pending: deque[Future[Result] | Result] = deque()
            for job in jobs:
                pending.append(_submit(client, work, job))
                while len(pending) > _TASKS_PER_THREAD * sum(client.nthreads().values()):
                    yield _outcome(pending.popleft())
            while pending:
                yield _outcome(pending.popleft())
    except (OSError, ValueError, CancelledError) as error:
        raise InputError(
            f"The Dask cluster at {scheduler} cannot be used: {error}",
            f"无法使用 {scheduler} 处的 Dask 集群：{error}",
        ) from error


def _submit(client: Client, work: Callable[[Any], Result], job: Any) -> "Future[Result] | Result":
    source, *rest = job if isinstance(job, tuple) else (job,)
    with suppress(OSError):
        if not isinstance(source, bytes) and Path(source).stat().st_size <= MAX_FILE_BYTES:
            source = Path(source).read_bytes()
    if not isinstance(source, bytes):
        return work(job)  # It is refused here, in the same words as without a cluster.
    with warnings.catch_warnings():
        # Scattering it, as the warning advises, would lose it with a worker that dies.
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(work, (source, *rest) if rest else source, pure=False)


def _outcome(task: "Future[Result] | Result") -> Result | IntoneError:
    try:
        return task.result() if isinstance(task, Future) else task
    except KilledWorker:
        return AudioError(
            "Every worker that took this recording died, perhaps for lack of memory.",
            "处理这段录音的工作进程都已终止，可能是内存不足。",
        )
