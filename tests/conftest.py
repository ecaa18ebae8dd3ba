import math

import pytest
from click.testing import CliRunner

from meta.cli.main import program
from meta.core.startup import allowance


@pytest.fixture
def meta(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder: `meta("parse", "g.xml", input="a b")`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(program, list(map(str, arguments)), input=input, catch_exceptions=False)

    return run


@pytest.fixture(params=["interpreted", "compiled"])
def either_way(request, monkeypatch):
    """Runs a test twice: with the kernels as plain Python, as tiny jobs have them, and compiled."""
    monkeypatch.setattr(allowance, "seconds", math.inf if request.param == "interpreted" else 0)
    monkeypatch.setattr(allowance, "first_run_seconds", 0)
    monkeypatch.setattr(allowance, "_loaded", set())
