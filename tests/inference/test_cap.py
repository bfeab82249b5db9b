import warnings

import pytest

import bayesnet as bn
from bayesnet import sampling
from bayesnet.diagnostics.verdict import Check, Verdict
from bayesnet.inference import exact_run
from tests.fits import planted, short_fit

CAP = 1000


@pytest.mark.parametrize(("rhat", "caps"), [(1.4, 1), (1.02, 3)])
def test_only_a_run_that_is_nearly_good_enough_goes_past_the_cap(rhat, caps, monkeypatch):
    monkeypatch.setattr(exact_run, "sweep_cap", lambda _: CAP)
    monkeypatch.setattr(
        sampling, "judge", lambda draws, _: Verdict([Check("R-hat", rhat, 1.01, True)], draws)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.ConvergenceWarning)
        fit = short_fit(planted(), warmup=30, draws=None)
    assert fit.effort.capped
    assert not fit.converged
    assert 0.85 * caps * CAP < fit.effort.sweeps / len(fit.idata.posterior.chain) < 1.15 * caps * CAP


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


def test_a_check_that_could_not_be_made_is_not_within_reach():
    assert not Verdict([Check("R-hat", float("nan"), 1.01, True)], None).within_reach
