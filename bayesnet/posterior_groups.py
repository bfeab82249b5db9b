"""A posterior as the netCDF groups that ArviZ expects, and back."""

from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from bayesnet.data import Network
from bayesnet.diagnostics.verdict import Verdict
from bayesnet.inference.plan import Effort
from bayesnet.models.draws import Draws
from bayesnet.models.sites import describe_sites
from bayesnet.models.units import Units
from bayesnet.storage import pack, unpack

if TYPE_CHECKING:
    from bayesnet.posterior import Posterior


def stored_groups(posterior: Posterior) -> dict[str, xr.Dataset]:
    """ArviZ's groups, then the network and the verdict. The draws are stored once, where ArviZ finds them."""
    groups = {name: _storable(group) for name, group in posterior.arviz_groups().items()}
    run = pack(checks=posterior._verdict.checks, effort=posterior.effort)
    return groups | {"network": pack(network=posterior.network), "run": run}


def restored_parts(groups: dict[str, xr.Dataset], model: Any) -> tuple[Network, Verdict, Effort]:
    network, run = unpack(groups["network"])["network"], unpack(groups["run"])
    (expanded, ties), posterior = model.bind(network), groups["posterior"]
    log_likelihood = groups["sample_stats"]["total_log_likelihood"].to_numpy()
    sites = describe_sites(expanded, network.n_nodes, network.directed)
    standard = Units.of(expanded, ties).to_standard({name: posterior[name].to_numpy() for name in sites})
    values = {name: value.astype(np.float32, copy=False) for name, value in standard.items()}
    if expanded.communities > 1:
        labels = posterior["community"].to_numpy()
    else:
        labels = np.zeros((*log_likelihood.shape, network.n_nodes), np.int32)
    draws = Draws(expanded, network.directed, values, labels, log_likelihood)
    return network, Verdict(run["checks"], draws), run["effort"]


def _storable(group: xr.Dataset) -> xr.Dataset:
    """A netCDF coordinate holds numbers or plain UTF-8. The network's own group keeps the ids exactly."""
    texts = {
        name: [str(label).replace("\0", "").encode(errors="replace").decode() for label in labels.values]
        for name, labels in group.coords.items()
        if labels.dtype.kind not in "iuf"
    }
    return group.assign_coords({name: np.array(labels, object) for name, labels in texts.items()})
