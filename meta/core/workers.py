"""Shares work that is mostly Python, which threads cannot speed up, between this process and a pool of loky's.

This process starts on the work at once, and a worker joins in when it is ready. A worker does not see Ctrl-C, does not
run the user's script again, and ends when this process does.
"""

import contextlib
import gc
import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any, Self

from meta.core.jobs import Item, Result
from meta.core.startup import compile_ahead

_POLL_SECONDS = 0.1
_MAX_WORKERS = 7


class WorkerPool:
    """`warm_up` is what a worker runs before it takes work: it should load what the work needs."""

    def __init__(self, jobs: int, warm_up: Callable[[], object]) -> None:
        self._workers = min(jobs - 1, _MAX_WORKERS)
        self._warm_up = warm_up
        self._executor: Any = None
        self._ready: list[Future[None]] = []
        if self._workers:
            compile_ahead(warm_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    def start(self) -> None:
        """Until this is called, all work is done here."""
        if self._executor or not self._workers:
            return
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            self._workers, initializer=_begin, initargs=(os.getpid(), self._warm_up), env={"OPENBLAS_NUM_THREADS": "1"}
        )
        with _children_deaf_to_ctrl_c():
            self._ready = [self._executor.submit(int) for _ in range(self._workers)]

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], given_up: Callable[[], bool]
    ) -> list[Result | None]:
        """The results in order. Those that workers still owe once `given_up()` is true are None; never the first."""
        waiting = deque(range(1, len(items)))
        sent: dict[int, Future[Result]] = {}
        lock = threading.RLock()

        def send_next(earlier: Future[Any]) -> None:
            with lock:
                if not waiting or self._has_broken(earlier.exception()):
                    return
                try:
                    future = self._executor.submit(function, items[waiting[0]])
                except BrokenExecutor as error:
                    self._has_broken(error)
                    return
                sent[waiting.popleft()] = future
                future.add_done_callback(send_next)

        def take_next() -> int | None:
            with lock:
                return waiting.popleft() if waiting else None

        for worker in self._ready:
            worker.add_done_callback(send_next)
        results: list[Result | None] = [None] * len(items)
        index = 0 if items else None
        try:
            while index is not None:
                results[index] = function(items[index])
                index = take_next()
        finally:
            with lock:
                waiting.clear()
        while wait(sent.values(), _POLL_SECONDS).not_done and not given_up():
            pass
        for index, future in sent.items():
            if future.done():
                is_lost = self._has_broken(future.exception())
                results[index] = function(items[index]) if is_lost else future.result()
        return results

    def _has_broken(self, error: BaseException | None) -> bool:
        if not isinstance(error, BrokenExecutor):
            return False
        if self._ready:
            logging.getLogger("meta").warning("A worker process died, so the work goes on with one core.")
        self._ready = []
        return True


@contextlib.contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """A child inherits its parent thread's blocked signals, which covers the time until it can ignore them itself."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin(parent: int, warm_up: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("meta").disabled = True
    gc.set_threshold(20_000)  # libraries make many objects that live to the end
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    warm_up()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os._exit(1)
