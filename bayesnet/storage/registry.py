"""The only classes that a file can name. It gives a bare name, so moving a class breaks no file."""

from dataclasses import is_dataclass
from importlib import import_module

import bayesnet

# Public classes are found by their public names. These are the others, each with its module.
HOMES = {
    "NeuralResult": "embeddings.neural.result",
    "WalkResult": "embeddings.walk.result",
    "Calibration": "embeddings.calibration",
    "Agreement": "embeddings.rating.similarity",
    "Correlation": "embeddings.rating.similarity",
    "Distribution": "embeddings.rating.distribution",
    "Gated": "embeddings.rating.predictor",
    "ItemFeedback": "embeddings.rating.predictor",
    "Neighbours": "embeddings.rating.neighbours",
    "Observed": "embeddings.rating.observed",
    "PathCount": "embeddings.rating.similarity",
    "Predictor": "embeddings.rating.predictor",
    "Product": "embeddings.rating.observed",
    "RatingResult": "embeddings.rating.result",
    "Relation": "data.relations",
    "UserFeedback": "embeddings.rating.predictor",
    "Check": "diagnostics.verdict",
    "Direction": "data.direction",
    "Effort": "inference.plan",
    "Stacked": "evaluation.stacked",
    "WithChosenCommunities": "evaluation.choice",
    "Ties": "data.ties",
}


def find_class(name: str) -> type | None:
    """The package's dataclass, named tuple or result class of this name."""
    if name in HOMES:
        found = getattr(import_module(f"bayesnet.{HOMES[name]}"), name)
    else:
        found = getattr(bayesnet, name) if name in dir(bayesnet) else None
    return found if isinstance(found, type) and (is_record(found) or is_result(found)) else None


def is_ours(kind: type) -> bool:
    """False for a user's class. One of the package's own must be registered."""
    if kind.__module__.partition(".")[0] != "bayesnet":
        return False
    if find_class(kind.__name__) is not kind:
        raise TypeError(f"{kind} cannot be saved: it must be a dataclass or named tuple in {__name__}.HOMES.")
    return True


def is_record(kind: type) -> bool:
    return is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def is_result(kind: type) -> bool:
    return hasattr(kind, "stored") and hasattr(kind, "restore")
