"""The samplers that a user can name."""

from bayesnet.errors import InputError
from bayesnet.inference import sweep
from bayesnet.inference.batch import Sampler
from bayesnet.inference.published import sweep as published
from bayesnet.models.named import NESBM

SAMPLERS = {
    "auto": Sampler(sweep.sweep, sweep.first_tuning, tempers=True),
    "published": Sampler(published.sweep, published.first_tuning, tempers=False),
}


def choose_sampler(name: str, model: object) -> Sampler:
    if name not in SAMPLERS:
        raise InputError(f"There is no sampler {name!r}. Choose from: {', '.join(SAMPLERS)}.")
    as_published = isinstance(model, NESBM) and model == NESBM(
        model.communities, model.dimensions, priors=model.priors
    )
    if name == "published" and not as_published:
        raise InputError(
            f'The published sampler is for NESBM without options, not {model!r}. Use sampler="auto".'
        )
    return SAMPLERS[name]
