"""Rules that the learners' code keeps, and the tools that tune it."""

import dis
import importlib
from pathlib import Path

import numpy as np
import pytest

import meta.grammar.learning
from meta.core.kernels import Kernel
from tests.tuning import ablation, fitting, yardstick

FOLDER = Path(meta.grammar.learning.__file__).parent
WITH_KERNELS = [path for path in sorted(FOLDER.rglob("*.py")) if "@kernel" in path.read_text()]


@pytest.mark.parametrize("path", WITH_KERNELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_kernel_uses_kernels_and_constants_of_its_own_file_only(path):
    """numba's cache would miss an edit to any other."""
    module = importlib.import_module(
        ".".join(["meta.grammar.learning", *path.relative_to(FOLDER).with_suffix("").parts])
    )
    code = compile(path.read_text(), path, "exec")
    steps = list(dis.get_instructions(code))
    imported = {step.argval for step in steps if step.opname == "IMPORT_FROM"}
    for kernel in vars(module).values():
        if isinstance(kernel, Kernel) and kernel.__module__ == module.__name__:
            used = {step.argval for step in dis.get_instructions(kernel.__wrapped__) if step.opname == "LOAD_GLOBAL"}
            assert not used & imported


def test_the_yardstick_tells_a_whole_search_from_a_crippled_one():
    case = yardstick.Case("formal-ternary", "fifty")
    assert case.score(yardstick.learned(case.sample(), "compression")[0]).identified
    for switch in ablation.SWITCHES.values():
        with switch():
            pass
    with ablation.SWITCHES["replacements"](), ablation.SWITCHES["alternations"](), ablation.SWITCHES["reductions"]():
        assert not case.score(yardstick.learned(case.sample(), "compression", time_limit=0.2)[0]).identified


def test_fitting_raises_the_weight_of_what_wrong_grammars_have():
    slopes = np.zeros((2, len(fitting.NAMES)))
    slopes[1, 0] = 10
    rivalries = [fitting.Rivalry(str(at), np.array([True, False]), np.array([0.0, -1.0]), slopes) for at in range(5)]
    assert (fitting.wins(rivalries, fitting.CURRENT), fitting.cross_validated_wins(rivalries)) == (0, 5)
