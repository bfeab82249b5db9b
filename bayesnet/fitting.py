"""`fit`: the one way from data and a model to a result."""

import warnings
from typing import Any

from bayesnet.data import as_network
from bayesnet.errors import ConvergenceWarning, InputError, check_count
from bayesnet.inference.run import Plan
from bayesnet.inference.samplers import choose_sampler
from bayesnet.method import Method
from bayesnet.models.model import BayesianModel
from bayesnet.sampling import sample_posterior


def fit(
    data: Any,
    model: Any = None,
    *,
    seed: int = 0,
    chains: int = 4,
    warmup: int | None = None,
    draws: int | None = None,
    sampler: str = "auto",
    progress: bool = True,
) -> Any:
    """Fit `model` to a network, a file's path, a graph or a matrix.

    With `draws` unset, sampling goes on until independent chains agree or a cap on sweeps is reached.
    `warmup` sets the iterations spent on tuning, and below its default of 200 cuts the search for modes short.
    `sampler="published"` is the paper's algorithm. One seed gives one result, on any number of cores.
    """
    result = fit_model(
        data, model, seed=seed, chains=chains, warmup=warmup, draws=draws, sampler=sampler, progress=progress
    )
    if not getattr(result, "converged", True):
        warnings.warn(result.verdict, ConvergenceWarning, stacklevel=2)
    return result


def fit_model(
    data: Any,
    model: Any = None,
    *,
    seed: int = 0,
    chains: int = 4,
    warmup: int | None = None,
    draws: int | None = None,
    sampler: str = "auto",
    progress: bool = False,
) -> Any:
    """`fit` for callers that make many: it gives no warning, and Ctrl-C stops the caller too."""
    check_count("seed", seed, least=0)
    check_count("chains", chains)
    for name, value, least in (("warmup", warmup, 0), ("draws", draws, 1)):
        if value is not None:
            check_count(name, value, least)
    if isinstance(model, Method):
        if (chains, warmup, draws, sampler) != (4, None, None, "auto"):
            raise InputError(f"{model!r} takes no chains, warmup, draws or sampler. Leave them out.")
        return model.train(model.accept(data), seed, progress)
    if not isinstance(model, BayesianModel):
        raise InputError(
            f"model must be a model with its settings, such as bn.NESBM(communities=3), not {model!r}."
        )
    plan = Plan(choose_sampler(sampler, model), chains, warmup, draws, seed)
    return sample_posterior(as_network(data), model, plan, progress)
