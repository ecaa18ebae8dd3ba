"""What the benchmarks share. Each runs as `python -m tests.benchmarks.NAME --data FOLDER [PART ...]`."""

import argparse
import time
from pathlib import Path


def best_time(work, repeats=3):
    """The shortest of several runs in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return min(seconds), result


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
