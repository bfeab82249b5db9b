"""The published sampler's ratios and conditionals against the program, and its Pólya-Gamma draws."""

import jax
import numpy as np
import pytest
from scipy import stats
from scipy.special import log_softmax

from bayesnet.compiling import call
from bayesnet.inference.likelihood import Data
from bayesnet.inference.published import node_move
from bayesnet.inference.published.between_move import between_conditional, polya_gamma
from bayesnet.inference.published.within_move import within_log_ratios
from bayesnet.inference.target import State
from bayesnet.models.blocks import block_index
from tests.proofs.cases import (
    LIMIT,
    PRIORS,
    PUBLISHED,
    both_directions,
    counted_pairs,
    mean_and_error,
    target_of,
    ties_of,
)
from tests.proofs.program import read, shares

LABELS = np.array([0, 2, 0, 2, 1])  # the last node is alone, so its way back is a draw from the prior
STEP = 0.8


def some_values(target):
    random = np.random.default_rng(0)
    return {name: random.normal(size=site.shape).astype(np.float32) for name, site in target.sites.items()}


def _coordinates(target, values):
    return target.coordinates(values)


def density(target, values, labels=LABELS):
    state = State(call(_coordinates, target, values)[None], labels[None], None)
    return read(target, state, ties_of(target).tie).log_density[0]


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def joint_proposals(target, values, patch):
    """(label, position, log ratio) of many joint moves of each node in turn, none of which is kept."""
    seen, right = [], node_move.joint_log_ratio

    def record(around, old, at_old, new, at_new):
        ratio = right(around, old, at_old, new, at_new)
        jax.debug.callback(lambda *parts: seen.append(jax.device_get(parts)), *new[:2], ratio, ordered=True)
        return ratio

    def stay(around, label, position, noise):
        moved = node_move.joint_move(around, label, position, noise)
        return moved._replace(label=label, position=position), 0.0

    patch.setattr(node_move, "joint_log_ratio", record)
    patch.setattr(node_move, "move_node", stay)
    fixed = jax.device_put((Data.of(ties_of(target)), values, LABELS, shares(target), STEP))
    scan = jax.jit(lambda key: node_move.move_nodes(key, target, *fixed))
    for seed in range(8):
        scan(jax.random.key(seed, impl="philox4x32"))
    jax.effects_barrier()
    return seen


@both_directions
def test_joint_move_ratio(directed, monkeypatch):
    target = target_of(PUBLISHED, directed)
    values = some_values(target)
    positions = values["position"]

    def log_flow(node, start, end):
        """The log of the posterior at `start` times the density of proposing `end` from it."""
        there = values | {"position": changed(positions, node, start[1])}
        by_label = [density(target, there, changed(LABELS, node, label)) for label in range(3)]
        members = changed(LABELS, node, -1) == end[0]
        centre = positions[members].mean(0) if members.any() else 0
        law = stats.norm(start[1], STEP) if start[0] == end[0] else stats.norm(centre, PRIORS.position)
        return by_label[start[0]] + log_softmax(by_label)[end[0]] + law.logpdf(end[1]).sum()

    kinds = set()
    for turn, (*new, ratio) in enumerate(joint_proposals(target, values, monkeypatch)):
        node = turn % target.size
        old = LABELS[node], positions[node]
        assert ratio == pytest.approx(log_flow(node, new, old) - log_flow(node, old, new), abs=1e-3)
        kinds.add("stays" if new[0] == old[0] else "empties" if old[0] == 1 else "leaves")
    assert kinds == {"stays", "empties", "leaves"}


@both_directions
def test_beta_ratios(directed):
    target = target_of(PUBLISHED, directed)
    values, proposal = some_values(target), np.array([1.5, -0.4, 0.9])
    moved = [density(target, values | {"beta": changed(values["beta"], k, proposal[k])}) for k in range(3)]
    found = call(within_log_ratios, target, Data.of(ties_of(target)), values, LABELS, proposal)
    np.testing.assert_allclose(found, moved - density(target, values), atol=1e-4)


def _between_conditional(*arguments):
    return between_conditional(*arguments)[1:]


@both_directions
def test_gaussian_conditional_equals_that_of_the_design_matrix(directed):
    target = target_of(PUBLISHED, directed)
    values, ties = some_values(target), ties_of(target)
    sources, targets = np.nonzero(counted_pairs(target) & (LABELS[:, None] != LABELS))
    blocks = np.eye(values["eta"].size)[block_index(3, directed)[LABELS[sources], LABELS[targets]] - 3]
    sends, receives = np.eye(target.size)[sources], np.eye(target.size)[targets]
    design = np.hstack([blocks, sends, receives] if directed else [blocks, sends + receives])
    variances = np.where(np.arange(design.shape[1]) < blocks.shape[1], PRIORS.between, PRIORS.sociality) ** 2
    weights = np.random.default_rng(0).exponential(size=sources.size)
    omega = changed(np.zeros(ties.tie.shape), (sources, targets), weights)

    precision, pull = call(
        _between_conditional, target, Data.of(ties), values, LABELS, omega if directed else omega + omega.T
    )

    np.testing.assert_allclose(precision, (design.T * weights) @ design + np.diag(1 / variances), atol=1e-5)
    np.testing.assert_allclose(pull, design.T @ (ties.tie[sources, targets] - 0.5), atol=1e-5)


@pytest.mark.parametrize("tilt", [0.01, -2.0, 30.0, 99.0, 101.0, 179.0, -500.0, 1e4])
def test_polya_gamma_has_its_closed_form_moments(tilt):
    wanted = np.arange(100_000) % 5 > 0
    omega = polya_gamma(np.array([1, 2], np.uint32), np.full(wanted.size, tilt, np.float32), wanted)
    half = np.tanh(tilt / 2)
    mean, variance = half / (2 * tilt), (2 * half - tilt * (1 - half**2)) / (4 * tilt**3)
    found, errors = mean_and_error(np.c_[omega[wanted], (omega[wanted] - mean) ** 2])
    np.testing.assert_array_less(np.abs(found - [mean, variance]), LIMIT * errors)
    assert not omega[~wanted].any()
