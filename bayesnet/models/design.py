"""Covariates as arrays. They are arguments of compiled code, so other values need no compiling."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from jax import Array, lax
from jax.tree_util import register_dataclass

from bayesnet.errors import InputError

# A pair's raw covariate, from the values of its two ends. The kind "pair" has a matrix instead.
OF_ENDS = {
    "sender": lambda source, target: source,
    "receiver": lambda source, target: target,
    "either": lambda source, target: source + target,
    "same": lambda source, target: source == target,
    "difference": lambda source, target: abs(source - target),
}
REVERSED = {"sender": "receiver", "receiver": "sender"}


class Column(NamedTuple):
    """One effect's covariate: a value a node or, for the kind "pair", a matrix."""

    name: str
    kind: str
    values: np.ndarray


@register_dataclass
@dataclass(frozen=True)
class Design:
    """Features with mean 0 and standard deviation 1 over the possible pairs, made only when asked for."""

    names: tuple[str, ...] = field(default=(), metadata={"static": True})
    kinds: tuple[str, ...] = field(default=(), metadata={"static": True})
    values: tuple[Any, ...] = ()
    centres: tuple[Any, ...] = ()
    spreads: tuple[Any, ...] = ()

    @classmethod
    def of(cls, columns: Sequence[Column], sources: np.ndarray, targets: np.ndarray) -> Design:
        """Standardised over these pairs. Whether one is observed plays no part, so all folds are alike."""
        centres, spreads = [], []
        for name, kind, values in columns:
            raw = _raw(kind, values, sources, targets)
            if raw.min() == raw.max():
                raise InputError(f"{name} is the same for every pair, so it has no effect. Leave it out.")
            centres.append(raw.mean())
            spreads.append(raw.std())
        names, kinds = tuple(column.name for column in columns), tuple(column.kind for column in columns)
        narrow = tuple(column.values.astype(np.float32) for column in columns)
        return cls(names, kinds, narrow, tuple(np.float32(centres)), tuple(np.float32(spreads)))  # type: ignore[arg-type]

    def listed(self, sources: Array, targets: Array) -> list[Array]:
        """Each feature of the pairs `sources[m] -> targets[m]`."""
        return self._standardised(
            _raw(kind, values, sources, targets) for kind, values in zip(self.kinds, self.values, strict=True)
        )

    def rows(self, index: Array) -> list[Array]:
        """Each feature from these nodes to all, in a shape that broadcasts to (*index.shape, N)."""
        # Without the barrier, XLA repeats the look-up for every pair.
        own = lax.optimization_barrier([values[index] for values in self.values])
        return self._standardised(
            mine if kind == "pair" else OF_ENDS[kind](mine[..., None], values)
            for kind, mine, values in zip(self.kinds, own, self.values, strict=True)
        )

    def reversed(self) -> Design:
        """The design that gives i -> j the features of j -> i."""
        kinds = tuple(REVERSED.get(kind, kind) for kind in self.kinds)
        return replace(self, kinds=kinds, values=tuple(values.T for values in self.values))

    def among(self, nodes: np.ndarray) -> Design:
        return replace(self, values=tuple(values[np.ix_(*[nodes] * values.ndim)] for values in self.values))

    def padded(self, extra: int) -> Design:
        return replace(self, values=tuple(np.pad(values, (0, extra)) for values in self.values))

    def _standardised(self, raws: Any) -> list[Array]:
        parts = zip(raws, self.centres, self.spreads, strict=True)
        return [(raw - centre) * (1 / spread) for raw, centre, spread in parts]


def _raw(kind: str, values: Any, sources: Any, targets: Any) -> Any:
    return values[sources, targets] if kind == "pair" else OF_ENDS[kind](values[sources], values[targets])


def with_effects(predictor: Array, values: dict[str, Array], features: Sequence[Array]) -> Array:
    """The terms' predictor plus the covariates' share."""
    for at, feature in enumerate(features):
        predictor = predictor + values["effect"][at] * feature
    return predictor
