"""Draws as the labelled datasets that ArviZ reads."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bayesnet.models.blocks import block_pairs
from bayesnet.models.draws import Draws
from bayesnet.models.ties import Ties
from bayesnet.models.units import Units


def chain_coordinates(draws: Draws) -> dict[str, Any]:
    chains, length = draws.log_likelihood.shape
    return {"chain": np.arange(chains), "draw": np.arange(length)}


def node_coordinate(nodes: pd.Index) -> pd.Index:
    """ArviZ labels rows by text, and a tuple would select several. Such ids are given as Python spells them."""
    plain = nodes.dtype.kind != "O" or (
        nodes.map(str).is_unique and not any(isinstance(node, tuple) for node in nodes)
    )
    return nodes if plain else pd.Index([repr(node) for node in nodes.tolist()], name=nodes.name)


def posterior_groups(
    draws: Draws, ties: Ties, nodes: pd.Index, proportions: np.ndarray | None
) -> dict[str, xr.Dataset]:
    """The program's sites under their own names and in its units, and each draw's log-likelihood."""
    count = draws.model.communities
    arrow = "->" if draws.directed else "-"
    blocks = [f"{k}{arrow}{m}" for k, m in zip(*block_pairs(count, draws.directed), strict=True)]
    plates = {
        "node": node_coordinate(nodes),
        "group": np.arange(count),
        "block": blocks,
        "covariate": list(ties.design.names),
    }
    spatial = {name for term in draws.model.terms if term.symmetry for name in term.symmetry.sites}

    def labelled(name: str, values: np.ndarray, plate: str | None) -> xr.DataArray:
        coordinates = chain_coordinates(draws) | ({plate: plates[plate]} if plate else {})
        for axis, length in enumerate(values.shape[len(coordinates) :]):
            coordinates["dimension" if name in spatial else f"{name}_dim_{axis}"] = np.arange(length)
        return xr.DataArray(values, coordinates, list(coordinates))

    values = Units.of(draws.model, ties).to_user(draws.values)
    posterior = {name: labelled(name, values[name], site.plate) for name, site in draws.sites.items()}
    if proportions is not None:
        posterior["proportions"] = labelled("proportions", proportions, "group")
        posterior["community"] = labelled("community", draws.labels, "node")
    statistics = {"total_log_likelihood": labelled("total_log_likelihood", draws.log_likelihood, None)}
    return {"posterior": xr.Dataset(posterior), "sample_stats": xr.Dataset(statistics)}
