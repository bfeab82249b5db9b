"""NIMBLE, latentnet and amen, each through the R script of its name."""

import dataclasses
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bayesnet.models.blocks import block_index
from benchmarks.isolation import NotInstalled, Record
from benchmarks.samplers.task import Sampled, Task

NOT_INSTALLED = 77  # the status that run.R ends with


def _run(package: str, task: Task, **extra: Any) -> Record:
    if not shutil.which("Rscript"):
        raise NotInstalled("Rscript")
    settings = {name: getattr(task, name) for name in ("chains", "warmup", "draws", "seed")}
    network = {"ties": task.ties.tie, "pairs": np.column_stack(task.pairs) + 1}
    question = settings | network | dataclasses.asdict(task.model) | extra
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "task.json"), Path(folder, "answer.json")
        asked.write_text(json.dumps(question, default=np.ndarray.tolist))
        command = ["Rscript", here / "run.R", package, here / f"{package}.R", asked, answered]
        finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if finished.returncode == NOT_INSTALLED:
            raise NotInstalled(f"R's {package} or jsonlite")
        if finished.returncode:
            raise RuntimeError(f"{package} failed:\n{finished.stderr[-2000:]}")
        return json.loads(answered.read_text())


def nimble(task: Task) -> Sampled:
    starts = [task.peer_start(chain) for chain in range(task.chains)]
    counted_from_one = [start | {"community": start["community"] + 1} for start in starts]
    answer = _run(
        "nimble", task, starts=counted_from_one, blocks=block_index(task.model.communities, True) + 1
    )
    task.check_same_model(starts[0], answer["first_log_density"])
    sites = {name: np.array([chain[name] for chain in answer["chains"]]) for name in starts[0]}
    sites["community"] = sites["community"].astype(int) - 1
    # R lays a matrix out column by column.
    sites["position"] = (
        sites["position"].reshape(task.chains, task.draws, -1, task.net.n_nodes).swapaxes(2, 3)
    )
    return Sampled(task.peer_probabilities(sites), answer["seconds"])


def _own_model(package: str, task: Task, **extra: Any) -> Sampled:
    answer = _run(package, task, **extra)
    return Sampled(np.array(answer["chains"]), answer["seconds"])


def latentnet(task: Task) -> Sampled:
    return _own_model("latentnet", task, summaries=True)


def latentnet_draws(task: Task) -> Sampled:
    """The same chains without the point estimates that follow, which are slow and can fail on a short run."""
    return _own_model("latentnet", task, summaries=False)


def amen(task: Task) -> Sampled:
    return _own_model("amen", task)
