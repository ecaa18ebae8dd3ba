"""A first run beside a later one, for the first command that does real work on the README and in each tutorial."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.harness import best_time, main
from tests.test_manual import ROOT, commands, examples

WORK = re.compile(r"\bmeta (?!examples)|^python \w+\.py")


def wait_for_helpers(cache):
    """They go on compiling after a small job has ended."""

    def is_helper(process):
        return (process.info["environ"] or {}).get("NUMBA_CACHE_DIR") == cache

    while any(map(is_helper, psutil.process_iter(["environ"]))):
        time.sleep(0.2)


def print_row(name, command, preparation=(), files=()):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PATH": path}

        def run(line):
            done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
            if re.search(r"Traceback|Error:|not found", done.stderr):
                raise RuntimeError(f"{line} failed: {done.stderr}")

        for file, text in files:
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_text(text, encoding="utf-8")
        for line in preparation:
            run(line)
        first, _ = best_time(lambda: run(command), 1)
        wait_for_helpers(cache)
        later, _ = best_time(lambda: run(command), 2)
    shown = command.replace("|", r"\|")
    print(f"| {name} | `{shown}` | {first:.2f} | {later:.2f} | {first / later:.1f} |", flush=True)


def pages(data):
    for page in ROOT / "README.md", *sorted(ROOT.glob("docs/tutorials/*.md")):
        blocks = examples(page)
        lines = [line for language, _, text in blocks if language == "console" for line, _ in commands(text)]
        first = next(place for place, line in enumerate(lines) if WORK.search(line))
        print_row(page.stem, lines[first], lines[:first], [(name, text) for _, name, text in blocks if name])


def search(data):
    print_row("The search for a recursive grammar", "meta examples arithmetic.txt | meta learn -")


if __name__ == "__main__":
    main(__doc__, pages, search)
