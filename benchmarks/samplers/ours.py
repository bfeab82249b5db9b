"""Our two samplers. The search for modes counts as warm-up, and every tempered replica's time is counted."""

from bayesnet.inference.crew import Crew
from bayesnet.inference.run import Plan, Run
from bayesnet.inference.samplers import choose_sampler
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
    plan = Plan(choose_sampler(sampler, task.model), task.chains, task.warmup, task.draws, task.seed)
    with TimedCrew() as crew:
        draws = Run(*prepare(task.net, task.model, plan), plan, crew).sample(lambda _: True)
        seconds = crew.stopwatch.read()
    return Sampled(task.probabilities(draws), seconds)


def default(task: Task) -> Sampled:
    return _sample(task, "auto")


def published(task: Task) -> Sampled:
    return _sample(task, "published")
