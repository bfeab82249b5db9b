"""Values as datasets, and datasets as files. Nothing is pickled, and reading a file runs none of its code."""

from bayesnet.storage.atomic import atomic_write
from bayesnet.storage.netcdf import read_groups, write_groups
from bayesnet.storage.packing import fingerprint, pack
from bayesnet.storage.results import load_result, save_result
from bayesnet.storage.unpacking import unpack

__all__ = [
    "atomic_write",
    "fingerprint",
    "load_result",
    "pack",
    "read_groups",
    "save_result",
    "unpack",
    "write_groups",
]
