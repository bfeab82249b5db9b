"""Draws as labelled datasets, in the container of whichever ArviZ generation is installed."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bayesnet.models.blocks import block_pairs
from bayesnet.models.draws import Draws


def container(groups: dict[str, xr.Dataset]) -> Any:
    """`InferenceData` under ArviZ 0.x, and a `DataTree` from 1.0."""
    import arviz

    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)


def chain_coordinates(draws: Draws) -> dict[str, Any]:
    chains, length = draws.log_likelihood.shape
    return {"chain": np.arange(chains), "draw": np.arange(length)}


def posterior_groups(draws: Draws, nodes: pd.Index, proportions: np.ndarray | None) -> dict[str, xr.Dataset]:
    """The program's sites under their own names, and each draw's log-likelihood."""
    count = draws.model.communities
    arrow = "->" if draws.directed else "-"
    blocks = [f"{k}{arrow}{m}" for k, m in zip(*block_pairs(count, draws.directed), strict=True)]
    plates = {"node": nodes, "group": np.arange(count), "block": blocks}
    spatial = {name for term in draws.model.terms if term.symmetry for name in term.symmetry.sites}

    def labelled(name: str, values: np.ndarray, plate: str | None) -> xr.DataArray:
        coordinates = chain_coordinates(draws) | ({plate: plates[plate]} if plate else {})
        for axis, length in enumerate(values.shape[len(coordinates) :]):
            coordinates["dimension" if name in spatial else f"{name}_dim_{axis}"] = np.arange(length)
        return xr.DataArray(values, coordinates, list(coordinates))

    posterior = {name: labelled(name, draws.values[name], site.plate) for name, site in draws.sites.items()}
    if proportions is not None:
        posterior["proportions"] = labelled("proportions", proportions, "group")
        posterior["community"] = labelled("community", draws.labels, "node")
    statistics = {"total_log_likelihood": labelled("total_log_likelihood", draws.log_likelihood, None)}
    return {"posterior": xr.Dataset(posterior), "sample_stats": xr.Dataset(statistics)}
