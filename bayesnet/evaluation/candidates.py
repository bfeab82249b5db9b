"""Models of any kind, as comparing and stacking take them: named, fitted and asked about held-out pairs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayesnet.data.splits import HeldOut
from bayesnet.errors import InputError
from bayesnet.evaluation.metrics import log_probabilities
from bayesnet.method import Lengths, Method


def fit_candidate(data: Any, model: Any, lengths: Lengths, seed: int, progress: bool = False) -> Any:
    if isinstance(model, Lengths):  # a stack, whose own lengths win
        unset = [name for name, value in model.settings().items() if value == getattr(Lengths, name)]
        model = replace(model, **{name: getattr(lengths, name) for name in unset})
    if isinstance(model, Method):  # a worker that samples nothing need not import the samplers
        return model.train(model.accept(data), seed, progress)
    from bayesnet.fitting import fit_model
    from bayesnet.interruption import Interrupted

    try:
        return fit_model(data, model, seed=seed, progress=progress, **lengths.settings())
    except Interrupted:  # one member's draws must not pass for the whole result
        raise KeyboardInterrupt from None


def is_model(kind: Any) -> bool:
    """Whether instances of this class are trained, sampled, or become a model that is."""
    return isinstance(kind, type) and any(hasattr(kind, verb) for verb in ("train", "bind", "choose"))


def named(models: Any) -> dict[str, Any]:
    """A model or a list of them under their reprs, or a dict of them under its own keys."""
    models = [models] if is_model(type(models)) else models
    if isinstance(models, str) or not isinstance(models, Iterable):
        raise InputError(f"models must be a list, such as [bn.Auto(), bn.SBM(3)], not {models!r}.")
    pairs = list(
        models.items() if isinstance(models, Mapping) else ((repr(model), model) for model in models)
    )
    if not pairs:
        raise InputError("There are no models. Give one or more, such as [bn.Auto(), bn.SBM(3)].")
    found, seen = {}, Counter[str]()
    for key, model in pairs:
        if not is_model(type(model)):
            raise InputError(
                "Each must be a model with its settings, such as bn.NESBM(3), and not yet fitted. "
                f"One is {repr(model).splitlines()[0]}."
            )
        seen[name := str(key)] += 1
        found[name if seen[name] == 1 else f"{name} #{seen[name]}"] = model
    return found


def outcome(fit: Any) -> str:
    """What a fit to a network gives a distribution to: "binary" ties, or "count" or "real" weights."""
    return fit.draws.model.family.outcome if hasattr(fit, "draws") else getattr(fit, "outcome", "binary")


def log_predictive(fit: Any, pairs: HeldOut) -> np.ndarray:
    """The log probability, or density, that the fit gives to each pair's true value."""
    if outcome(fit) == "binary":
        return log_probabilities(pairs.tied, fit.expected(pairs.sources, pairs.targets))
    return fit.log_predictive(pairs.sources, pairs.targets, pairs.values)


def tie_probability(fit: Any, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (
        fit.expected(sources, targets) if outcome(fit) == "binary" else fit.tie_probability(sources, targets)
    )


def unthinned(probabilities: np.ndarray, thinning: float) -> np.ndarray:
    """Odds of a tie, raised for the share of ties that training saw as non-ties."""
    return probabilities / (probabilities + thinning * (1 - probabilities))
