"""Named datasets in one netCDF file, with a format version and a checksum."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import xarray as xr

from bayesnet.errors import InputError
from bayesnet.storage.atomic import as_path, atomic_write

FORMAT_VERSION = 1
FORMAT = "bayesnet_format"
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# HDF5 ignores what follows its data, so the file can end with the SHA-256 of all that. A checksum
# inside it would come too late: the library can hang or crash on damaged structures.
SEAL_BYTES = 32


def write_groups(path: str | PathLike[str], groups: Mapping[str, xr.Dataset], **attributes: str) -> None:
    """Write the groups, atomically. `attributes` describe the whole file."""
    header = {FORMAT: FORMAT_VERSION, "bayesnet_version": version("bayesnet"), **attributes}
    tree = xr.DataTree.from_dict({"/": xr.Dataset(attrs=header), **groups})
    encoding = {f"/{name}": _compression(group) for name, group in groups.items()}
    with atomic_write(path) as partial:
        tree.to_netcdf(partial, engine="h5netcdf", encoding=encoding)
        with partial.open("rb+") as file:
            file.write(_checksum(file, partial.stat().st_size))


def read_groups(path: str | PathLike[str]) -> tuple[dict[str, xr.Dataset], dict[Any, Any]]:
    """The groups, in memory, and the attributes. A damaged, newer or foreign file is an `InputError`."""
    try:
        _check(as_path(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    with xr.open_datatree(as_path(path), engine="h5netcdf", decode_timedelta=False) as tree:
        return {name: child.to_dataset().load() for name, child in tree.children.items()}, dict(tree.attrs)


def _compression(group: xr.Dataset) -> dict[Any, dict[str, Any]]:
    """Labels and positions of nodes shrink several times over; draws of real numbers do not."""
    return {
        name: {"zlib": True, "complevel": 1, "shuffle": True}
        for name, variable in group.data_vars.items()
        if variable.dtype.kind in "biu" and variable.size > 1000
    }


def _checksum(file: BinaryIO, length: int) -> bytes:
    digest = hashlib.sha256()
    while length > 0 and (chunk := file.read(min(length, 2**20))):
        digest.update(chunk)
        length -= len(chunk)
    return digest.digest()


def _check(path: Path) -> None:
    foreign = InputError(f"{path} is not a file that bayesnet saved. Give one written by fit.save.")
    damaged = InputError(
        f"{path} is damaged: it was cut short or changed after it was saved. Use another copy, or fit again."
    )
    with path.open("rb") as file:
        if not HDF5_SIGNATURE.startswith(file.read(len(HDF5_SIGNATURE))):
            raise foreign
        file.seek(0)
        sealed = _checksum(file, path.stat().st_size - SEAL_BYTES) == file.read()
    try:
        with h5py.File(path, "r", locking=False) as contents:
            found = contents.attrs[FORMAT].item() if FORMAT in contents.attrs else None
    except Exception as error:  # h5py raises nearly every kind
        raise damaged from error
    if not isinstance(found, int):
        raise foreign
    if found > FORMAT_VERSION:
        raise InputError(
            f"{path} was saved by a newer bayesnet, in format {found}; this one reads up to format "
            f"{FORMAT_VERSION}. Upgrade bayesnet."
        )
    if not sealed:
        raise damaged
