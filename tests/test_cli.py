import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from bayesnet.cli import main
from tests.fits import NAMES, TRUTH, planted

SHORT = ["--communities", "3", "--warmup", "100", "--draws", "40", "--chains", "2"]


@pytest.fixture
def edges(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted().edges.to_csv("edges.csv", index=False)
    return "edges.csv"


def test_info_counts_without_importing_jax(edges):
    script = (
        "import sys; from bayesnet.cli import main\n"
        f"main(['info', '{edges}']); main(['fit', '--help']); assert 'jax' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert f"60 nodes, {planted().n_edges} ties, directed" in output
    assert "--communities" in output


def test_fit_writes_communities_and_links_and_keeps_earlier_ones(edges, tmp_path, capsys):
    (tmp_path / "edges-fit").mkdir()
    assert main(["fit", edges, *SHORT, "--links", "25"]) == 0
    assert capsys.readouterr().out.startswith("NOT CONVERGED")
    communities = pd.read_csv("edges-fit-2/communities.csv", index_col="node")
    assert adjusted_rand_score(TRUTH, communities.loc[NAMES, "community"]) == 1
    links = pd.read_csv("edges-fit-2/links.csv")
    assert len(links) == 25
    assert links["probability"].is_monotonic_decreasing
    assert links.merge(planted().edges).empty


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "absent.csv"], "absent.csv"),
        (["info", "empty.csv"], "empty"),
        (["fit", "edges.csv", "--model", "sbm"], "--communities 3"),
        (["fit", "edges.csv", "--communities", "61"], "at most 60"),
        (["fit", "edges.csv", "--communities", "three"], "three"),
        (["fit", "edges.csv", "--model", "lsm", "--communities", "2"], "no --communities"),
        (["fit", "edges.csv", "--communities", "2", "--out", "edges.csv"], "not a folder"),
    ],
)
def test_a_mistake_prints_one_message_and_exits_2(edges, tmp_path, capsys, arguments, message):
    (tmp_path / "empty.csv").touch()
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "empty.csv"]
