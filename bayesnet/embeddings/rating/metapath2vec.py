"""Vectors from walks along metapaths, one set for each."""

from collections.abc import Sequence

import numpy as np

from bayesnet.data.metapaths import Steps, metapath_steps
from bayesnet.data.ratings import Ratings
from bayesnet.data.walks import END, Corpus, Walker
from bayesnet.embeddings.skipgram import SkipGram

WIDTH = 16
WALKS, VISITS = 2, 10  # from each node, and visits to its kind in each walk
LEAST_VISITS = 100_000  # a small network takes more walks, or the skip-gram would hardly start


def embed_metapaths(
    ratings: Ratings, metapaths: Sequence[str], random: np.random.Generator, mixed: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """(paths, nodes, WIDTH) for the users and for the items, from the metapaths that start at each.

    With `mixed` the skip-gram sees every kind of node (metapath2vec++), and otherwise only the first (HERec).
    """
    cycles = [metapath_steps(ratings, metapath) for metapath in metapaths]
    users, items = (
        np.array(
            [_embed(steps, random, mixed) for steps in cycles if steps[0][0] == side], np.float32
        ).reshape(-1, len(ids) + 1, WIDTH)
        for side, ids in (("user", ratings.users), ("item", ratings.items))
    )
    return users, items


def _embed(steps: Steps, random: np.random.Generator, mixed: bool) -> np.ndarray:
    """Vectors of the first kind of node, of mean square 1, and zero for nodes that the metapath misses."""
    sizes = {kind: links.shape[0] for kind, links in steps}
    offsets = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    walker = Walker([links for _, links in steps], [offsets[kind] for kind, _ in steps])
    size = steps[0][1].shape[0]
    each = int(np.clip(LEAST_VISITS // (VISITS * max(walker.starts.size, 1)), WALKS, 50))
    corpus = walker.corpus(each, VISITS * len(steps), random)
    if mixed:
        types = np.repeat(np.arange(len(sizes)), list(sizes.values()))
        vectors = SkipGram(WIDTH, window=3 * len(steps), negatives=5).train(corpus, random, types=types)[
            :size
        ]
    else:
        kept = Corpus(size, corpus.n_walks, (np.where(part < size, part, END) for part in corpus.parts))
        vectors = SkipGram(WIDTH, window=3, negatives=5).train(kept, random)
    walked = vectors.any(axis=1)
    if walked.any():
        vectors[walked] -= vectors[walked].mean(axis=0)
        vectors /= vectors[walked].std() or 1
    return vectors
