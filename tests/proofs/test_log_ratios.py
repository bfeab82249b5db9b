"""The default sampler's densities, and the swap's, against `log_density` of the program."""

from dataclasses import replace
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from bayesnet.compiling import call
from bayesnet.inference.coordinates import LENGTH_STIFFNESS, Polar
from bayesnet.inference.hamiltonian import tempered_density
from bayesnet.inference.heating import Heating
from bayesnet.inference.likelihood import Data, node_log_likelihood
from bayesnet.inference.target import Heat
from bayesnet.models.sites import Site
from bayesnet.models.term import Nodes
from tests.proofs.cases import OTHERS, PUBLISHED, both_directions, other_targets, target_of, ties_of
from tests.proofs.geweke import heat_at, log_rein
from tests.proofs.program import draw_joint, read, read_one, shares

POWER = 0.7


def _both_ways(target, data, node, rows):
    """For each state: the program's tempered density, the trajectory's and one node's, with two gradients."""

    def by_program(coordinates, labels):
        reading = read_one(target, coordinates, labels, ties_of(target).outcome)
        parts = target.split(coordinates)
        jacobian = sum(chart.value(parts[name])[1].sum() for name, chart in target.charts.items())
        of_labels = jnp.log(shares(target))[labels].sum()
        return reading.log_density + (POWER - 1) * reading.log_likelihood + jacobian - of_labels

    def by_node(coordinates, labels):
        parts = target.split(coordinates)
        own = {name: parts[name][..., node[None]] for name in target.node_sites}
        alone = Nodes(node[None], labels[node[None]], target.model.communities, target.directed)
        trial, log_priors = target.evaluate(parts | own, alone)
        others = jax.tree.map(data.pad, target.evaluate(parts, target.nodes(labels))[0].factors)
        likelihood = node_log_likelihood(target, data.rows(node), trial.factors, others, trial.family)
        return (POWER * likelihood + sum(log_priors[name] for name in own))[0]

    def one(row):
        point = tempered_density(target, data, target.nodes(row[1]), Heat(POWER, None), row[0])
        return *jax.value_and_grad(by_program)(*row), point.log_density, point.gradient, by_node(*row)

    return jax.lax.map(one, rows)


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(partial(target_of, OTHERS["NESBM-reciprocal-covariates"], True, 251), id="dyads-tiled"),
        pytest.param(partial(target_of, PUBLISHED, False, 251), id="NESBM-undirected-tiled"),
        pytest.param(
            partial(target_of, PUBLISHED, True, 251), id="NESBM-directed-tiled", marks=pytest.mark.thorough
        ),
        *other_targets(
            7,
            "LPM-undirected",
            "LPCM-directed",
            "NESBM-negative-binomial-covariates-directed",
            "AME-gaussian-covariates-directed",
        ),
    ],
)
def test_trajectory_and_label_move_use_the_programs_density(make):
    target, random = make(), np.random.default_rng(0)
    size, node = target.size, target.size - 3
    data = Data.of(ties_of(target))
    assert (len(data.tie) > 1) == (size > 200)
    start, elsewhere = random.normal(0, 0.8, (2, target.dimension)).astype(np.float32)
    owners = np.concatenate(
        [
            np.broadcast_to(np.arange(size) if name in target.node_sites else -1, chart.shape).ravel()
            for name, chart in target.charts.items()
        ]
    )
    labels = np.tile(random.integers(target.model.communities, size=size), (3, 1))
    labels[2, node] = (labels[2, node] + 1) % target.model.communities
    rows = np.array([start, elsewhere, np.where(owners == node, elsewhere, start)]), labels

    program, program_gradient, density, gradient, of_node = call(_both_ways, target, data, node, rows)

    rounding = 3e-6 * float(np.abs(program).max())
    assert density[1] - density[0] == pytest.approx(program[1] - program[0], abs=rounding)
    assert of_node[2] - of_node[0] == pytest.approx(program[2] - program[0], abs=rounding)
    np.testing.assert_allclose(gradient, program_gradient, rtol=1e-3, atol=1e-4 * size)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_polar_density_is_the_jacobian_times_the_law_of_the_spare_length(dimensions):
    chart = Polar(Site((1, dimensions), "node", None))

    def position_and_length(free):
        return jnp.append(chart.value(free[:, None])[0], jnp.linalg.norm(free[1:]))

    free = np.random.default_rng(0).normal(size=(6, dimensions + 1))
    jacobians, claimed = jax.jit(
        jax.vmap(lambda free: (jax.jacfwd(position_and_length)(free), chart.value(free[:, None])[1][0]))
    )(free)
    length = stats.chi(LENGTH_STIFFNESS + dimensions, scale=LENGTH_STIFFNESS**-0.5)
    expected = np.linalg.slogdet(jacobians)[1] + length.logpdf(np.linalg.norm(free[:, 1:], axis=1))
    np.testing.assert_allclose(np.diff(claimed), np.diff(expected), atol=1e-4)


@both_directions
def test_swap_ratio(directed):
    target, powers = target_of(PUBLISHED, directed), np.array([1.0, 0.42, 0.3])
    ties, model = ties_of(target).tie, target.model
    states, _ = draw_joint(target, 30, np.random.default_rng(0))
    states = states._replace(log_likelihood=read(target, states, ties).log_likelihood)
    sizes = np.eye(model.communities)[states.labels].sum(1)

    def tempered(power):
        heat = heat_at(target, power)
        concentration = float(heat.concentration[0])
        reading = read(replace(target, model=replace(model, concentration=concentration)), states, ties)
        # Dividing by their conditional density integrates the proportions out.
        conditional = [stats.dirichlet(concentration + size).logpdf(shares(target)) for size in sizes]
        reined = reading.log_density + log_rein(target, heat, reading.values)
        return reined + (power - 1) * reading.log_likelihood - conditional

    densities = np.array([tempered(power) for power in powers])
    for ladder in np.arange(30).reshape(-1, powers.size):
        held = states._make(part[ladder] for part in states)
        table = densities[:, ladder]
        expected = np.diag(table, 1) + np.diag(table, -1) - np.diag(table)[:-1] - np.diag(table)[1:]
        found = Heating(target, model.communities).swap_log_ratios(held, powers)
        np.testing.assert_allclose(found, expected, atol=1e-3)
