"""The benchmarks' networks and models."""

import ast
import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

import bayesnet as bn

SIMULATED_COMMUNITIES = 3


class Labelled(NamedTuple):
    net: bn.Network
    known: np.ndarray | None = None  # each node's group, where an attribute gives one


def simulated(nodes: int) -> Labelled:
    """NE-SBM with beta = 0 and eta = -2.5, drawn in plain NumPy so that it owes nothing to the package."""
    random = np.random.default_rng(0)
    labels = random.choice(SIMULATED_COMMUNITIES, nodes)
    position = random.normal(0, 3, (nodes, 2))
    sender, receiver = random.normal(0, 0.5, nodes), random.normal(0, 0.5, nodes)
    within = position @ position.T / np.linalg.norm(position, axis=1)
    logits = np.where(labels[:, None] == labels, within, -2.5 + sender[:, None] + receiver)
    ties = (random.random((nodes, nodes)) < expit(logits)) & ~np.eye(nodes, dtype=bool)
    return Labelled(bn.Network.from_adjacency(ties.astype(int), directed=True), labels)


def _with_attribute(path: Path, attribute: str) -> Labelled:
    net = bn.read(path)
    return Labelled(net, net.node_data[attribute].to_numpy())


def world_trade(path: Path) -> Labelled:
    return _with_attribute(path, "Continent")


def _lazega(folder: Path) -> Labelled:
    offices = np.loadtxt(folder / "lazega/ELattr.dat", usecols=3)
    return Labelled(bn.read(folder / "lazega/ELadv.dat"), offices)


def _sampson(folder: Path) -> Labelled:
    waves = [bn.read(folder / "sampson/SAMPSON.DAT", network=f"SAMPLK{time}") for time in (1, 2, 3)]
    factions = bn.read(folder / "sampson/Sampson.paj", network="Sampson_T4").node_data["Sampson_factions_T4"]
    # The liking matrices are in the Pajek file's order, and not in that of their own labels.
    union = bn.Network.from_adjacency(sum(wave.adjacency() for wave in waves))
    return Labelled(union, factions.to_numpy())


def _email(folder: Path) -> Labelled:
    net = bn.read(folder / "email_eu_core/email-Eu-core.txt")
    departments = dict(np.loadtxt(folder / "email_eu_core/email-Eu-core-department-labels.txt", int))
    return Labelled(net, np.array([departments[node] for node in net.nodes]))


class Real(NamedTuple):
    communities: int
    read: Callable[[Path], Labelled]  # from the data folder


REAL = {
    "world_trade": Real(5, lambda folder: world_trade(folder / "world_trade/world_trade.paj")),
    "lazega": Real(3, _lazega),
    "sampson": Real(3, _sampson),
    "coleman": Real(4, lambda folder: Labelled(bn.read(folder / "coleman/out.moreno_highschool_highschool"))),
    "food_web": Real(4, lambda folder: Labelled(bn.read(folder / "foodweb_baydry/baydry.paj"))),
    "les_miserables": Real(4, lambda _: Labelled(bn.datasets.les_miserables())),
    "polblogs": Real(2, lambda folder: _with_attribute(folder / "polblogs/polblogs.gml.gz", "value")),
    "email_eu_core": Real(10, _email),
}


def named_model(description: str, communities: int) -> Any:
    """The model of a description such as "NESBM" or "AME+reciprocity+dimensions=3"."""
    name, *options = description.split("+")
    kind = getattr(bn, name)
    settings = {field.name: communities for field in dataclasses.fields(kind) if field.name == "communities"}
    for option in options:
        key, _, value = option.partition("=")
        settings[key] = ast.literal_eval(value or "True")
    return kind(**settings)
