"""From a network and a fully specified model to a posterior."""

from functools import partial
from typing import Any

from bayesnet.checkpoint import Checkpoint
from bayesnet.crew import Crew
from bayesnet.data import Network
from bayesnet.diagnostics.approximate_verdict import judge_approximate
from bayesnet.diagnostics.verdict import Check, Verdict, judge, label_checks
from bayesnet.errors import InputError
from bayesnet.inference.approximate.run import ApproximateRun
from bayesnet.inference.exact_run import ExactRun
from bayesnet.inference.footprint import check_footprint
from bayesnet.inference.locality import check_locality
from bayesnet.inference.plan import Effort, Plan
from bayesnet.inference.snapshot import snapshot
from bayesnet.inference.target import Target
from bayesnet.interruption import Interrupted, for_user
from bayesnet.models.draws import Draws
from bayesnet.models.model import BayesianModel, Model
from bayesnet.models.ties import Ties
from bayesnet.posterior import Posterior

LEAST_DESCENTS = 25  # four chains then have 100, which seldom all miss a mode that weighs 3%


def prepare(net: Network, model: BayesianModel, plan: Plan) -> tuple[Target, Ties]:
    """Everything that can be refused is refused here, before any sampling."""
    size = net.n_nodes
    if net.n_edges == 0:
        raise InputError(
            f"The network has {size:,} nodes and no ties, so there is nothing to fit. Check how it was read."
        )
    expanded, ties = model.bind(net)
    if expanded.communities > size:
        raise InputError(
            f"{expanded.communities} communities cannot be found among {size} nodes. Ask for at most {size}."
        )
    target = Target(expanded, size, net.directed)
    check_footprint(target, ties, plan)
    if isinstance(model, Model):
        check_locality(target)
    return target, ties


def sample_posterior(
    net: Network,
    model: BayesianModel,
    plan: Plan,
    progress: bool,
    checkpoint: Checkpoint,
    extend: bool = False,
) -> Posterior:
    """Sample until the verdict is good, the cap is reached, or the planned draws are made."""
    target, ties = prepare(net, model, plan)
    approximate = plan.sampler == "approximate"
    final: Verdict | None = None

    def full_verdict(draws: Draws) -> Verdict:
        if approximate:
            return judge_approximate(draws, ties)
        verdict = judge(draws, ties)
        return verdict._replace(checks=verdict.checks + ladder_checks(run.effort))

    def good_enough(draws: Draws, last: bool) -> bool:
        nonlocal final
        quick = [] if approximate or last else label_checks(draws) + ladder_checks(run.effort)
        if not all(check.passed for check in quick):
            return False
        verdict = full_verdict(draws)
        if last and not approximate and not verdict.needs_no_more_draws:
            last = not run.reprieve(verdict.shortfall)
        final = verdict if verdict.needs_no_more_draws or last else None
        return verdict.needs_no_more_draws

    def posterior() -> Posterior:
        result = Posterior(net, model, final or full_verdict(run.draws()), run.effort, plan.seed)
        result.sample_on = partial(
            _sample_on, net, model, plan._replace(client=None), checkpoint.saved["run"]
        )
        return result

    with Crew(progress) as crew:
        run = (ApproximateRun if approximate else ExactRun)(target, ties, plan, crew)
        if "run" in checkpoint.saved:
            run.resume(checkpoint.saved["run"])
            if extend or plan.draws or run.wanted:
                run.want(plan.draws)
        try:
            run.sample(good_enough, lambda: checkpoint.keep(run=snapshot(run)))
        except KeyboardInterrupt:
            crew.stop()
            checkpoint.write()
            if not run.kept.count:
                raise
            raise Interrupted(posterior()) from None
        checkpoint.write()
        return posterior()


def _sample_on(
    net: Network, model: BayesianModel, plan: Plan, saved: dict[str, Any], draws: int | None, progress: bool
) -> Posterior:
    checkpoint = Checkpoint()
    checkpoint.keep(run=saved)
    return for_user(
        lambda: sample_posterior(net, model, plan._replace(draws=draws), progress, checkpoint, extend=True)
    )


def ladder_checks(effort: Effort) -> list[Check]:
    """Until many states have come down from the hot end, ladders can agree just because they started alike."""
    check = Check("least number of states that came down a ladder", effort.descents, LEAST_DESCENTS, False)
    return [check] if effort.rungs > 1 else []
