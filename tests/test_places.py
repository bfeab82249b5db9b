"""Where chains run changes no draw."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bayesnet.inference import replicas
from bayesnet.inference.likelihood import Data
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.target import Target
from tests.fits import MODEL, SIZE, TRUTH, planted, short_fit

ON_DEVICES = """
import sys, jax, numpy as np
from bayesnet.inference import replicas
from tests.fits import planted, short_fit

used, call = set(), replicas.call
replicas.call = lambda *arguments: used.update(arguments[2].tie.devices()) or call(*arguments)
np.save(sys.argv[1], short_fit(planted()).draws.log_likelihood)
assert used == set(jax.devices()) and len(used) == 2, used
"""


def test_chains_are_dealt_over_devices(tmp_path):
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu"}
    command = [sys.executable, "-c", ON_DEVICES, tmp_path / "trace.npy"]
    subprocess.run(command, env=environment, check=True, cwd=Path(__file__).parents[1])
    np.testing.assert_array_equal(np.load(tmp_path / "trace.npy"), short_fit(planted()).draws.log_likelihood)


def test_chains_run_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        for sampler in ("exact", "approximate"):
            there, here = (short_fit(planted(), sampler=sampler, client=one) for one in (client, None))
            np.testing.assert_array_equal(there.draws.log_likelihood, here.draws.log_likelihood)
        assert cluster.scheduler.task_prefixes["step"].duration_average > 0


@pytest.mark.thorough
def test_replicas_side_by_side_move_as_they_do_in_turn(monkeypatch):
    model, ties = MODEL.bind(planted())

    def step(side_by_side):
        monkeypatch.setattr(replicas, "fills_a_device", lambda: side_by_side)
        random, target = np.random.default_rng(0), Target(model, SIZE, True)
        engine = replicas.Engine(SAMPLERS["exact"], target, Data.of(ties), 3, random, lambda _: None)
        return engine.step(engine.start(np.tile(TRUTH, (5, 1))), np.geomspace(1, 0.3, 5), 0.5).state

    together, in_turn = step(True), step(False)
    np.testing.assert_array_equal(together.labels, in_turn.labels)
    np.testing.assert_allclose(together.coordinates, in_turn.coordinates, atol=2e-3)
