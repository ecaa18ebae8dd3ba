"""Learners that fail in every way. The tests install `Unruly` as a plugin."""

import itertools
import os
import re
import sys
import time
from pathlib import Path

from meta import Grammar, LearnStrategy


class Unruly(LearnStrategy):
    """Yields a^n b^n, unless it is told to do something else first."""

    does: str = "nothing"
    folder: str = ""
    """Where each run leaves a file, and waits while there is one named `hold`, unless its seed is 0."""

    def objection(self, sample):
        return "it does not feel like it" if self.does == "refuse" else None

    def learn(self, sample, run):
        print("chatter", sys.stdin.read())
        if self.folder:
            Path(self.folder, f"{run.seed} {os.getppid()} {os.getpid()}").touch()
            while run.seed and Path(self.folder, "hold").exists():
                time.sleep(0.02)
        match self.does:
            case "raise":
                raise ZeroDivisionError("<b>oops</b>")
            case "exit":
                os._exit(7)
            case "sleep":
                time.sleep(1000)
            case "seize":  # one call that never lets another thread run
                re.fullmatch("(a*)*b", "a" * 100)
            case "hoard":
                list(map(lambda _: b"x" * (1 << 20), itertools.repeat(None, 1500)))  # noqa: C417
            case "quit":
                return
        yield Grammar.from_text("S -> 'a' 'b'" if self.does == "misfit" else "S -> 'a' 'b' | 'a' S 'b'")
