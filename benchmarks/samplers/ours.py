"""Our two samplers. The search for modes counts as warm-up, and every tempered replica's time is counted."""

import jax

from bayesnet.crew import Crew
from bayesnet.inference.exact_run import ExactRun
from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import Plan
from bayesnet.inference.published.between_move import move_between
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.sweep import Order, Tuning, sweep
from bayesnet.inference.target import State, Target
from bayesnet.sampling import prepare
from benchmarks.samplers.stopwatch import Stopwatch
from benchmarks.samplers.task import Sampled, Task


class TimedCrew(Crew):
    def __init__(self) -> None:
        super().__init__(progress=False)
        self.stopwatch = Stopwatch()

    def announce(self, stage: str, sweeps: int | None = None) -> None:
        self.stopwatch.begin("sampling" if stage == "Sampling" else "warmup")
        super().announce(stage, sweeps)


def _sample(task: Task, sampler: str) -> Sampled:
    plan = Plan(sampler, task.chains, task.warmup, task.draws, task.seed)
    with TimedCrew() as crew:
        run = ExactRun(*prepare(task.net, task.model, plan), plan, crew)
        run.sample(lambda *_: True)
        draws = run.draws()
        seconds = crew.stopwatch.read()
    return Sampled(task.probabilities(draws), seconds)


def default(task: Task) -> Sampled:
    return _sample(task, "exact")


def published(task: Task) -> Sampled:
    return _sample(task, "published")


def _sweep_with_block(
    target: Target, data: Data, order: Order, state: State, tuning: Tuning
) -> tuple[State, Tuning]:
    """The Pólya-Gamma block, then the default sweep. Exact only when untempered."""
    block_key, key = jax.random.split(order.key)
    drawn = move_between(block_key, target, data, target.values(state.coordinates), state.labels)
    parts = target.split(state.coordinates) | {name: drawn[name] for name in ("eta", "sender", "receiver")}
    return sweep(
        target, data, order._replace(key=key), state._replace(coordinates=target.join(parts)), tuning
    )


def default_with_block(task: Task) -> Sampled:
    SAMPLERS["with block"] = SAMPLERS["exact"]._replace(sweep=_sweep_with_block, tempers=False)
    return _sample(task, "with block")
