"""Values as one dataset: a JSON description, and a variable for each large array in it."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from bayesnet.data.click_network import ClickNetwork
from bayesnet.data.notices import notify
from bayesnet.storage.registry import is_ours, is_result
from bayesnet.storage.scalars import COLLECTIONS, SPELLINGS

CONTENTS = "contents"
INLINE_SIZE = 64  # a netCDF variable costs a kilobyte and a few milliseconds
JSON_TYPES = (type(None), bool, int, float, str)


def pack(**values: Any) -> xr.Dataset:
    """A dataset from which `unpack` gives these values back, with their types.

    A value is a number, text, array, sparse matrix, Index, Series, DataFrame or Dataset; a registered
    dataclass or named tuple, such as a Network or a model; a result; or a collection of these.
    """
    packer = Packer()
    contents = {name: packer.describe(value, name) for name, value in values.items()}
    if packer.as_text:
        notify(f"Ids or attributes of the type {', '.join(sorted(packer.as_text))} are saved as text.")
    variables = {
        name: ([f"{name}_axis_{axis}" for axis in range(array.ndim)], array)
        for name, array in packer.arrays.items()
    }
    return xr.Dataset({CONTENTS: json.dumps(contents), **variables})


def fingerprint(value: Any) -> str:
    """A hash of all that `pack` would keep of a value, the same in every process."""
    return Packer().fingerprint(value)


class Packer:
    """Describes values in JSON's terms, and collects what does not go into the description."""

    def __init__(self, within_own: bool = False) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.own: dict[str, Any] = {}  # instances of users' classes, by fingerprint
        self.as_text: set[str] = set()
        self._within_own = within_own

    def fingerprint(self, value: Any) -> str:
        digest = hashlib.sha256(json.dumps(self.describe(value, "value")).encode())
        for array in self.arrays.values():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def describe(self, value: Any, name: str, cell: bool = False) -> Any:
        """`name` is for the value's arrays. A `cell` of a table that has no exact form becomes text."""
        if isinstance(value, np.datetime64 | np.timedelta64):
            value = pd.Series([value])[0]
        elif isinstance(value, np.generic):
            value = value.item()
        elif isinstance(value, ClickNetwork):  # a fit is handed on, and people's trails must not go with it
            value = value.without_log()
        if isinstance(value, JSON_TYPES):
            return value
        if is_ours(type(value)):
            return self._instance(value, name)
        if isinstance(value, list):
            return [self.describe(item, f"{name}_{at}", cell) for at, item in enumerate(value)]
        if isinstance(value, xr.Dataset):
            return self._dataset(value, name)
        if isinstance(value, Mapping):
            items = [
                [self.describe(key, name, cell), self.describe(item, f"{name}_{key}", cell)]
                for key, item in value.items()
            ]
            return {"kind": "dict", "items": items}
        for kind, collection in COLLECTIONS.items():
            if isinstance(value, collection):
                members: Any = value
                ordered = list(members) if kind == "tuple" else sorted(members, key=repr)
                return {"kind": kind, "items": self.describe(ordered, name, cell)}
        for kind, spelling in SPELLINGS.items():
            if isinstance(value, spelling.kind):
                return {"kind": kind, "text": spelling.write(value)}
        if isinstance(value, pd.Index | pd.Series | pd.DataFrame):
            return self._labelled(value, name)
        if sparse.issparse(value):
            rows = sparse.csr_array(value)
            parts = {part: getattr(rows, part) for part in ("data", "indices", "indptr", "shape")}
            return self._node("sparse", name, **parts)
        if hasattr(value, "__array__") and not isinstance(value, type):
            return self._array(np.asarray(value), name)
        if cell:
            self.as_text.add(type(value).__name__)
            return str(value)
        return self._own(value)

    def _node(self, kind: str, name: str, /, **parts: Any) -> dict[str, Any]:
        return {"kind": kind} | {key: self.describe(part, f"{name}_{key}") for key, part in parts.items()}

    def _array(self, array: np.ndarray, name: str) -> dict[str, Any]:
        node = {"kind": "array", "dtype": str(array.dtype), "shape": array.shape}
        if array.dtype.kind in "mM":
            array = array.astype(np.int64)
        if array.dtype.kind not in "biuf" or array.size <= INLINE_SIZE:
            items = array.ravel().tolist()
            plain = set(map(type, items)) <= set(JSON_TYPES)
            return node | {"items": items if plain else self.describe(items, name, cell=True)}
        name = re.sub(r"[\W_]+", "_", name, flags=re.ASCII)[-100:].strip("_") or "array"
        while name in self.arrays or name == CONTENTS:
            name += f"_{len(self.arrays)}"
        self.arrays[name] = array.astype(np.float32) if array.dtype == np.float16 else array
        return node | {"variable": name}

    def _labelled(self, value: pd.Index | pd.Series | pd.DataFrame, name: str) -> dict[str, Any]:
        if isinstance(value, pd.DataFrame):
            columns = [self._column(column, f"{name}_{title}") for title, column in value.items()]
            return self._node("table", name, index=value.index, titles=value.columns) | {"columns": columns}
        if isinstance(value, pd.MultiIndex):
            return self._node("levels", name, table=value.to_frame(index=False), names=list(value.names))
        if isinstance(value, pd.RangeIndex):
            return self._node("range", name, bounds=[value.start, value.stop, value.step], title=value.name)
        values = {"values": self._column(value, name)}
        if isinstance(value, pd.Index):
            return self._node("index", name, title=value.name) | values
        return self._node("series", name, title=value.name, index=value.index) | values

    def _column(self, column: pd.Index | pd.Series, name: str) -> dict[str, Any]:
        if isinstance(column.dtype, pd.CategoricalDtype):
            values = column.array
            parts = {"codes": values.codes, "categories": values.categories, "ordered": values.ordered}
            return self._node("categorical", name, **parts)
        if isinstance(column.dtype, np.dtype):
            return self._array(column.to_numpy(), name)
        # Periods, intervals and the like have no exact form.
        exact = column.dtype.kind != "O" or isinstance(column.dtype, pd.StringDtype)
        dtype = str(column.dtype) if exact and not isinstance(column.dtype, pd.SparseDtype) else "object"
        return self._node("column", name, dtype=dtype, values=column.to_numpy(dtype=object))

    def _dataset(self, dataset: xr.Dataset, name: str) -> dict[str, Any]:
        variables = {key: (part.dims, part.values, part.attrs) for key, part in dataset.variables.items()}
        return self._node(
            "dataset", name, variables=variables, coords=list(dataset.coords), attrs=dataset.attrs
        )

    def _instance(self, value: Any, name: str) -> dict[str, Any]:
        kind = {"class": type(value).__name__}
        if is_result(type(value)):
            return (
                self._node("result", name, model=value.model, seed=value.seed, groups=value.stored()) | kind
            )
        parts = {key: self.describe(part, f"{name}_{key}") for key, part in _settings(value).items()}
        return {"kind": "record", **kind, "fields": parts}

    def _own(self, value: Any) -> dict[str, Any]:
        """A user's term or function is code. Keep only enough to know it when it is handed back."""
        title = getattr(value, "__name__", type(value).__name__)
        # Below the first level, any object could lead back to itself, or to a whole module.
        known = not callable(value) and (is_dataclass(value) or not self._within_own)
        key = Packer(within_own=True).fingerprint([title, _settings(value) if known else None])
        self.own[key] = value
        return {"kind": "own", "class": title, "fingerprint": key}


def _settings(value: Any) -> dict[str, Any]:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    if isinstance(value, tuple):
        return value._asdict()  # type: ignore[attr-defined]
    return {
        name: part
        for name, part in getattr(value, "__dict__", {}).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }
