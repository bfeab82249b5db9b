"""One training step of AFP and R-GCN on Globo, against the same models in torch_geometric.

    python -m benchmarks.graph_layers DATA

Both sides pass messages over 80% of the ties through two layers, score 3,000 ties and 3,000 corrupted ones
by DistMult, and take a step of Adam, on one core. Our step includes drawing its batch and its node features.
AFP's attention also sees each tie's weight, which `GATConv` is spared.
"""

import pickle
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import bayesnet as bn
from bayesnet.data.splits import hold_out_ties
from benchmarks.click_logs import globo
from benchmarks.isolation import NotInstalled, Record
from benchmarks.journal import Journal, common_flags, full_path, shortfall

BATCH = 3000
PEERS = {"AFP": "GATConv", "RGCN": "RGCNConv"}


def _network(data: str, cache: str) -> bn.Network:
    """Read by the first run, and handed on to the others."""
    if not Path(cache).exists():
        Path(cache).write_bytes(pickle.dumps(hold_out_ties(globo(Path(data)), 0.2).train))
    return pickle.loads(Path(cache).read_bytes())


def ours(job: Record, data: str, cache: str) -> Record:
    from bayesnet.compiling import call
    from bayesnet.embeddings.neural.examples import STEPS_A_ROUND, Examples
    from bayesnet.embeddings.neural.graph import Graph
    from bayesnet.embeddings.neural.learning import initial_parameters
    from bayesnet.embeddings.neural.scoring import Head, loss
    from bayesnet.embeddings.training import initial_moments, run_round

    graph, random = Graph(_network(data, cache)), np.random.default_rng(0)
    model = bn.AFP(job["width"], published=True) if job["model"] == "AFP" else bn.RGCN(job["width"])
    recipe = model.recipe()
    relations = graph.relations(by_direction=True, loops=False)
    parameters = initial_parameters(recipe, graph.size, len(relations), random)
    moments, seconds = initial_moments(parameters), []
    rounds = Examples(graph, random).rounds(BATCH, negatives=1, informed=False)
    objective = loss, (recipe.encoder, Head("distmult", directed=True))
    for _ in range(3):
        start = time.process_time()
        parameters, moments, _ = call(
            run_round, objective, parameters, moments, (1e-3, 0.0), next(rounds), relations
        )
        seconds.append(time.process_time() - start)
    return {"step": median(seconds[1:]) / STEPS_A_ROUND, "compile": seconds[0] - median(seconds[1:])}


def peer(job: Record, data: str, cache: str) -> Record:
    try:
        import torch
        from torch_geometric.nn import GATConv, RGCNConv
    except ImportError:
        raise NotInstalled("torch_geometric") from None

    torch.set_num_threads(1)
    torch.manual_seed(0)
    net, width = _network(data, cache), job["width"]
    incoming = torch.tensor(np.stack(net.adjacency().nonzero()), dtype=torch.long)
    outgoing = incoming.flip(0)
    both, kinds = torch.cat([incoming, outgoing], dim=1), torch.arange(2).repeat_interleave(net.n_edges)

    class Layer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            if job["model"] == "RGCNConv":
                self.relational = RGCNConv(width, width, num_relations=2)
            else:
                self.own = torch.nn.Linear(width, width)
                self.each = torch.nn.ModuleList(GATConv(width, width, add_self_loops=False) for _ in range(2))

        def forward(self, states: torch.Tensor) -> torch.Tensor:
            if job["model"] == "RGCNConv":
                return self.relational(states, both, kinds)
            return self.own(states) + self.each[0](states, incoming) + self.each[1](states, outgoing)

    activation = torch.nn.ReLU() if job["model"] == "RGCNConv" else torch.nn.Sigmoid()
    encoder = torch.nn.Sequential(Layer(), activation, Layer())
    nodes, relation = (
        torch.nn.Parameter(x) for x in (torch.randn(net.n_nodes, width) / 10, torch.ones(width))
    )
    optimiser = torch.optim.Adam([nodes, relation, *encoder.parameters()], lr=1e-3)
    tied, seconds = (torch.arange(2 * BATCH) < BATCH).float(), []
    for _ in range(7):
        start = time.process_time()
        sources, targets = incoming[:, torch.randint(net.n_edges, (BATCH,))].repeat(1, 2)
        targets[BATCH:] = torch.randint(net.n_nodes, (BATCH,))
        optimiser.zero_grad()
        states = encoder(nodes)
        scores = (states[sources] * relation * states[targets]).sum(dim=1)
        torch.nn.functional.binary_cross_entropy_with_logits(scores, tied).backward()
        optimiser.step()
        seconds.append(time.process_time() - start)
    return {"step": median(seconds[2:])}


def _rows(entries: list[tuple[Record, Record]]) -> list[Record]:
    steps = {(job["model"], job["width"]): result.get("step") for job, result in entries}
    rows = []
    for job, result in entries:
        row = {
            "Model": job["model"],
            "Width": job["width"],
            "CPU s a step": shortfall(result) or result["step"],
        }
        theirs = steps.get((PEERS.get(job["model"]), job["width"]))
        row["Times faster"] = theirs / result["step"] if theirs and "step" in result else None
        rows.append(row | {"Compile s": result.get("compile"), "Peak MB": result.get("peak_mb")})
    return rows


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    parser.add_argument("data", type=full_path, help="the folder of data sets")
    parser.add_argument("--width", type=int, nargs="+", default=[200])
    parser.add_argument("--model", nargs="+", default=[name for pair in PEERS.items() for name in pair])
    parser.set_defaults(cold=True)
    flags = parser.parse_args()
    journal = Journal("graph_layers", flags)
    with TemporaryDirectory() as folder:
        for width in flags.width:
            for model in flags.model:
                job, cache = {"model": model, "width": width}, Path(folder, "network")
                journal.run("ours" if model in PEERS else "peer", job, data=flags.data, cache=cache)
    journal.finish(_rows(journal.entries()))


if __name__ == "__main__":
    main()
