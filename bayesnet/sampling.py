"""From a network and a fully specified model to a posterior."""

from bayesnet.data import Network
from bayesnet.diagnostics.verdict import Check, Verdict, judge, label_checks
from bayesnet.errors import InputError
from bayesnet.inference.crew import Crew
from bayesnet.inference.locality import check_locality
from bayesnet.inference.run import MOST_DRAWS, Effort, Plan, Run
from bayesnet.inference.target import Target
from bayesnet.memory import check_memory
from bayesnet.models.draws import Draws
from bayesnet.models.model import BayesianModel, Model
from bayesnet.models.pairs import Ties
from bayesnet.posterior import Posterior

BYTES_A_PAIR = 40  # the ties, their transposes, and a few N x N results
BYTES_A_DRAWN_VALUE = 24  # as drawn, as the program has it, and aligned


def prepare(net: Network, model: BayesianModel, plan: Plan) -> tuple[Target, Ties]:
    """Everything that can be refused is refused here, before any sampling."""
    size = net.n_nodes
    if net.n_edges == 0:
        raise InputError(
            f"The network has {size:,} nodes and no ties, so there is nothing to fit. Check how it was read."
        )
    job = f"Exact sampling of all pairs of {size:,} nodes"
    check_memory(
        BYTES_A_PAIR * size**2, job, "Fit a part of the network, such as its largest component or its core."
    )
    expanded, ties = model.bind(net)
    if expanded.communities > size:
        raise InputError(
            f"{expanded.communities} communities cannot be found among {size} nodes. Ask for at most {size}."
        )
    target = Target(expanded, size, net.directed)
    kept = plan.chains * (plan.draws or MOST_DRAWS)
    check_memory(
        BYTES_A_DRAWN_VALUE * kept * target.dimension,
        f"Keeping {kept:,} draws",
        "Ask for fewer draws or chains.",
    )
    if isinstance(model, Model):
        check_locality(target)
    return target, ties


def sample_posterior(net: Network, model: BayesianModel, plan: Plan, progress: bool) -> Posterior:
    """Sample until the verdict is good, the cap is reached, or the planned draws are made."""
    target, ties = prepare(net, model, plan)
    with Crew(progress) as crew:
        run = Run(target, ties, plan, crew)
        final: Verdict | None = None

        def full_verdict(draws: Draws) -> Verdict:
            verdict = judge(draws, ties)
            return verdict._replace(checks=verdict.checks + ladder_checks(run.effort))

        def good_enough(draws: Draws) -> bool:
            nonlocal final
            if all(check.passed for check in label_checks(draws) + ladder_checks(run.effort)):
                verdict = full_verdict(draws)
                final = verdict if verdict.needs_no_more_draws else None
            return final is not None

        draws = run.sample(good_enough)
        return Posterior(net, model, final or full_verdict(draws), run.effort, plan.seed)


def ladder_checks(effort: Effort) -> list[Check]:
    """Until states have come down from the hot end, ladders can agree just because they started alike."""
    check = Check("least number of states that came down a ladder", effort.descents, 2, False)
    return [check] if effort.rungs > 1 else []
