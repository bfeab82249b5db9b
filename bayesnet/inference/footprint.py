"""How much memory a run will take, known before it starts."""

from bayesnet.crew import cores
from bayesnet.data.limits import MAX_DENSE_NODES
from bayesnet.errors import InputError
from bayesnet.inference.approximate.run import most_draws
from bayesnet.inference.plan import MOST_DRAWS, Plan
from bayesnet.inference.target import Target
from bayesnet.memory import check_memory, installed_memory
from bayesnet.models.ties import Ties

BYTES_A_PAIR, BYTES_A_WEIGHTED_PAIR, BYTES_AN_EFFECT = 40, 64, 3  # with transposes, and a few N x N results
BYTES_A_TIE, BYTES_A_NODE = 400, 1000  # the strata, and their making
BYTES_A_LABEL, BYTES_A_COORDINATE = (
    60,
    100,
)  # of a running chain, for each node and community, and for each value
BYTES_A_DRAWN_VALUE = 24  # as drawn, as the program has it, and aligned


def footprint(target: Target, ties: Ties, plan: Plan) -> tuple[float, float]:
    """The bytes of the work, and of the kept draws."""
    model, size = target.model, target.size
    if plan.sampler == "approximate":
        a_chain = BYTES_A_LABEL * size * model.communities + BYTES_A_COORDINATE * target.dimension
        work = BYTES_A_TIE * ties.known.nnz + BYTES_A_NODE * size + min(plan.chains, cores()) * a_chain
    else:
        a_pair = BYTES_A_PAIR if model.family.outcome == "binary" else BYTES_A_WEIGHTED_PAIR
        work = (a_pair + BYTES_AN_EFFECT * model.effects) * size**2
    draws = plan.draws or (most_draws(target) if plan.sampler == "approximate" else MOST_DRAWS)
    return work, BYTES_A_DRAWN_VALUE * plan.chains * draws * target.dimension


def check_footprint(target: Target, ties: Ties, plan: Plan) -> None:
    """Refuse a run that cannot fit, and say what would."""
    work, kept = footprint(target, ties, plan)
    spare = installed_memory() - work
    if plan.sampler != "approximate" and (spare < 0 or target.size > MAX_DENSE_NODES):
        instead = sum(footprint(target, ties, plan._replace(sampler="approximate")))
        raise InputError(
            f"Exact sampling of all pairs of {target.size:,} nodes needs about {work / 1e9:,.0f} GB of memory, "
            f'which is too much. sampler="approximate" needs about {instead / 1e9:,.1f} GB.'
        )
    a_draw = BYTES_A_DRAWN_VALUE * plan.chains * target.dimension
    if spare > a_draw:
        advice = f"draws={int(spare // a_draw)} would fit, or more with fewer chains."
    else:
        nodes = target.size * installed_memory() / (work + kept)
        advice = f"A part of about {nodes:,.0f} nodes would fit, or more with fewer communities."
    check_memory(work + kept, f"Sampling {target.size:,} nodes and keeping the draws", advice)
