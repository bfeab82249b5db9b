"""Refusing a job that cannot fit, before it starts."""

import psutil

from bayesnet.errors import InputError


def installed_memory() -> int:
    return psutil.virtual_memory().total


def check_memory(needed_bytes: float, job: str, advice: str = "Use fewer nodes.") -> None:
    """Raise if the job needs more memory than the machine has."""
    total = installed_memory()
    if needed_bytes > total:
        raise InputError(
            f"{job} needs about {needed_bytes / 1e9:,.0f} GB of memory, "
            f"and this machine has {total / 1e9:,.0f} GB. {advice}"
        )
