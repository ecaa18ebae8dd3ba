"""Shares work that is mostly Python, which threads cannot speed up, between this process and helpers.

Unlike a pool, it starts on the work at once, and a helper joins in when it is ready. A helper does not see Ctrl-C,
does not run the user's script again, and ends when this process does.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import IO, Any, Self, cast

from meta.core.jobs import Item, Result

_COMMAND = [sys.executable, "-P", "-c", "from meta.core.crew import serve; serve()"]
_POLL_SECONDS = 0.1


class Crew:
    """`warm_up` is what a helper runs before it takes work: it should load what the work needs."""

    def __init__(self, jobs: int, warm_up: Callable[[], object]) -> None:
        self._jobs, self._warm_up = jobs, warm_up
        self._helpers: list[subprocess.Popen[bytes]] = []
        self._tasks: deque[tuple[Callable[[Any], Any], Any, int, dict[int, Any]]] = deque()
        self._news = threading.Condition()
        self._dismissed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._news:
            self._dismissed = True
            self._news.notify_all()
        for helper in self._helpers:
            helper.kill()

    def hire(self, most: int) -> None:
        """Start helpers until there are so many, or one for each further job."""
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        while len(self._helpers) < min(most, self._jobs - 1):
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._helpers.append(subprocess.Popen(_COMMAND, env=environment, start_new_session=True, **pipes))
            threading.Thread(target=self._feed, args=(self._helpers[-1],), daemon=True).start()

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], given_up: Callable[[], bool]
    ) -> list[Result | None]:
        """The results in order. Those that helpers still owe once `given_up()` is true are None; never the first."""
        results: dict[int, Result] = {}
        with self._news:
            self._tasks.extend((function, item, index, results) for index, item in enumerate(items) if index)
            self._news.notify_all()
        if items:
            results[0] = function(items[0])
        while len(results) < len(items):
            with self._news:
                if not self._tasks:
                    if len(results) < len(items) and not self._news.wait(_POLL_SECONDS) and given_up():
                        break
                    continue
                work, item, index, owed = self._tasks.popleft()
            owed[index] = work(item)
        return [results.get(index) for index in range(len(items))]

    def _feed(self, helper: subprocess.Popen[bytes]) -> None:
        """If a helper fails in any way, its task goes back to this process, where a true error will show."""

        def ask(function: Callable[..., Any], *arguments: Any) -> Any:
            _send((function, arguments), cast(IO[bytes], helper.stdin))
            return pickle.load(cast(IO[bytes], helper.stdout))

        task = None
        with contextlib.suppress(Exception), helper:
            ask(self._warm_up)
            while True:
                with self._news:
                    self._news.wait_for(lambda: self._tasks or self._dismissed)
                    if self._dismissed:
                        return
                    function, item, index, results = task = self._tasks.popleft()
                results[index], task = ask(function, item), None
                with self._news:
                    self._news.notify_all()
        with self._news:
            self._tasks.extend([task] if task else [])
            self._news.notify_all()


def serve() -> None:
    gc.set_threshold(20_000)  # libraries make many objects that live to the end
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        _send(function(*arguments), answers)


def _send(message: object, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()
