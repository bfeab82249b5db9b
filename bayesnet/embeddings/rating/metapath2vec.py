"""Vectors from walks along metapaths, one set for each."""

from collections.abc import Sequence

import numpy as np

from bayesnet.data.metapaths import Steps, metapath_steps
from bayesnet.data.ratings import Ratings
from bayesnet.data.walks import END, Corpus, Walker
from bayesnet.embeddings.skipgram import SkipGram

WIDTH = 16
WALKS, VISITS = 2, 10  # from each node, and visits to its kind in each walk
VISITS_A_LINK = 6  # through ratings or ties between peers, where every link says something new
LEAST_VISITS = 100_000  # a small network takes more walks, or the skip-gram would hardly start


def embed_metapaths(
    ratings: Ratings, metapaths: Sequence[str], random: np.random.Generator, mixed: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """(paths, nodes, WIDTH) for the users and for the items, from the metapaths that start at each.

    With `mixed` the skip-gram sees every kind of node (metapath2vec++), and otherwise only the first (HERec).
    """
    cycles = [metapath_steps(ratings, metapath) for metapath in metapaths]

    def side(kind: str, count: int) -> np.ndarray:
        vectors = [_embed(steps, random, mixed) for steps in cycles if steps[0][0] == kind]
        return np.array(vectors, np.float32).reshape(-1, count + 1, WIDTH)

    return side("user", len(ratings.users)), side("item", len(ratings.items))


def _embed(steps: Steps, random: np.random.Generator, mixed: bool) -> np.ndarray:
    """Vectors of the first kind of node, of mean square 1, and zero for nodes that the metapath misses."""
    sizes = {kind: links.shape[0] for kind, links in steps}
    offsets = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    walker = Walker([links for _, links in steps], [offsets[kind] for kind, _ in steps])
    size = steps[0][1].shape[0]
    by_attribute = len(steps) == 2 and steps[1][0] not in ("user", "item")
    visits = max(LEAST_VISITS, 0 if by_attribute else VISITS_A_LINK * steps[0][1].nnz)
    each = int(np.clip(visits // (VISITS * max(walker.starts.size, 1)), WALKS, 100))
    corpus = walker.corpus(each, VISITS * len(steps), random)
    if mixed:
        types = np.repeat(np.arange(len(sizes)), list(sizes.values()))
        skip_gram = SkipGram(WIDTH, window=3 * len(steps), negatives=5)
        vectors = skip_gram.train(corpus, random, types=types)[:size]
    else:
        kept = Corpus(size, corpus.n_walks, (np.where(part < size, part, END) for part in corpus.parts))
        vectors = SkipGram(WIDTH, window=3, negatives=5).train(kept, random)
    if by_attribute:
        # Nodes with the same attributes differ only by noise, from which a model would learn them by heart.
        for _, links in reversed(steps):
            vectors = links @ vectors / np.maximum(links.sum(axis=1), 1)[:, None]
    walked = vectors.any(axis=1)
    if walked.any():
        vectors[walked] -= vectors[walked].mean(axis=0)
        vectors /= vectors[walked].std() or 1
    return vectors
