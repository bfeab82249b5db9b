import ast
import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

EXAMPLES = Path(__file__).parents[1] / "examples"


def run_notebook(name):
    """Run the cells in this process, so that they share its compiled code, and show each one's last value."""
    names = {"__name__": "__main__"}
    for cell in json.loads((EXAMPLES / name).read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            assert not cell["outputs"], "Clear the notebook's outputs."
            tree = ast.parse("".join(cell["source"]))
            last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, name, "exec"), names)
            if last:
                value = eval(compile(ast.Expression(last.value), name, "eval"), names)
                getattr(value, "_repr_html_", value.__repr__)()
            pyplot.close("all")
    return names


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")


def test_the_first_analysis_finds_the_two_sides_of_the_club():
    names = run_notebook("first_analysis.ipynb")
    agreement = ((names["fit"].communities == 0) == (names["net"].node_data["club"] == "Officer")).mean()
    assert max(agreement, 1 - agreement) > 0.9
    assert Path("karate.html").exists()


@pytest.mark.filterwarnings("ignore::bayesnet.ConvergenceWarning")
def test_the_diagnosis_sets_a_hasty_fit_beside_a_finished_one():
    names = run_notebook("diagnosing.ipynb")
    assert (names["hasty"].converged, names["fit"].converged) == (False, True)


def test_the_comparison_scores_every_model():
    table = run_notebook("comparing.ipynb")["study"].table
    assert len(table) == table["log_score"].count() == 3
    assert not table["failed"].any()


@pytest.mark.thorough
def test_the_world_trade_script_writes_its_results(shared_data):
    short = ["--chains", "2", "--warmup", "40", "--draws", "100", "--out", "."]
    command = [
        sys.executable,
        EXAMPLES / "world_trade.py",
        shared_data / "world_trade/world_trade.paj",
        *short,
    ]
    assert "NMI with continents" in subprocess.check_output(command, text=True)
    assert {"fit.nc", "report.html", "circle.pdf"} <= {path.name for path in Path().iterdir()}
