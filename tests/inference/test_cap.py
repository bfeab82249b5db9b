import warnings

import pytest

import bayesnet as bn
from bayesnet import sampling
from bayesnet.diagnostics.verdict import Check, Verdict
from bayesnet.inference import exact_run
from tests.fits import planted, short_fit

CAP = 1000


@pytest.fixture
def fit_judged_by(monkeypatch):
    """A fit whose verdict is one R-hat, given as a function of how many caps the chains have spent."""
    monkeypatch.setattr(exact_run, "sweep_cap", lambda _: CAP)
    monkeypatch.setattr(sampling, "label_checks", lambda _: [])
    runs = []
    start = exact_run.ExactRun._start
    monkeypatch.setattr(exact_run.ExactRun, "_start", lambda run: runs.append(run) or start(run))

    def fit(rhat):
        def judge(draws, _):
            return Verdict([Check("R-hat", rhat(runs[-1]._chains[0].sweeps / CAP), 1.01, True)], draws)

        monkeypatch.setattr(sampling, "judge", judge)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", bn.ConvergenceWarning)
            result = short_fit(planted(), warmup=30, draws=None)
        return result, result.effort.sweeps / len(result.draws.labels) / CAP

    return fit


@pytest.mark.parametrize(("rhat", "caps"), [(1.4, 1), (float("nan"), 1), (1.011, 3)])
def test_only_a_run_that_is_nearly_good_enough_goes_past_the_cap(rhat, caps, fit_judged_by):
    fit, spent = fit_judged_by(lambda _: rhat)
    assert fit.effort.capped
    assert not fit.converged
    assert 0.85 * caps < spent <= caps


def test_a_run_that_does_not_improve_past_the_cap_is_given_up_early(fit_judged_by):
    assert 1.2 < fit_judged_by(lambda _: 1.04)[1] < 2.5


def test_a_run_that_passes_after_the_cap_is_converged(fit_judged_by):
    fit, spent = fit_judged_by(lambda spent: 1.02 if spent < 1.2 else 1.0)
    assert fit.converged
    assert not fit.effort.capped
    assert 1.2 < spent < 2


@pytest.mark.parametrize(
    ("check", "times"),
    [
        (Check("ESS", 100, 400, False), 4),
        (Check("R-hat", 1.15, 1.05, True), 3),
        (Check("gap", 0.12, 0.04, True), 9),
    ],
)
def test_a_shortfall_follows_the_rate_at_which_its_check_improves(check, times):
    assert check.shortfall == pytest.approx(times)
