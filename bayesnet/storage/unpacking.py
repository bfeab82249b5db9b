"""The values that `pack` was given."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from bayesnet.errors import InputError
from bayesnet.storage.packing import CONTENTS, Packer
from bayesnet.storage.registry import find_class
from bayesnet.storage.scalars import COLLECTIONS, SPELLINGS

_OWN: ContextVar[dict[str, Any] | None] = ContextVar("own", default=None)


def unpack(dataset: xr.Dataset) -> dict[str, Any]:
    """The values under the names that `pack` was given."""
    contents = json.loads(dataset[CONTENTS].item())
    return {name: _value(node, dataset) for name, node in contents.items()}


@contextmanager
def own_parts_from(model: Any) -> Iterator[None]:
    """Within the block, a user's own terms are taken from `model`, however deep a result holds them."""
    packer = Packer()
    packer.describe(model, "model")
    token = _OWN.set(packer.own)
    try:
        yield
    finally:
        _OWN.reset(token)


def registered(name: str) -> Any:
    if (found := find_class(name)) is None:
        raise InputError(f"It holds a {name!r}, which this bayesnet does not have. Upgrade bayesnet.")
    return found


def _value(node: Any, dataset: xr.Dataset) -> Any:
    if isinstance(node, list):
        return [_value(item, dataset) if isinstance(item, list | dict) else item for item in node]
    if not isinstance(node, dict):
        return node
    if node["kind"] == "record":
        return registered(node["class"])(
            **{key: _value(part, dataset) for key, part in node["fields"].items()}
        )
    parts = {key: _value(part, dataset) for key, part in node.items()}
    match kind := node["kind"]:
        case "dict":
            return dict(parts["items"])
        case "array":
            return _array(parts, dataset)
        case "sparse":
            matrix = sparse.csr_array((parts["data"], parts["indices"], parts["indptr"]), parts["shape"])
            matrix.check_format()
            return matrix
        case "dataset":
            return xr.Dataset(parts["variables"], attrs=parts["attrs"]).set_coords(parts["coords"])
        case "result":
            return registered(parts["class"]).restore(parts["groups"], parts["model"], parts["seed"])
        case "own":
            return _own(parts["class"], parts["fingerprint"])
    if kind in COLLECTIONS:
        return COLLECTIONS[kind](parts["items"])
    return SPELLINGS[kind].read(parts["text"]) if kind in SPELLINGS else _labelled(parts)


def _array(parts: dict[str, Any], dataset: xr.Dataset) -> np.ndarray:
    dtype = np.dtype(parts["dtype"])
    if "variable" in parts:
        return dataset[parts["variable"]].to_numpy().astype(dtype, copy=False).reshape(parts["shape"])
    # np.array would make an axis of tuples.
    items = np.fromiter(parts["items"], object, len(parts["items"]))
    return (items.astype(np.int64) if dtype.kind in "mM" else items).astype(dtype).reshape(parts["shape"])


def _labelled(parts: dict[str, Any]) -> Any:
    values: Any = parts.get("values")
    match parts["kind"]:
        case "categorical":
            return pd.Categorical.from_codes(parts["codes"], parts["categories"], parts["ordered"])
        case "column":
            return values if parts["dtype"] == "object" else pd.array(values, dtype=parts["dtype"])
        case "range":
            return pd.RangeIndex(*parts["bounds"], name=parts["title"])
        case "index":
            return pd.Index(values, values.dtype, name=parts["title"], tupleize_cols=False)
        case "levels":
            return pd.MultiIndex.from_frame(parts["table"], names=parts["names"])
        case "series":
            return pd.Series(values, parts["index"], values.dtype, parts["title"])
        case "table":
            columns = {
                at: pd.Series(column, dtype=column.dtype) for at, column in enumerate(parts["columns"])
            }
            table = pd.DataFrame(columns, pd.RangeIndex(len(parts["index"])))
            return table.set_axis(parts["index"]).set_axis(parts["titles"], axis=1)
    raise ValueError(f"unknown kind of value {parts['kind']!r}")


def _own(name: str, key: str) -> Any:
    if key not in (own := _OWN.get() or {}):
        raise InputError(
            f"Its model uses {name}, which is your own code, and a file holds no code. Make the model again, "
            f"with the same settings for {name}, and give it: bn.load(path, model=model)."
        )
    return own[key]
