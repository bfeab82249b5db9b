"""A Bayesian model and its run in words. The priors are read from the program that was sampled."""

from typing import Any

import jax
import numpy as np
import numpyro.distributions as dist

from bayesnet.models import blocks, families, geometry
from bayesnet.models.sites import read_sites
from bayesnet.models.sociality import Sociality
from bayesnet.posterior import Posterior

LINKS = {
    families.Bernoulli: "Ties are independent given the parameters, and the log odds of one from i to j is",
    families.Reciprocal: "The two ties of a pair are drawn together, with the log odds ratio “reciprocity”, and "
    "the log odds of one from i to j, when there is none back, is",
    families.Poisson: "Weights are Poisson counts, and the log of the mean from i to j is",
    families.NegativeBinomial: "Weights are negative binomial counts, with the variance {variance}, "
    "and the log of the mean from i to j is",
    families.Gaussian: "Weights are normal with the standard deviation sigma, and the mean from i to j is",
}
SAMPLER_WORDS = {
    "exact": "Sampling was by Hamiltonian Monte Carlo, with multiple-try Gibbs moves for any labels.",
    "published": "Sampling was by the published Metropolis-within-Gibbs algorithm, with Pólya-Gamma variables.",
    "approximate": "Sampling was approximate, by stochastic-gradient Langevin dynamics on all ties and a "
    "stratified sample of the other pairs.",
}
UNITS = {
    "binary": "",
    "count": " These priors are for the predictor less the log of the mean count.",
    "real": " These priors are for weights scaled to mean 0 and standard deviation 1.",
}


def describe_posterior(fit: Posterior) -> str:
    model, directed = fit.draws.model, fit.network.directed
    terms = [_term(term, directed) for term in model.terms]
    if model.effects:
        terms.append(f"an effect for each of {', '.join(map(str, fit.effects.index))}")
    link = LINKS.get(type(model.family), f"The family is {model.family!r}, and its predictor from i to j is")
    quadratic = getattr(model.family, "quadratic", False)
    link = link.replace(
        "{variance}", f"mean · (1 + dispersion · {'mean' if quadratic else 'the mean count'})"
    )
    link = link if directed else link.replace("from i to j", "between i and j")
    groups, priors = "", _priors(fit)
    if model.communities > 1:
        groups = f"Each node is in one of {model.communities} communities. "
        priors.insert(
            0, f"community proportions ~ Dirichlet({model.concentration:g}, …, {model.concentration:g})"
        )
    scaled = (
        " The prior of an effect is for one standard deviation of its covariate." if model.effects else ""
    )
    return (
        f"{groups}{link} the sum of: {'; '.join(terms)}. "
        f"The priors, with each normal given by its mean and standard deviation, were: {'; '.join(priors)}."
        f"{UNITS[model.family.outcome]}{scaled} {_run(fit)}"
    )


def _term(term: Any, directed: bool) -> str:
    space = f"{getattr(term, 'dimensions', 0)}-dimensional positions"
    match type(term):  # a user's subclass may mean anything
        case blocks.Intercept:
            return "an intercept"
        case blocks.Blocks:
            return "a level for their communities (beta within one, eta between two)"
        case blocks.PairedBlocks:
            return "a level for their communities (beta within one; between two, their mean beta less a gap)"
        case geometry.Projection:
            product = "Zi · Zj / |Zj|" if directed else "the mean of Zi · Zj / |Zj| and Zi · Zj / |Zi|"
            return f"{product}, for their {space} Z" + (
                ", within communities only" if term.within_only else ""
            )
        case geometry.Distance:
            return f"minus the distance between their {space}"
        case geometry.ClusteredDistance:
            spread = "one spread for all" if term.equal_spreads else "that community's spread"
            return f"minus the distance between their {space}, each normal around its community's centre with {spread}"
        case geometry.Bilinear:
            return f"the inner product of their {'sending and receiving ' if directed else ''}{space}"
    if type(term) is Sociality:
        effects = (
            "i's sender effect and j's receiver effect" if directed else "the effect (sender) of each node"
        )
        return effects + (", between communities only" if term.between_only else "")
    return f"the term {type(term).__name__}"


def _priors(fit: Posterior) -> list[str]:
    def read(sites: dict[str, Any]) -> dict[str, str]:
        return {name: _law(site["fn"], sites) for name, site in sites.items()}

    laws = read_sites(fit.draws.model, fit.draws.size, fit.draws.directed, read)
    return [
        f"{', '.join(name for name in laws if laws[name] == law)} ~ {law}"
        for law in dict.fromkeys(laws.values())
    ]


def _law(law: Any, sites: dict[str, Any]) -> str:
    while isinstance(law, dist.ExpandedDistribution | dist.Independent):
        law = law.base_dist
    arguments = []
    for name in law.arg_constraints:
        value = getattr(law, name)
        if isinstance(value, jax.core.Tracer):  # it comes from other sites
            arguments.append(
                next((key for key, site in sites.items() if site["value"] is value), f"its own {name}")
            )
        else:
            arguments.append(f"{np.ravel(value)[0]:.3g}" if np.unique(value).size == 1 else f"given {name}")
    name = next(kind.__name__ for kind in type(law).__mro__ if not kind.__name__.startswith("_"))
    return f"{name}({', '.join(arguments)})"


def _run(fit: Posterior) -> str:
    (chains, draws), effort = fit.draws.log_likelihood.shape, fit.effort
    tempered = f", each with parallel tempering over {effort.rungs} rungs" if effort.rungs > 1 else ""
    thinned = f", one from every {effort.stride} iterations" if effort.stride > 1 else ""
    figures = "; ".join(
        f"{name}: {value:.4g}"
        for name, value in fit.diagnostics["value"].items()
        if str(name).startswith(("R-hat", "ESS"))
    )
    outcome = (
        "met our criteria of convergence" if fit.converged else "DID NOT meet our criteria of convergence"
    )
    return (
        f"{SAMPLER_WORDS[effort.sampler]} We ran {chains} Markov chain{'s' * (chains > 1)}{tempered}, "
        f"and kept {draws:,} draws of each after warm-up{thinned}. "
        f"The chains {outcome}{f' ({figures})' if figures else ''}."
    )
