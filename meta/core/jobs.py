"""Work on several cores. Kernels release the interpreter lock, so threads serve them without start-up cost."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TypeVar

from meta.core.errors import MetaError

Item = TypeVar("Item")
Result = TypeVar("Result")


def job_count(jobs: int | None = None) -> int:
    """`jobs` itself, or by default the number of cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise MetaError(f"the number of jobs must be at least 1, not {jobs}")
    return jobs


def map_ordered(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Generator[Result, None, None]:
    """Like `map`, with `jobs` items at work at a time, on threads unless an executor is given.

    Items are drawn only a little ahead of the results, so they may be endless.
    """
    jobs = job_count(jobs)
    if jobs == 1 and executor is None:
        yield from map(function, items)
        return
    pool = executor or ThreadPoolExecutor(jobs)
    remaining = iter(items)
    pending = deque(pool.submit(function, item) for item in itertools.islice(remaining, 2 * jobs))
    try:
        while pending:
            yield pending.popleft().result()
            pending.extend(pool.submit(function, item) for item in itertools.islice(remaining, 1))
    finally:
        for future in pending:
            future.cancel()
        if executor is None:
            pool.shutdown(wait=False)
