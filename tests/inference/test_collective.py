import numpy as np
import pytest
from scipy.integrate import solve_ivp

import bayesnet as bn
from bayesnet.inference.collective import Fields, collective_fields, whiten
from bayesnet.inference.target import Target
from bayesnet.models.pairs import all_pairs


def test_the_drift_solves_its_equation_and_can_be_undone():
    stretch, shift, start, drift = np.random.default_rng(0).normal(0, [[0.4], [3], [5], [1]], (4, 9))
    end = Fields(stretch, shift).carry(start, drift)
    exact = solve_ivp(lambda _, x: stretch * x + shift + drift, (0, 1), start, rtol=1e-9).y[:, -1]
    np.testing.assert_allclose(end, exact, atol=1e-4)
    np.testing.assert_allclose(Fields(-stretch, -shift).carry(end, -drift), start, atol=1e-5)


@pytest.mark.parametrize("model", [bn.LPCM(3, degree_corrected=True), bn.AME(), bn.SBM(3)])
def test_the_fields_stretch_the_predictor_and_raise_its_level(model):
    target, random = Target(model.expand(True), 7, True), np.random.default_rng(0)
    start, nodes = random.normal(size=target.dimension), target.nodes(random.integers(3, size=7))
    fields = collective_fields(target)

    def predictor(weights):
        moved = fields.mixed(weights).carry(start, 0)
        return all_pairs(target.evaluate(target.split(moved), nodes)[0].factors)[~np.eye(7, dtype=bool)]

    level = np.eye(len(fields.shift))[-1]
    np.testing.assert_allclose(predictor(np.log(2) * (1 - level)), 2 * predictor(0 * level), atol=1e-3)
    np.testing.assert_allclose(predictor(level), predictor(0 * level) + 1, atol=1e-3)


@pytest.mark.parametrize("count", [3, 15])
def test_forces_are_whitened_whatever_their_scales_and_a_broken_one_is_ignored(count):
    random = np.random.default_rng(0)
    root, mixing = random.normal(size=(count, count)) * np.geomspace(0.1, 30, count), np.eye(count)
    for rate in np.geomspace(0.05, 0.002, 2500):
        mixing = np.asarray(whiten(mixing, mixing @ root @ random.normal(size=count), rate))
    np.testing.assert_allclose(np.linalg.svd(mixing @ root)[1], 1, atol=0.25)
    np.testing.assert_array_equal(whiten(mixing, np.full(count, np.nan), 0.05), mixing)
