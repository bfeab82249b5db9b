import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import bayesnet as bn
from bayesnet.checkpoint import Checkpoint
from bayesnet.inference import exact_run, run
from bayesnet.inference.finds import Finds
from bayesnet.inference.kept import Kept
from bayesnet.inference.search import Search
from tests.fits import MODEL, NAMES, planted, short_fit


def assert_same_draws(first, second):
    np.testing.assert_array_equal(first.draws.log_likelihood, second.draws.log_likelihood)
    np.testing.assert_array_equal(first.draws.values["position"], second.draws.values["position"])
    assert first.effort == second.effort


class Crash(Exception):
    pass


def test_a_run_that_crashes_after_every_step_gives_the_draws_of_an_unbroken_one(tmp_path, monkeypatch):
    # A search, a ladder, a lengthening and a second search, at a small scale.
    monkeypatch.setattr(Search, "scout", lambda search, scout=Search.scout: scout(search) or True)
    monkeypatch.setattr(Finds, "contested", True)
    monkeypatch.setattr(exact_run.ExactRun, "_ladder_size", lambda _: 3)
    monkeypatch.setattr(exact_run.ExactRun, "_stay_apart", lambda self: self.kept.iterations == 20)
    monkeypatch.setattr(exact_run, "FIRST_ITERATIONS", 20)
    monkeypatch.setattr(exact_run, "sweep_cap", lambda _: 1000)
    monkeypatch.setattr(run, "GROWTH", 20)
    settings = {"warmup": 30, "draws": None}
    unbroken = short_fit(planted(), **settings)
    steps = []

    def keep_and_crash(checkpoint, run):
        steps.append(run["_step"])
        checkpoint.saved["run"] = run
        checkpoint.write()
        raise Crash

    monkeypatch.setattr(Checkpoint, "keep", keep_and_crash)
    while steps[-1:] != ["done"]:
        with pytest.raises(Crash):
            short_fit(planted(), checkpoint=tmp_path / "run.nc", **settings)
    assert set(steps) == {"search", "sample", "judge", "search_again", "done"}
    assert_same_draws(short_fit(planted(), checkpoint=tmp_path / "run.nc", **settings), unbroken)


def test_a_killed_process_is_resumed(tmp_path):
    path = tmp_path / "run.nc"
    script = f"from tests.fits import *; short_fit(planted(), draws=10**5, checkpoint={str(path)!r})"
    child = subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    while child.poll() is None and not (path.exists() and path.stat().st_size > 300_000):
        time.sleep(0.05)
    assert child.poll() is None
    child.kill()
    child.wait()
    resumed, unbroken = (short_fit(planted(), draws=600, checkpoint=file) for file in (path, None))
    np.testing.assert_array_equal(resumed.draws.log_likelihood, unbroken.draws.log_likelihood)


@pytest.mark.parametrize(
    ("net", "model", "settings", "differing"),
    [
        (planted().hide([NAMES[:2]]), MODEL, {}, "network"),
        (planted(), bn.NESBM(3, priors=bn.Priors(position=2)), {}, "model"),
        (planted(), MODEL, {"seed": 1}, "seed"),
        (planted(), MODEL, {"chains": 3}, "sampler, chains"),
    ],
)
def test_another_jobs_checkpoint_is_refused_and_kept(tmp_path, net, model, settings, differing):
    path = tmp_path / "run.nc"
    short_fit(planted(), checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(bn.InputError, match=f"different {differing}"):
        short_fit(net, model, checkpoint=path, **settings)
    assert path.read_bytes() == before


def test_a_file_that_is_no_checkpoint_is_not_written_over(tmp_path):
    short_fit(planted()).save(tmp_path / "fit.nc")
    (tmp_path / "notes.txt").write_text("mine")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(bn.InputError):
            short_fit(planted(), checkpoint=path)
        assert path.read_bytes() == before


@pytest.mark.filterwarnings("ignore::bayesnet.ConvergenceWarning")
def test_extending_gives_the_draws_of_a_longer_run_and_leaves_the_first_fit_alone():
    first, longer = short_fit(planted(), draws=40), short_fit(planted(), draws=100)
    for _ in range(2):
        assert_same_draws(first.extend(60, progress=False), longer)
    assert first.draws.log_likelihood.shape == (2, 40)
    assert not first.converged
    assert first.extend(progress=False).converged


def test_ctrl_c_keeps_the_draws_so_far(monkeypatch):
    def add_and_interrupt(kept, chains, add=Kept.add):
        if kept.iterations:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(60)
        add(kept, chains)

    with monkeypatch.context() as patch, pytest.warns(bn.ConvergenceWarning, match="Interrupted"):
        patch.setattr(Kept, "add", add_and_interrupt)
        fit = bn.fit(planted(), MODEL, chains=2, warmup=40, draws=10**4, progress=False)
    unbroken = short_fit(planted(), draws=run.BLOCK_ITERATIONS)
    np.testing.assert_array_equal(fit.draws.log_likelihood, unbroken.draws.log_likelihood)
