"""One function call in a process of its own, so that no run inherits compiled code or memory from another."""

import importlib
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]

type Record = dict[str, Any]


class NotInstalled(Exception):
    """A peer that this machine lacks."""


def isolated(function: str, arguments: Record, cores: Sequence[int], cold: bool, limit: float) -> Record:
    """What "module:function" returns, or else one key that says why not: skipped, failed or unfinished."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        environment = os.environ | {"TMPDIR": folder}  # so that a killed run leaves nothing behind
        if cold:
            environment["XDG_CACHE_HOME"] = folder
            environment.pop("JAX_COMPILATION_CACHE_DIR", None)
        child = subprocess.Popen(
            [sys.executable, "-m", __name__, function, json.dumps(arguments, default=str), answer],
            cwd=ROOT,
            env=environment,
            start_new_session=True,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        try:
            status = child.wait(limit)
        except subprocess.TimeoutExpired:
            return {"unfinished": limit}
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)  # the group holds R and its compiler too
                child.wait()
        return {"failed": status} if status else json.loads(answer.read_text())


def _serve(function: str, arguments: str, answer: str) -> None:
    module, name = function.split(":")
    try:
        result = getattr(importlib.import_module(module), name)(**json.loads(arguments))
    except NotInstalled as missing:
        result = {"skipped": f"{missing} is not installed"}
    else:
        usage = resource.getrusage(resource.RUSAGE_SELF)
        result |= {"peak_mb": usage.ru_maxrss / 1024, "process_cpu": usage.ru_utime + usage.ru_stime}
    Path(answer).write_text(json.dumps(result))


if __name__ == "__main__":
    # Peers raise the NotInstalled of the imported module, which is not the one defined in __main__.
    importlib.import_module("benchmarks.isolation")._serve(*sys.argv[1:])
