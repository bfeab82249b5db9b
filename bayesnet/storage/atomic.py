"""Writing a file so that a reader, or a crash, finds either the old one or all of the new one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from bayesnet.errors import InputError


@contextmanager
def atomic_write(path: str | PathLike[str]) -> Iterator[Path]:
    """A new file beside `path` to write to, which takes its place if the block ends without an error."""
    final = as_path(path).resolve()
    if final.exists() and not final.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file.")
    if not final.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {final.parent}. Make it first.")
    partial = final.with_name(f".{final.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        partial.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another folder.") from error
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if final.exists():
            shutil.copymode(final, partial)
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def as_path(path: str | PathLike[str]) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"A file's path must be text or a Path, not {type(path).__name__}.")
    return Path(path).expanduser()
