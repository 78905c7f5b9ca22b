"""Many recordings, where one bad file must not stop the rest."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from intone.errors import IntoneError

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_each(
    work: Callable[[Job], Result], jobs: Iterable[Job], scheduler: str | None = None
) -> Iterator[Result | IntoneError]:
    """Each job's result or error, in the jobs' order.

    With a Dask `scheduler`'s address, its workers do the work. Each job must then be a recording, or a tuple
    that starts with one.
    """
    attempt = partial(_attempt, work)
    if scheduler is None:
        return map(attempt, jobs)
    from intone.analysis.cluster import map_on_cluster

    return map_on_cluster(attempt, jobs, scheduler)


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | IntoneError:
    try:
        return work(job)
    except IntoneError as error:
        return error
