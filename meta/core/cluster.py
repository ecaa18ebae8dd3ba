"""Work on several machines, through a Dask scheduler that the user runs."""

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor

from meta.core.errors import MetaError
from meta.core.extras import import_extra


@contextlib.contextmanager
def cluster(address: str, timeout: float = 10) -> Iterator[tuple[Executor, int]]:
    """An executor on the scheduler's workers, and their number of threads. Dask repeats the work of one that dies."""
    distributed = import_extra("distributed", "cluster")
    remedy = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    if not address.strip():  # Dask would start a cluster of its own
        raise MetaError("the scheduler's address is empty", remedy)
    try:
        client = distributed.Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MetaError(f"cannot reach a Dask scheduler at {address} ({error})", remedy) from None
    with _without_tracebacks(), contextlib.closing(client):
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError:
            problem = f"the Dask scheduler at {address} has no workers"
            raise MetaError(problem, f"Start some where META is installed: dask worker {address}") from None
        try:
            # Dask would otherwise take two calls with equal arguments for one.
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (distributed.KilledWorker, CancelledError) as error:
            cause = str(error) or "the connection was lost"
            raise MetaError(
                f"the cluster at {address} gave up the work ({cause})", "Check it, and run again."
            ) from None


@contextlib.contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs one for each attempt to reach a scheduler that has gone."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    log = logging.getLogger("distributed.client")
    log.addFilter(is_plain)
    try:
        yield
    finally:
        log.removeFilter(is_plain)
