"""A run between two steps as plain values, which can be stored, and from which it goes on exactly.

A class lists the attributes that change in `CHANGING`. Their arrays are replaced, never written to.
"""

import json
from typing import Any

import jax
import numpy as np

from bayesnet.inference.finds import Find
from bayesnet.inference.replicas import Replicas


def snapshot(value: Any) -> Any:
    if hasattr(value, "CHANGING"):
        return {name: snapshot(getattr(value, name)) for name in value.CHANGING}
    if isinstance(value, np.random.Generator):
        return json.dumps(value.bit_generator.state)
    if isinstance(value, Replicas):
        return {"replicas": jax.tree.leaves(value)}
    if isinstance(value, Find):
        return {"find": {name: snapshot(part) for name, part in vars(value).items()}}
    return [snapshot(part) for part in value] if isinstance(value, list | tuple) else value


def restore(owner: Any, saved: dict[str, Any], like: Replicas) -> None:
    """Put a snapshot back into a new object of the same making. `like` is any of its replicas."""

    def rebuilt(value: Any) -> Any:
        match value:
            case {"replicas": leaves}:
                return jax.tree.unflatten(jax.tree.structure(like), leaves)
            case {"find": parts}:
                return Find(**{name: rebuilt(part) for name, part in parts.items()})
            case list():
                return [rebuilt(part) for part in value]
        return value

    for name, value in saved.items():
        current = getattr(owner, name, None)
        if hasattr(current, "CHANGING"):
            restore(current, value, like)
        elif isinstance(current, np.random.Generator):
            current.bit_generator.state = json.loads(value)
        elif isinstance(current, tuple) and hasattr(current[0], "CHANGING"):
            for part, own in zip(current, value, strict=True):
                restore(part, own, like)
        else:
            setattr(owner, name, rebuilt(value))
