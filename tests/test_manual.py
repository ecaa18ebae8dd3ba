"""Runs the manual's examples, a page at a time, in an empty folder.

A `pycon` block is a doctest. In a `console` block, the output of each `$ command` (standard error too) must match the
lines below it, where `...` matches anything; a command without such lines must only succeed. A block fenced as
`text file=NAME`, in any language, is written to that file. Other blocks are not run.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, name, text) for language, name, text in blocks if name or language in ("pycon", "console")]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if examples(page)]


def commands(text):
    """Each command of a console block, with the output below it."""
    entries = re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]
    return [entry.partition("\n")[::2] for entry in entries]


def run_console(text):
    for command, expected in commands(text):
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        output = re.sub(r"Compiling for this machine.*\n", "", done.stdout)
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, output, FLAGS), f"$ {command}\n{output}"
        else:
            assert done.returncode == 0, f"$ {command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_do_what_the_page_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "__main__"}
    for language, name, text in examples(page):
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        elif language == "console":
            run_console(text)
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
