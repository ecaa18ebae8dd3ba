import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Unfinished comparisons are kept in the user's folder for settings."""
    for name in "HOME", "XDG_CONFIG_HOME", "APPDATA":
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def start(tmp_path):
    """Starts `python -m ...` where the learner `unruly` is installed, and ends it after the test."""
    package = tmp_path / "site" / "unruly-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: unruly\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[meta.learners]\nunruly = tests.grammar.comparison.unruly:Unruly\n")
    started = []

    def run(*arguments, **options):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(package.parent)])}
        command = [sys.executable, "-m", *map(str, arguments)]
        started.append(subprocess.Popen(command, env=environment, cwd=tmp_path, text=True, **options))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def marks(tmp_path):
    """A folder for `Unruly` that holds up its runs."""
    (folder := tmp_path / "marks").mkdir()
    (folder / "hold").touch()
    return folder


@pytest.fixture
def held(marks):
    """The arguments of a comparison in which every seed but 0 waits."""
    options = "--size", 20, "--time-limit", 100, "--runs", "--json"
    return "meta", "compare", "formal-anbn", "-l", f"unruly:folder={marks}", *options


@pytest.fixture
def until():
    def wait(condition):
        end = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < end
            time.sleep(0.02)
        return result

    return wait
