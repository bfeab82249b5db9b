"""From a Bayesian model, or `Auto`, and the user's settings to a run."""

from typing import Any

from bayesnet.checkpoint import Checkpoint
from bayesnet.choosing import Auto
from bayesnet.data import as_network
from bayesnet.data.splits import count_possible
from bayesnet.errors import InputError
from bayesnet.inference.plan import Plan
from bayesnet.inference.samplers import DENSE, choose_sampler
from bayesnet.method import Lengths
from bayesnet.models.model import BayesianModel
from bayesnet.posterior import Posterior
from bayesnet.sampling import sample_posterior


def fit_posterior(
    data: Any, model: Any, lengths: Lengths, seed: int, progress: bool, path: Any, client: Any
) -> Posterior:
    if not isinstance(model, BayesianModel | Auto):
        raise InputError(
            f"model must be a model with its settings, such as bn.NESBM(communities=3), not {model!r}."
        )
    net = as_network(data)
    costly = isinstance(model, Auto) or model.expand(net.directed, net.modes is not None).family.dyadic
    sampler = choose_sampler(
        lengths.sampler, model, net.n_nodes, costly and net.n_edges < DENSE * count_possible(net)
    )
    plan = Plan(sampler, lengths.chains, lengths.warmup, lengths.draws, seed, client)
    # The number of draws is left out, so that a finished run can be taken further.
    options = [sampler, plan.chains, plan.warmup]
    job = {"network": net, "model": model, "seed": int(seed), "sampler, chains or warmup": options}
    checkpoint = Checkpoint(path, **job)
    if isinstance(model, Auto):
        if "model" not in checkpoint.saved:
            checkpoint.keep(model=model.choose(net, plan, progress))
        model = checkpoint.saved["model"]
    return sample_posterior(net, model, plan, progress, checkpoint)
