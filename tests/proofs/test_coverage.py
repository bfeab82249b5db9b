"""90% intervals cover effects that were put into networks by code that owes nothing to the package."""

import numpy as np
import pytest

from benchmarks.coverage import CASES, covered
from tests.proofs.cases import LIMIT


@pytest.mark.parametrize(
    ("case", "fits"),
    [("poisson", 20), *(pytest.param(case, 50, marks=pytest.mark.thorough) for case in CASES)],
)
def test_intervals_cover_simulated_effects(case, fits):
    table = covered(case, fits)
    assert abs(table.to_numpy().mean() - 0.9) < LIMIT * np.sqrt(0.9 * 0.1 / table.size)
    assert table.mean().min() > 0.9 - LIMIT * np.sqrt(0.9 * 0.1 / fits)
