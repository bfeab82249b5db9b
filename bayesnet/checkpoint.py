"""A file from which a stopped fit goes on."""

import time
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from bayesnet.errors import InputError
from bayesnet.storage import fingerprint, pack, read_groups, unpack, write_groups
from bayesnet.storage.atomic import as_path

LEAST_PAUSE = 2.0  # seconds between writes
WORK_TO_WRITING = 20


class Checkpoint:
    """What one job has done so far, by name. With no path, it is held in memory alone."""

    def __init__(self, path: str | PathLike[str] | None = None, **job: Any) -> None:
        self._path = None if path is None else as_path(path)
        self.saved: dict[str, Any] = {}
        self._due = 0.0
        if self._path is None:
            return
        # Another release may sample differently, and would not give the draws of an unbroken run.
        job["version of bayesnet"] = version("bayesnet")
        self._marks = {name: fingerprint(part) for name, part in job.items()}
        if self._path.exists():
            self._read(self._path)
        else:
            self.write()  # a path that cannot be written should fail now
            self._due = 0.0

    def keep(self, **progress: Any) -> None:
        """Remember this, and write it if enough work has been done since the last time."""
        self.saved |= progress
        if time.monotonic() >= self._due:
            self.write()

    def write(self) -> None:
        if self._path is not None:
            start = time.thread_time()
            write_groups(self._path, {"checkpoint": pack(marks=self._marks, saved=self.saved)})
            self._due = time.monotonic() + max(LEAST_PAUSE, WORK_TO_WRITING * (time.thread_time() - start))

    def _read(self, path: Path) -> None:
        groups, _ = read_groups(path)
        contents = unpack(groups["checkpoint"]) if "checkpoint" in groups else {}
        if "marks" not in contents:
            raise InputError(f"{path} is not the checkpoint of a fit. Give another path.")
        for name, mark in self._marks.items():
            if contents["marks"].get(name) != mark:
                raise InputError(
                    f"The checkpoint {path} was made with a different {name}. "
                    "Give another path, or delete the file to start again."
                )
        self.saved = contents["saved"]
