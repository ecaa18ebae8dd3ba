import numpy as np
import pytest

from meta.core.ranking import smallest


@pytest.mark.parametrize("size", [1, 5, 64, 1000])
@pytest.mark.parametrize("count", [1, 2, 7, 2000])
def test_the_smallest_are_those_that_sorting_finds(size, count):
    chance = np.random.default_rng(0)
    for infinite in 0, 0.5, 0.99, 1:
        values = np.where(chance.random(size) < infinite, np.inf, chance.integers(size // 3 + 1, size=size))
        expected = sorted((value, at) for at, value in enumerate(values) if value < np.inf)[:count]
        assert smallest(values, count).tolist() == [at for _, at in expected]
