"""Link prediction as embedding papers measure it: removed ties against as many non-ties, by Hadamard products.

It judges the vectors. `bn.compare` judges the probabilities, over all pairs.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data import Network, as_network, ids
from bayesnet.data.notices import notify
from bayesnet.data.splits import hide_at, hold_out_ties, sample_non_ties
from bayesnet.errors import InputError, check_count
from bayesnet.evaluation.candidates import named
from bayesnet.evaluation.classification import checked_shares, embedding_of, linear_scores
from bayesnet.evaluation.metrics import auc
from bayesnet.fitting import fit_model
from bayesnet.method import Method
from bayesnet.process import one_thread

MOST_TRAINING_TIES = 20_000  # for the classifier, which has one weight a dimension


class Sample(NamedTuple):
    pairs: np.ndarray  # (2, pairs), by position
    tied: np.ndarray

    @classmethod
    def of(cls, ties: Any, non_ties: Any) -> Sample:
        pairs = np.hstack([ties, non_ties])
        return cls(pairs, np.arange(pairs.shape[1]) < len(ties[0]))


class LinkTask(NamedTuple):
    """Embed `train`, in which the test pairs are unobserved, and give the result to `auc`."""

    train: Network
    known: Sample
    test: Sample

    def auc(self, fit: Any) -> float:
        """Of a logistic regression on the elementwise products of the two ends' vectors."""
        embedding = embedding_of(fit)
        vectors = embedding.to_numpy(float)[ids.positions(embedding.index, self.train.nodes.to_numpy())]
        known, test = (vectors[part.pairs[0]] * vectors[part.pairs[1]] for part in (self.known, self.test))
        with one_thread():
            return auc(self.test.tied, linear_scores(known, self.known.tied[:, None], test)[:, 0])


def link_task(net: Network, share: float = 0.3, seed: int | Sequence[int] = 0) -> LinkTask:
    """Remove a share of the ties, but none of a random spanning forest, so that no component breaks up.

    With one seed, the ties removed at a smaller share are among those removed at a larger.
    """
    checked_shares(share)
    random = np.random.default_rng(seed)
    held = hold_out_ties(net, share, random, keep_forest=True).test
    test = Sample.of(held[:2], sample_non_ties(net, held.sources.size, random))
    if test.tied.all() or not test.tied.any():
        raise InputError(
            "Link prediction needs non-ties, and ties that can go without breaking the network up. "
            "For a network this small, sparse or dense, use bn.compare."
        )
    if held.sources.size < round(share * net.n_edges):
        notify(
            f"Only {held.sources.size / net.n_edges:.0%} of the ties can go without breaking the network up."
        )
    train = hide_at(net, *test.pairs)
    ties = np.divmod(random.permutation(train._ties.keys)[:MOST_TRAINING_TIES], net.n_nodes)
    return LinkTask(train, Sample.of(ties, sample_non_ties(train, ties[0].size, random)), test)


def link_prediction(
    data: Any,
    models: Any,
    removed: float | Iterable[float] = 0.3,
    *,
    repeats: int = 1,
    seed: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """The AUC of each embedding model with each share of the ties `removed`, all on the same splits."""
    check_count("repeats", repeats)
    check_count("seed", seed, least=0)
    models = named(models)
    if not all(isinstance(model, Method) for model in models.values()):
        raise InputError(
            "Give embedding models, such as [bn.DeepWalk(), bn.EMGC()]. bn.compare takes any model."
        )
    net, rows = as_network(data), []
    for share in checked_shares(removed):
        for repeat in range(repeats):
            task = link_task(net, share, [seed, repeat])
            for name, model in models.items():
                fit = fit_model(task.train, model, seed=seed + repeat, progress=progress)
                rows.append({"model": name, "share": share, "repeat": repeat, "auc": task.auc(fit)})
    return pd.DataFrame(rows)
