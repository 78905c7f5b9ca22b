"""Many recordings, where one bad file must not stop the rest."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from intone.errors import IntoneError

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_each(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result | IntoneError]:
    """Each job's result or error, in the jobs' order."""
    for job in jobs:
        try:
            yield work(job)
        except IntoneError as error:
            yield error
