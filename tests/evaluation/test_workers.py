import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import bayesnet as bn
from tests.evaluation.toys import Faulty, Rates
from tests.fits import MODEL, planted


def scores(models, **settings):
    return bn.compare(planted(), models, folds=4, progress=False, **settings).scores.drop(columns="seconds")


@pytest.fixture
def client(tmp_path):
    distributed = pytest.importorskip("distributed")
    place = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "local_directory": tmp_path}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}, "silence_logs": 50}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, **place, **quiet
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_local_worker_that_dies_fails_its_own_fit_alone(tmp_path):
    models = [Rates(3, str(tmp_path / "log")), Faulty("die")]
    with pytest.warns(RuntimeWarning, match="failed on 1 of 4 folds: The worker process died"):
        parallel = scores(models, workers=2)
    assert str(os.getpid()) not in (tmp_path / "log").read_text().split()
    assert parallel["log_score"].count() == 7
    assert parallel["log_score"][::2].tolist() == scores(models[:1], workers=1)["log_score"].tolist()


def test_dask_gives_the_same_scores_though_a_worker_is_killed_mid_fit(client, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    log.touch()
    models, workers = [Rates(3, str(log), str(gate)), Rates()], set(client.run(os.getpid).values())
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(scores, models, client=client)
        try:
            while len(started := log.read_text().split()) < 3 and not running.done():
                time.sleep(0.02)
            assert int(started[2]) in workers
            os.kill(int(started[2]), signal.SIGKILL)
        finally:
            gate.touch()
        on_dask = running.result(timeout=300)
    assert len(log.read_text().split()) > 4  # the lost fit ran again
    pd.testing.assert_frame_equal(on_dask, scores(models, workers=1), check_exact=True)


@pytest.mark.thorough
def test_sampled_models_score_the_same_here_on_processes_and_on_dask(client):
    models, settings = [MODEL, bn.DeepWalk(8)], {"max_folds": 2, "chains": 2, "warmup": 40, "draws": 40}
    here = scores(models, workers=1, **settings)
    assert here["error"].isna().all()
    for elsewhere in ({"workers": 2}, {"client": client}):
        pd.testing.assert_frame_equal(scores(models, **elsewhere, **settings), here, check_exact=True)
