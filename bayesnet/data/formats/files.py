"""A file's bytes and text, unpacked."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from bayesnet.data.ids import composed, listing
from bayesnet.data.limits import MAX_BYTES
from bayesnet.errors import InputError


def _open_zip(path: Path, mode: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
        if len(names) != 1:
            raise InputError(
                f"The archive holds {len(names)} files ({listing(names)}). Unpack the one you want."
            )
        return archive.open(names[0])


OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _open_zip}


class File:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        try:
            with OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb") as stream:
                self.data: bytes = stream.read(MAX_BYTES + 1)
        except (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"The file cannot be opened ({cause}). Check its path and that it is whole."
            ) from error
        if len(self.data) > MAX_BYTES:
            raise InputError(f"The file holds more than the limit of {MAX_BYTES:,} bytes. Read a part of it.")

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        """The content, with every line ending in a newline alone."""
        match = from_bytes(
            self.data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=10
        ).best()
        if match is None or "\0" in str(match):
            raise InputError(
                "The file is not text, nor a format that bayesnet reads. Save it as UTF-8 CSV or xlsx."
            )
        text = composed(str(match)).lstrip("\ufeff").rstrip("\x1a")
        return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Put the file's name before any mistake found in it."""
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"A {type(path).__name__} is not a path. For data in memory, use Network.from_edges."
        )
    try:
        yield
    except InputError as error:
        joint = ", " if str(error).startswith(("line ", "row ")) else ": "
        raise InputError(f"{path}{joint}{error}") from None


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Report whatever another library's reader raises as a fault of the file."""
    try:
        yield
    except InputError, MemoryError, ImportError:
        raise
    except Exception as error:
        raise InputError(
            f"This is not valid {format_name} ({error}). Repair it, or export it again."
        ) from error
