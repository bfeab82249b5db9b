"""Fitting a walk embedding: the vectors from every tie, and a calibration from embeddings that miss some."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bayesnet.crew import Crew
from bayesnet.data import Network
from bayesnet.data.splits import count_non_ties, hold_out_ties, sample_non_ties
from bayesnet.embeddings.calibration import Calibration, balancing_weights
from bayesnet.embeddings.walk.features import PairFeatures
from bayesnet.embeddings.walk.folds import ENOUGH_TIES, MOST_TIES, Examples, Folds
from bayesnet.embeddings.walk.methods import Embedded, WalkMethod
from bayesnet.embeddings.walk.result import WalkResult
from bayesnet.errors import InputError
from bayesnet.memory import check_memory

PRIOR_SCALE = 0.5
PRIOR_SCALES = (0.02, 0.08, 0.2, PRIOR_SCALE)  # where ties are few, weak features must not be believed
VALIDATION_SHARE = 0.2
BYTES_A_NUMBER = 40  # two tables, their copies in and out of compiled code, and a pull
MOST_SHARED_BYTES = 2**29  # larger embeddings are trained one at a time


def fit_walk_method(model: WalkMethod, net: Network, seed: int, progress: bool) -> WalkResult:
    if not net.n_edges:
        raise InputError("The network has no ties to walk along. Check that these are the right data.")
    model = model.for_density(net)
    width = model.dimensions + getattr(model, "communities", 0)
    needed = net.n_nodes * (BYTES_A_NUMBER * width + 8 * model.walks_each(net.n_nodes))
    check_memory(needed, f"{model!r} on {net.n_nodes:,} nodes", "Use fewer dimensions or walks.")
    of_folds, of_validation = np.random.default_rng([seed, 1]), np.random.SeedSequence([seed, 2])

    with Crew(progress, unit=" walks") as crew:
        trainer = Trainer(crew, model.walks_each(net.n_nodes) * net.n_nodes, needed <= MOST_SHARED_BYTES)
        model = model.settled(net, partial(_merits, trainer, net, of_validation))
        folds = Folds(net, of_folds)

        def held_out(fold: int) -> Examples:
            rest, random = folds.without(fold), np.random.default_rng([seed, 3, fold])
            return folds.examples(
                fold, PairFeatures(rest, trainer.embed(model, rest, random).vectors), random
            )

        jobs = [partial(held_out, fold) for fold in range(folds.needed)]
        *examples, embedded = trainer.run("Embedding", [*jobs, partial(trainer.embed, model, net, seed)])
        features, tied, weights = map(np.concatenate, zip(*examples, strict=True))
        # Folds hold more or fewer than their share of the ties by chance, and the true density is known.
        if not tied.all():
            odds = count_non_ties(net) / net.n_edges
            weights[~tied] *= odds * weights[tied].sum() / weights[~tied].sum()
        scales = PRIOR_SCALES if tied.sum() < ENOUGH_TIES else PRIOR_SCALE
        calibration = Calibration.fit(features, tied, weights, scales)
    return WalkResult(net, model, seed, embedded.vectors, embedded.levels, calibration, int(tied.sum()))


class Trainer:
    """Runs embeddings, side by side if there is room, and shows their progress."""

    def __init__(self, crew: Crew, walks: int, together: bool) -> None:
        self._crew, self._walks, self._together = crew, walks, together

    def embed(self, model: WalkMethod, net: Network, random: Any) -> Embedded:
        return model.embed(
            net, np.random.default_rng(random), lambda share: self._crew.report(int(share * self._walks))
        )

    def run(self, stage: str, jobs: list[Callable[[], Any]]) -> list[Any]:
        self._crew.announce(stage, self._walks * len(jobs))
        groups = [jobs] if self._together else [[job] for job in jobs]
        return [result for group in groups for result in self._crew.map(lambda job: job(), group)]


def _merits(
    trainer: Trainer, net: Network, seed: np.random.SeedSequence, models: list[WalkMethod]
) -> list[float]:
    """Each model's log score on the same validation pairs, which come from the training network."""
    random = np.random.default_rng(seed)
    rest, held = hold_out_ties(net, VALIDATION_SHARE, random)[:2]
    ties = np.stack([held.sources, held.targets])[:, :MOST_TIES]
    pairs = np.hstack([ties, sample_non_ties(net, 4 * MOST_TIES, random)])
    tied = np.arange(pairs.shape[1]) < ties.shape[1]
    weights = balancing_weights(tied, net.n_edges, count_non_ties(net))

    def merit(model: WalkMethod) -> float:
        features = PairFeatures(rest, trainer.embed(model, rest, seed).vectors).of_pairs(*pairs)
        chance = Calibration.fit(features, tied, weights, PRIOR_SCALE).probability(features)
        return float(weights @ np.log(np.where(tied, chance, 1 - chance)))

    return trainer.run("Choosing", [partial(merit, model) for model in models])
