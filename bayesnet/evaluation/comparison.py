"""`compare`: any models, on the same folds."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import closing
from itertools import product
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from bayesnet.crew import check_client
from bayesnet.data import Network, as_network
from bayesnet.data.ids import listing
from bayesnet.data.notices import notify
from bayesnet.data.splits import MOST_LISTED_PAIRS, count_non_ties
from bayesnet.errors import InputError, check_count, check_flag
from bayesnet.evaluation.candidates import named
from bayesnet.evaluation.ledger import Ledger
from bayesnet.evaluation.standings import Comparison
from bayesnet.evaluation.trials import Design, Trial
from bayesnet.evaluation.workers import affordable_workers, run_locally, run_on_dask
from bayesnet.method import Lengths, Method

BYTES_A_PAIR = 100


def compare(
    data: Any,
    models: Iterable[Any] | Mapping[str, Any],
    *,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    client: Any = None,
    checkpoint: str | PathLike[str] | None = None,
    labels: Any = None,
    hide_reverse: bool | None = None,
    max_folds: int | None = None,
    workers: int | None = None,
    chains: int = 4,
    warmup: int | None = None,
    draws: int | None = None,
    sampler: str = "auto",
    progress: bool = True,
) -> Comparison:
    """Rank models by how well they predict held-out pairs, or held-out ratings.

    Args:
        data: Whatever `bn.fit` takes.
        models: A list of models, or a dict that names them. A fit that fails is reported, and loses no other.
        folds: Into how many parts the pairs are cut. Each model is fitted once without each part.
        repeats: How many times to cut them afresh.
        seed: Of the folds and of every fit. One seed gives the same scores on any workers.
        client: A Dask client to run the fits on, in place of local processes.
        checkpoint: A file that keeps the finished fits' scores, from which the same call resumes.
        labels: Known groups, for NMI and clustering error: a node attribute's name, or a Series or dict by
            node. By default, the attribute "community" if there is one.
        hide_reverse: Hide j -> i along with i -> j. By default, only where every tie is returned.
        max_folds: Run only this many of the folds.
        workers: How many local processes; by default one a core. With 1, the fits run in this process.
        chains, warmup, draws, sampler: As in `bn.fit`, for the models that are sampled.
    """
    candidates, lengths = named(models), Lengths(chains=chains, warmup=warmup, draws=draws, sampler=sampler)
    check_count("folds", folds, least=2)
    check_count("seed", seed, least=0)
    for name, count in (("repeats", repeats), ("max_folds", max_folds), ("workers", workers)):
        if count is not None or name == "repeats":
            check_count(name, count)
    check_client(client)
    data = _accepted(data, list(candidates.values()), folds)
    design = Design(
        data, int(folds), int(seed), _hides_reverse(data, hide_reverse), _known_groups(data, labels), lengths
    )

    # Models vary fastest, so that workers start on different ones and share what they compile.
    keys = list(product(range(repeats), range(min(folds, max_folds or folds)), candidates))
    trials = [Trial(candidates[name], repeat, fold) for repeat, fold, name in keys]
    results = _run(design, trials, Ledger(checkpoint, design), client, workers, progress)
    rows = [
        {"model": name, "repeat": repeat, "fold": fold} | row
        for (repeat, fold, name), row in zip(keys, results, strict=True)
    ]
    comparison = Comparison(pd.DataFrame(rows))
    for line in comparison.failures:
        warnings.warn(line, RuntimeWarning, stacklevel=2)
    return comparison


def _run(
    design: Design, trials: list[Trial], ledger: Ledger, client: Any, workers: int | None, progress: bool
) -> list[Any]:
    results = [ledger.find(trial) for trial in trials]
    missing = [at for at, scores in enumerate(results) if scores is None]
    tasks = [trials[at] for at in missing]
    if client is None:
        pairs = min(getattr(design.data, "n_nodes", 0) ** 2, MOST_LISTED_PAIRS)
        finished = run_locally(design, tasks, workers or affordable_workers(BYTES_A_PAIR * pairs))
    else:
        finished = run_on_dask(design, tasks, client)
    done = len(trials) - len(tasks)
    bar = tqdm(
        desc="Comparing", total=len(trials), initial=done, unit=" fits", disable=not progress, leave=False
    )
    with closing(finished), bar:
        for at, scores in finished:
            results[missing[at]] = scores
            ledger.add(tasks[at], scores)
            bar.update()
    return results


def _accepted(data: Any, models: list[Any], folds: int) -> Any:
    """The data, read once, in the one form that all the models take."""
    for at, model in enumerate(models):
        accepted = model.accept(data) if isinstance(model, Method) else as_network(data)
        if at and isinstance(accepted, Network) != isinstance(data, Network):
            raise InputError(
                f"{models[0]!r} and {model!r} predict different things. Compare links and ratings apart."
            )
        data = accepted
    if isinstance(data, Network):
        count, what = data.n_edges + count_non_ties(data), "observed pairs"
        if not data.n_edges:
            raise InputError(
                "The network has no ties, so there is nothing to predict. Check how it was read."
            )
    else:
        count, what = len(data), "ratings"
    if folds > count:
        raise InputError(f"{count:,} {what} cannot be cut into {folds:,} folds. Use fewer.")
    return data


def _hides_reverse(data: Any, wanted: bool | None) -> bool:
    if not isinstance(data, Network) or not data.directed:
        return False
    if wanted is not None:
        check_flag("hide_reverse", wanted)
        return bool(wanted)
    mirrored = data.mirrored
    if mirrored:
        notify("Every tie is returned, so j -> i would give i -> j away. Both are hidden together.")
    return mirrored


def _known_groups(data: Any, labels: Any) -> np.ndarray | None:
    if not isinstance(data, Network):
        if labels is not None:
            raise InputError("Ratings have no communities to set against labels. Leave labels out.")
        return None
    table = data.node_data
    if labels is None and "community" not in table:
        return None
    if labels is None or isinstance(labels, str):
        if (labels or "community") not in table:
            raise InputError(
                f"{labels!r} is not a node attribute. There are: {listing(table.columns, 20) or 'none'}."
            )
        column = table[labels or "community"]
    else:
        column = data.with_node_data(labels=labels).node_data["labels"]
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)
