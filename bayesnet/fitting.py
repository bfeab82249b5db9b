"""`fit`: the one way from data and a model to a result."""

from dataclasses import replace
from os import PathLike
from typing import Any

import bayesnet
from bayesnet.crew import check_client
from bayesnet.data.ratings import Ratings
from bayesnet.errors import InputError, check_count
from bayesnet.interruption import for_user
from bayesnet.method import Lengths, Method

SAMPLING_DEFAULTS = Lengths().settings() | {"checkpoint": None, "client": None}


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
    checkpoint: str | PathLike[str] | None = None,
    client: Any = None,
) -> Any:
    """Fit `model` to a network, a path, a graph, a matrix or ratings. The default is `Auto()`, or `HNPS()`.

    Args:
        seed: One seed gives one result, on any number of cores.
        chains: How many independent chains.
        warmup: Iterations of tuning: 200, or 40 if approximate. Below 200, an exact fit hardly searches for modes.
        draws: Draws a chain. If unset, sampling goes on until the chains agree or a cap on sweeps is reached.
        sampler: "exact", "approximate" or "published", the paper's algorithm. "auto" is exact where affordable.
        checkpoint: A file that is written as the run goes. The same call again goes on from it.
        client: A Dask client, whose workers then run the chains. The draws are the same.

    Ctrl-C while sampling returns the draws so far.
    """
    given = {
        "chains": chains,
        "warmup": warmup,
        "draws": draws,
        "sampler": sampler,
        "checkpoint": checkpoint,
        "client": client,
    }
    return for_user(lambda: fit_model(data, model, seed=seed, progress=progress, **given))


def fit_model(data: Any, model: Any = None, *, seed: int = 0, progress: bool = False, **given: Any) -> Any:
    """`fit` for callers that make many: it gives no warning, and Ctrl-C stops the caller too."""
    settings: dict[str, Any] = SAMPLING_DEFAULTS | given
    for name in settings.keys() - SAMPLING_DEFAULTS.keys():
        raise InputError(f"A fit has no setting {name!r}. Choose from: {', '.join(SAMPLING_DEFAULTS)}.")
    check_count("seed", seed, least=0)
    lengths = Lengths(**{name: settings[name] for name in Lengths().settings()})
    check_client(settings["client"])
    if model is None:
        model = bayesnet.HNPS() if isinstance(data, Ratings) else bayesnet.Auto()
    if isinstance(model, Method):
        return _with_settings(model, settings).train(model.accept(data), seed, progress)
    from bayesnet.planning import fit_posterior  # the samplers take seconds to import

    return fit_posterior(data, model, lengths, seed, progress, settings["checkpoint"], settings["client"])


def _with_settings(method: Any, settings: dict[str, Any]) -> Any:
    """A method made of posteriors has sampling settings of its own. The others have no use for any."""
    changed = {name: value for name, value in settings.items() if value != SAMPLING_DEFAULTS[name]}
    for name in changed.keys() - method.__dataclass_fields__.keys():
        raise InputError(f"{method!r} takes no {name}. Leave it out.")
    return replace(method, **changed)
