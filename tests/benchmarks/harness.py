"""What the benchmarks share. Each runs as `python -m tests.benchmarks.NAME --data FOLDER [PART ...]`."""

import argparse
import contextlib
import os
import subprocess
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil


def best_time(work, repeats=3):
    """The shortest of several runs in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return min(seconds), result


class Use(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: int
    """The peak of resident bytes, over the process and its children together."""
    compiled: bool
    """Whether a kernel was compiled, as it is on a first run only."""


def watched(command, stdin=None, statuses=(0,), patience=None):
    """What a command uses. It reads the file `stdin`, and must end with one of the statuses.

    None if it takes more seconds than the `patience`.
    """
    ended, peaks = threading.Event(), [0]

    def watch():
        while not ended.wait(0.03):
            with contextlib.suppress(psutil.Error):
                peaks.append(sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))

    with Path(stdin or os.devnull).open("rb") as source:
        began, cpu_before = time.perf_counter(), sum(os.times()[2:4])
        process = psutil.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    threading.Thread(target=watch, daemon=True).start()
    try:
        said = process.communicate(timeout=patience)[1].decode()
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        return None
    finally:
        ended.set()
    if process.returncode not in statuses or "Traceback" in said:
        raise RuntimeError(f"{command} failed: {said}")
    return Use(time.perf_counter() - began, sum(os.times()[2:4]) - cpu_before, max(peaks), "Compiling" in said)


def main(description, *parts):
    """Run the parts that the command line names, or all. A part is a function of the data folder that prints."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the folder of the public data sets")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(by_name)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(by_name):
        parser.error(f"there is no part named {unknown.pop()}")
    for name in arguments.parts or by_name:
        print(f"\n== {name}", flush=True)
        by_name[name](arguments.data)
