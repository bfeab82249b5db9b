"""Refusing a job that cannot fit, before it starts."""

import sys
from pathlib import Path

import psutil

from bayesnet.errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def installed_memory() -> int:
    """The machine's, or a container's share of it."""
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.is_file() else "max"
    return min(psutil.virtual_memory().total, sys.maxsize if limit == "max" else int(limit))


def check_memory(needed_bytes: float, job: str, advice: str = "Use fewer nodes.") -> None:
    """Raise if the job needs more memory than the machine has."""
    total = installed_memory()
    if needed_bytes > total:
        raise InputError(
            f"{job} needs about {needed_bytes / 1e9:,.0f} GB of memory, "
            f"and this machine has {total / 1e9:,.0f} GB. {advice}"
        )
