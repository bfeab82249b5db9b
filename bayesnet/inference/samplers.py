"""The samplers that a user can name."""

from bayesnet.errors import InputError
from bayesnet.inference import sweep
from bayesnet.inference.batch import Sampler
from bayesnet.inference.published import sweep as published
from bayesnet.models.named import NESBM

SAMPLERS = {
    "exact": Sampler(sweep.sweep, sweep.first_tuning, tempers=True),
    "published": Sampler(published.sweep, published.first_tuning, tempers=False),
}
# The most nodes at which an exact fit takes about a quarter of an hour on two cores.
EXACT_NODES, COSTLY_EXACT_NODES = 1600, 800
DENSE = 0.1  # with this share of pairs tied, the approximation saves too little to be chosen sooner


def choose_sampler(name: str, model: object, nodes: int, costly: bool) -> str:
    """The name itself or, for "auto", what suits this size. `costly` is for several times the usual work."""
    as_published = isinstance(model, NESBM) and model == NESBM(
        model.communities, model.dimensions, priors=model.priors
    )
    if name == "published" and not as_published:
        raise InputError(
            f'The published sampler is for NESBM without options, not {model!r}. Use sampler="auto".'
        )
    if name != "auto":
        return name
    return "exact" if nodes <= (COSTLY_EXACT_NODES if costly else EXACT_NODES) else "approximate"
