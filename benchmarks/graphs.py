"""The graphs of the walk benchmarks, undirected and without weights, and gensim's DeepWalk on them."""

import gzip
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import loadmat

import bayesnet as bn
from bayesnet.data.walks import END, Corpus, Walker
from bayesnet.embeddings.skipgram import centred
from bayesnet.evaluation.classification import node_classification
from bayesnet.evaluation.link_prediction import LinkTask
from benchmarks.isolation import NotInstalled, Record

TITLES = {
    "facebook": "Facebook",
    "cora": "Cora",
    "wiki": "Wiki",
    "dblp": "DBLP",
    "blogcatalog": "BlogCatalog",
}
WALKS, LENGTH = 5, 80


class Graph(NamedTuple):
    net: bn.Network
    labels: Any = None


def graph(name: str, folder: str | Path) -> Graph:
    data = Path(folder)

    def column(path: str, first: int = 0) -> pd.Series:
        nodes, labels = np.loadtxt(data / path, int).T
        return pd.Series(labels, nodes - first)

    def matrices(path: str) -> Any:
        with gzip.open(data / path) as file:
            return loadmat(file)

    def plain(adjacency: Any) -> bn.Network:
        return bn.Network.from_adjacency((adjacency != 0).astype(int), directed=False)

    if name == "dblp":
        return Graph(plain(matrices("dblp_come/Dblp.mat.gz")["network"]), column("dblp_come/Dblp.labels", 1))
    if name == "blogcatalog":
        found = matrices("blogcatalog/blogcatalog.mat.gz")
        return Graph(plain(found["network"]), pd.DataFrame(found["group"].toarray()))
    if name == "facebook":
        return Graph(bn.read(data / "facebook/facebook_combined.txt.gz", directed=False))
    edges = {"cora": "cora/cora_edgelist.txt", "wiki": "wiki/Wiki_edgelist.txt"}[name]
    return Graph(bn.read(data / edges, directed=False), column(f"{name}/{name}_labels.txt"))


def corpus(net: bn.Network, seed: int = 0) -> Corpus:
    """The paper's walks, held in memory so that training is timed without them."""
    walks = Walker([net.adjacency()]).corpus(WALKS, LENGTH, np.random.default_rng(seed))
    return walks._replace(parts=list(walks.parts))


def gensim_vectors(walks: Corpus, dimensions: int, workers: int = 1) -> tuple[np.ndarray, Record]:
    """Centred vectors, and the time of `train` alone: walks and vocabulary are not counted."""
    try:
        from gensim.models import Word2Vec
    except ImportError as error:
        raise NotInstalled("gensim") from error
    sentences = [walk[walk != END].tolist() for part in walks.parts for walk in part]
    model = Word2Vec(
        vector_size=dimensions, window=10, negative=10, sg=1, sample=0, min_count=0, workers=workers
    )
    model.build_vocab(sentences)
    _, seconds = timed(lambda: model.train(sentences, total_examples=len(sentences), epochs=1))
    vectors = np.zeros((walks.n_nodes, dimensions), np.float32)
    vectors[model.wv.index_to_key] = model.wv.vectors
    return centred(vectors, vectors.any(axis=1)), seconds


def timed(work: Any) -> tuple[Any, Record]:
    cpu, wall = time.process_time(), time.perf_counter()
    return work(), {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}


def quality(vectors: np.ndarray, task: LinkTask, labels: Any) -> Record:
    """Link AUC and, with half of the labels, Micro-F1, both from the one embedding of the reduced graph."""
    table = pd.DataFrame(vectors, task.train.nodes)
    f1 = {} if labels is None else {"micro_f1": node_classification(table, labels).micro_f1.mean()}
    return {"auc": task.auc(table), **f1}
