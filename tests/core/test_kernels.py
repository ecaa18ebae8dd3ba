"""First runs and the disk cache. Each job is a process of its own, with an empty cache at first."""

import os
import subprocess
import sys
import time

import pytest

LOOPS = """
from meta.core.kernels import kernel
from inner import twice
@kernel
def outer(x): return twice(x) + 1
@kernel
def other(x): return -x
def rehearsal(): other(outer(1))
"""
INNER = "from meta.core.kernels import kernel\n@kernel\ndef twice(x): return 2 * x\n"


@pytest.fixture
def job(tmp_path):
    (tmp_path / "loops.py").write_text(LOOPS)
    (tmp_path / "inner.py").write_text(INNER)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(code):
        command = [sys.executable, "-c", f"from loops import *\nfrom meta.core import startup\n{code}"]
        done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "Compiling" in done.stderr

    return run


def appears(folder, pattern):
    for _ in range(1200):
        if any(folder.rglob(pattern)):
            return True
        time.sleep(0.1)
    return False


def test_damaged_or_outdated_code_is_compiled_again(job, tmp_path):
    assert job("print(outer(3))") == ("7", True)
    [whole], [part] = tmp_path.rglob("loops.outer.*"), tmp_path.rglob("inner.twice.*")
    flipped = bytearray(whole.read_bytes())
    flipped[len(flipped) // 4] ^= 1
    whole.write_bytes(flipped)
    part.write_bytes(part.read_bytes()[:100])
    assert job("print(outer(3))") == ("7", True)
    assert job("print(outer(3))") == ("7", False)
    (tmp_path / "inner.py").write_text(INNER.replace("2 *", "3 *"))
    assert job("print(outer(3))") == ("10", True)


def test_a_small_first_job_does_not_wait_for_the_compiler(job, tmp_path):
    assert job("print(startup.allowance.quickest(outer, 500_000)(3))") == ("7", False)
    assert appears(tmp_path, "loops.outer.*.nbc")
    assert job("print(outer(3))") == ("7", False)


def test_a_helper_compiles_what_the_job_will_need(job, tmp_path):
    two_cores = "startup.job_count = lambda: 2"
    assert job(f"{two_cores}\nstartup.compile_ahead(rehearsal)\nprint(outer(3))") == ("7", True)
    assert appears(tmp_path, "loops.other.*.nbc")
    assert job("print(other(3))") == ("-3", False)


def test_an_interpreted_kernel_needs_no_numba(job):
    assert job("import sys\nprint(outer.interpreted(3), 'numba' in sys.modules)") == ("7 False", False)


def test_a_first_run_adds_up_in_the_same_order_as_later_ones(job):
    training = """
import hashlib, numpy as np
from meta_tagging.gradients import train
rng = np.random.default_rng(0)
weights = train(rng.integers(50, size=(600, 3)), rng.integers(40, size=600), np.arange(0, 601, 10), 0.1, 0.1, 2)
print(hashlib.md5(weights.values).hexdigest())
"""
    first, later = job(training), job(training)
    assert (first[1], later[1]) == (True, False)
    assert first[0] == later[0]
