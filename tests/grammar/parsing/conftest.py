import math

import pytest

from meta.grammar.parsing.startup import allowance


@pytest.fixture(params=["interpreted", "compiled"])
def either_way(request, monkeypatch):
    """Runs a test twice: with the kernels as plain Python, as tiny jobs have them, and compiled."""
    monkeypatch.setattr(allowance, "seconds", math.inf if request.param == "interpreted" else 0)
    monkeypatch.setattr(allowance, "_loaded", set())
