import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import bayesnet as bn
from bayesnet.cli import main
from bayesnet.cli.modelling import Options, known_models, split_descriptions
from bayesnet.evaluation import choice
from bayesnet.result import Result
from tests.fits import NAMES, TRUTH, planted

SHORT = ["--warmup", "40", "--draws", "40", "--chains", "2"]
NESBM = ["--model", "nesbm", "--communities", "3", *SHORT]
CLICKS = ["a.csv", "b.csv", "--user", "who", "--item", "page", "--time", "when"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted().edges.to_csv("edges.csv", index=False)
    Path("empty.csv").touch()
    Path("a.csv").write_text("who,page,when\nann,x,1700000000\nann,y,1700000005\n")
    Path("b.csv").write_text("who,page,when\nbob,y,1700000001\nann,z,1700000009\n")
    user, item = np.divmod(np.random.default_rng(0).choice(600, 300, replace=False), 20)
    pd.DataFrame({"user": user, "item": item, "rating": 1 + item % 3 + user % 2}).to_csv(
        "stars.csv", index=False
    )


@pytest.fixture
def plain_report(monkeypatch):
    monkeypatch.setattr(Result, "report", lambda self, path: Path(path).write_text("a report"))


def run(capsys, *arguments, status=0):
    found, printed = main(arguments), capsys.readouterr()
    assert found == status, printed.err
    return printed


def test_info_and_help_import_no_jax():
    commands = [
        ["info", "edges.csv"],
        ["info", *CLICKS],
        ["info", "stars.csv", "--ratings"],
        ["fit", "--help"],
    ]
    script = (
        "import sys; from bayesnet.cli import main\n"
        f"assert not any(map(main, {commands})); assert 'jax' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    for expected in (
        f"60 nodes, {planted().n_edges} ties",
        "3 nodes, 2 ties",
        "300 ratings",
        "--communities",
    ):
        assert expected in output


def test_fit_writes_its_files_beside_earlier_ones_and_predict_reads_them(capsys):
    Path("edges-fit").mkdir()
    assert run(capsys, "fit", "edges.csv", *NESBM, "--links", "25").out.startswith("NOT CONVERGED")
    communities = pd.read_csv("edges-fit-2/communities.csv", index_col="node")
    assert adjusted_rand_score(TRUTH, communities.loc[NAMES, "community"]) == 1
    assert NAMES[0] in Path("edges-fit-2/report.html").read_text("utf-8")
    links = pd.read_csv("edges-fit-2/links.csv")
    assert len(links) == 25
    assert links.merge(planted().edges).empty

    links[["target", "source"]].to_csv("pairs.csv", index=False, sep=";")
    predicted = pd.read_csv(io.StringIO(run(capsys, "predict", "edges-fit-2/fit.nc", "pairs.csv").out))
    assert predicted[["source", "target"]].equals(links[["source", "target"]])
    np.testing.assert_allclose(predicted["prediction"], links["probability"], atol=1e-5)
    Path("pairs.csv").write_text("n01,n02\nn03,N04\n")
    assert "line 2: 'N04' is not a node" in run(capsys, "predict", "edges-fit-2", "pairs.csv", status=2).err
    assert (
        "is an input"
        in run(capsys, "predict", "edges-fit-2", "pairs.csv", "--out", "pairs.csv", status=2).err
    )


@pytest.mark.parametrize(
    ("ids", "text"),
    [
        ([7, 8, 9], "8,7\n9,8\n"),
        (["007", "7", "NA"], "who,whom\n7,007\nNA,7\n"),
        (["=1+1", "to", "é"], "to,'=1+1\né,to\n"),
    ],
)
def test_pairs_are_matched_to_ids_as_typed(ids, text):
    from bayesnet.cli.pairs import read_pairs
    from tests.evaluation.toys import Rates

    Path("pairs.csv").write_text(text, "utf-8")
    fit = bn.fit(bn.Network.from_edges([ids[:2], ids[1:]], directed=True), Rates())
    assert read_pairs(Path("pairs.csv"), fit).to_numpy().tolist() == [[ids[1], ids[0]], [ids[2], ids[1]]]


@pytest.mark.usefixtures("plain_report")
def test_ratings_go_through_the_same_commands(capsys):
    Path("out").mkdir()
    Path("out/communities.csv").write_text("from an earlier model")
    run(capsys, "fit", "stars.csv", "--model", "itemcf", "--out", "out")
    assert not Path("out/communities.csv").exists()
    Path("pairs.csv").write_text("item,user\n2,1\n0,4\n")
    predicted = pd.read_csv(io.StringIO(run(capsys, "predict", "out", "pairs.csv").out))["prediction"]
    np.testing.assert_allclose(predicted, bn.fit("stars.csv", bn.ItemCF()).predict([(1, 2), (4, 0)]))
    run(
        capsys, "compare", "stars.csv", "--models", "itemcf", "--folds", "2", "--workers", "1", "--out", "out"
    )
    expected = bn.compare("stars.csv", [bn.ItemCF()], folds=2, workers=1).table["rmse"].item()
    assert pd.read_csv("out/table.csv", index_col="model").loc["itemcf", "rmse"] == pytest.approx(expected)


def test_a_fit_survives_the_failure_of_any_file(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(Result, "report", lambda self, path: 1 / 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    Path("out/fit.nc").mkdir(parents=True)
    printed = run(capsys, "fit", "stars.csv", "--model", "itemcf", "--out", "out", status=1)
    [rescued] = tmp_path.glob("bayesnet-*/fit.nc")
    assert str(rescued) in printed.err
    assert "report.html was not written" in printed.err
    assert len(bn.load(rescued).top_links(1000)) == len(pd.read_csv("out/links.csv"))


def test_compare_chooses_communities_from_the_training_pairs_alone(capsys, monkeypatch):
    seen, validate = [], choice.validate_blocks

    def quickly(net, *_):
        seen.append(len(net.unobserved))
        return validate(net, [1, 3], 3, 1, 0)

    monkeypatch.setattr(choice, "validate_blocks", quickly)
    settings = ["--max-folds", "1", "--workers", "1", "--checkpoint", "kept.json", *SHORT]
    first, again = (run(capsys, "compare", "edges.csv", "--models", "nesbm", *settings).out for _ in range(2))
    assert seen == [60 * 59 // 10]
    assert first == again
    assert "log_score" in first


def test_flags_go_to_the_models_that_take_them():
    options = Options(communities=4, family="poisson", same=("office,rank",), sender=("age",))
    covariates = (bn.Sender("age"), bn.Same("office"), bn.Same("rank"))
    assert options.models(split_descriptions("SBM, ame+dimensions=3+learn-scales=false,deep-walk,svd++")) == [
        bn.SBM(4, family="poisson", covariates=covariates),
        bn.AME(3, learn_scales=False, family="poisson", covariates=covariates),
        bn.DeepWalk(),
        bn.SVDpp(),
    ]


def test_every_listed_model_can_be_named(capsys):
    names = [line.split(":")[0] for line in run(capsys, "models").out.splitlines()[::2]]
    assert {"auto", "nesbm", "stack", "emgc", "afp", "hnps"} <= set(names)
    assert list(map(type, Options(communities=2).models(names))) == list(known_models().values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info"], "Give the file"),
        (["info", "absent.csv"], "absent.csv"),
        (["info", "empty.csv"], "empty"),
        (["info", "a.csv", "b.csv"], "Only a click log"),
        (["info", "a.csv", "--session", "who", "--item", "page"], "needs --time"),
        (["info", *CLICKS, "--directed"], "--directed does not apply"),
        (["fit", "edges.csv", "--model", "smb"], "Choose from"),
        (["fit", "edges.csv", "--model", "sbm+colour"], "no setting 'colour'"),
        (["fit", "edges.csv", "--model", "sbm", "--communities", "61"], "at most 60"),
        (["fit", "edges.csv", "--communities", "three"], "three"),
        (["fit", "edges.csv", "--model", "lsm", "--communities", "2"], "no --communities"),
        (["fit", "edges.csv", *NESBM, "--out", "edges.csv"], "not a folder"),
        (["fit", "edges.csv", *NESBM, "--out", ".", "--checkpoint", "fit.nc"], "is an input"),
        (["predict", "edges.csv", "edges.csv"], "edges.csv"),
        (["compare", "edges.csv", "--models", "sbm,sbm"], "each model once"),
        (
            ["compare", "stars.csv", "--models", "lsm,itemcf", "--weight", "rating", "--two-mode"],
            "predict different things",
        ),
    ],
)
def test_a_mistake_prints_one_message_and_exits_2(tmp_path, capsys, arguments, message):
    before = set(tmp_path.iterdir())
    printed = run(capsys, *arguments, status=2)
    assert message in printed.err
    assert not printed.out
    assert set(tmp_path.iterdir()) == before
