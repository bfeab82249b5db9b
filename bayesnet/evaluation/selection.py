"""`select`: how many communities, and how many dimensions."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from itertools import product
from typing import Any

import pandas as pd

from bayesnet.data import as_network
from bayesnet.errors import InputError, check_count
from bayesnet.evaluation.block_validation import validate_blocks
from bayesnet.evaluation.choice import BY_BLOCKS, BY_MODEL, Selection, usual_communities
from bayesnet.evaluation.comparison import compare

FOLDS = 5
DIMENSIONS = range(1, 5)


def select(
    data: Any,
    model: Any = None,
    *,
    communities: Iterable[int] | None = None,
    dimensions: Iterable[int] | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> Selection:
    """Choose the number of communities, and of dimensions, by cross-validation.

    Without a `model` this is network cross-validation: spectral fits of plain and degree-corrected block
    models, which take seconds. With one, such as `bn.NESBM` or `bn.LPCM(1, degree_corrected=True)`, it is
    fitted at every combination of `communities` and `dimensions`, and `settings` go to `bn.compare`.
    By default 1 to 8 communities are tried or, for a model without any, 1 to 4 dimensions.
    """
    net = as_network(data)
    given = {"communities": communities, "dimensions": dimensions}
    sizes = {name: _sizes(name, values) for name, values in given.items() if values is not None}
    if max(sizes.get("communities", [1])) > net.n_nodes:
        raise InputError(f"There are {net.n_nodes} nodes. Try at most that many communities.")
    if model is None:
        for name in sorted({*settings, *sizes} - {"communities", "progress"}):
            raise InputError(f"{name} needs a model to fit, as in bn.select(net, bn.NESBM, {name}=...).")
        for name, count, least in (("folds", folds, 2), ("repeats", repeats, 1), ("seed", seed, 0)):
            if count is not None:
                check_count(name, count, least)
        counts = sizes.get("communities", usual_communities(net))
        return Selection(*validate_blocks(net, counts, folds, repeats, seed), BY_BLOCKS)

    known = {field.name for field in fields(model)} & given.keys() if is_dataclass(model) else set()
    if not known or sizes.keys() - known:
        lacking = " or ".join(sorted(sizes.keys() - known or given))
        raise InputError(f"{model!r} has no {lacking} to choose. Give a model that does, such as bn.NESBM.")
    if "communities" in known and "communities" not in sizes and (isinstance(model, type) or not sizes):
        sizes = {"communities": list(usual_communities(net))} | sizes
    sizes = sizes or {"dimensions": list(DIMENSIONS)}
    grid = [dict(zip(sizes, values, strict=True)) for values in product(*sizes.values())]
    models = [model(**size) if isinstance(model, type) else replace(model, **size) for size in grid]
    folds, repeats = FOLDS if folds is None else folds, 1 if repeats is None else repeats
    comparison = compare(net, models, folds=folds, repeats=repeats, seed=seed, **settings)
    return Selection(pd.DataFrame(grid, comparison.scores["model"].unique()), comparison, BY_MODEL)


def _sizes(name: str, values: Any) -> list[int]:
    sizes = list(values) if isinstance(values, Iterable) else [values]
    for size in sizes or [values]:
        check_count(f"Each of the {name} to try", size)
    return sorted(set(map(int, sizes)))
