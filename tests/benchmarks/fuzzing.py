"""Runs the manual's quick commands on damaged copies of their files, and reports each traceback, crash and hang.

It takes `FUZZ_SECONDS` of the processor (600), from `FUZZ_SEED` (0), on the pages that match `FUZZ_PAGES`, a
regular expression. The inputs that fail are kept in `fuzz-failures/`.
"""

import contextlib
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from click.testing import CliRunner

from meta.cli.main import program
from tests.benchmarks.harness import main
from tests.test_manual import PAGES, commands, examples

QUICK, HANG = 1.5, 30
"""Seconds of the processor."""
NOT_FUZZED = re.compile(r"[|<>;&$*]|--oracle|--scheduler|^meta compare|rewrite .*--trace")
"""Commands that need a shell, start other programs, or rightly print for minutes if damaged rules never end."""
INSERTS = [
    *"\0\t\r\n \"'`\\/()[]{}<>|*+?#%=:;,.-_^$&@!~ε→é\u0301\u00a0\u2028\ufeff😀",
    *["->", "::=", "/*", "..", "{99999999}", "(" * 300, "9" * 30, "-1", "0", "1e999", "nan", "x" * 5000, "\n\n", "\\u"],
]


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        pieces = rng.choice([content.splitlines(keepends=True), re.findall(rb"\w+|\W", content, re.DOTALL)]) or [b""]
        at, other = rng.randrange(len(pieces)), rng.choice(pieces)
        insert = rng.choice(INSERTS).encode()
        pieces[at : rng.choice([at, at + 1, at + 1, at + 1, at + 3, len(pieces)])] = [
            rng.choice([b"", other, other, other * 3, insert, insert, insert, pieces[at].upper(), rng.randbytes(1)])
        ]
        content = b"".join(pieces)
    return content


def invoke(arguments):
    return CliRunner().invoke(program, arguments, catch_exceptions=False)


def failure_of(arguments):
    """In a process of its own, which may crash. None if the command ends with an answer or a message."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, HANG)
            invoke(arguments)
        except BaseException as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            os.write(writing, f"{type(error).__name__} at {place.filename}:{place.lineno}".encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as said:
        report, status = said.read(), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return report or {0: None, -signal.SIGPROF: "a hang"}.get(status, f"a crash with status {status}")


def quick_commands(page):
    """Plays the page in the current folder, and yields each command that can be fuzzed, with the files it reads."""
    for language, name, text in examples(page):
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        for command, _ in commands(text) if language == "console" else ():
            if not command.startswith("meta ") or NOT_FUZZED.search(command):
                subprocess.run(command, shell=True, capture_output=True, stdin=subprocess.DEVNULL)
                continue
            arguments = shlex.split(command)[1:]
            files = [file for word in arguments for file in [Path(word), *Path(word).glob("*")] if os.path.isfile(file)]  # noqa: PTH113
            invoke(arguments)
            began = time.process_time()
            invoke(arguments)
            if files and time.process_time() - began < QUICK:
                yield arguments, files


def manual(data):
    rng, kept = random.Random(int(os.environ.get("FUZZ_SEED", "0"))), Path("fuzz-failures").absolute()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    pages = [page for page in PAGES if re.match(os.environ.get("FUZZ_PAGES", ""), page.stem)]
    failures, runs, cases = Counter(), 0, []
    with tempfile.TemporaryDirectory() as root:
        for number, page in enumerate(pages):
            (folder := Path(root, str(number))).mkdir()
            with contextlib.chdir(folder):
                for arguments, files in quick_commands(page):
                    cases.append((shutil.copytree(folder, Path(root, f"case{len(cases)}")), arguments, files))
        end = sum(os.times()[:4]) + float(os.environ.get("FUZZ_SECONDS", "600"))
        while sum(os.times()[:4]) < end:
            folder, arguments, files = rng.choice(cases)
            with tempfile.TemporaryDirectory() as copy, contextlib.chdir(copy):
                shutil.copytree(folder, copy, dirs_exist_ok=True)
                file = rng.choice(files)
                file.write_bytes(damaged(file.read_bytes(), rng))
                runs += 1
                if failure := failure_of(arguments):
                    failures[failure, arguments[0]] += 1
                    if failures[failure, arguments[0]] <= 2:
                        place = shutil.copytree(copy, tempfile.mkdtemp(dir=_made(kept)), dirs_exist_ok=True)
                        print(f"{failure}: cd {place}; meta {shlex.join(arguments)}  # {file}", flush=True)
    print(f"{runs:,} runs of {len(cases)} commands: {failures.total()} failures")


def _made(folder):
    folder.mkdir(exist_ok=True)
    return folder


if __name__ == "__main__":
    main(__doc__, manual)
