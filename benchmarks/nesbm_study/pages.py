"""The study's figures, and its tables, which replace what lies between their marks in docs/study.md."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from bayesnet.plot.style import axes, colour, figure, marker, off_screen
from benchmarks.journal import markdown
from benchmarks.nesbm_study.networks import SOURCES

TITLES = {"clustering_error": "Clustering error", "nmi": "NMI"}
PAPER_NMI = {"NE-SBM": "0.522", "SBM": "0.379", "LPCM": "0.100"}


def write(
    docs: Path, simulated: pd.DataFrame, comparison: Any, continents: pd.DataFrame, selection: Any
) -> None:
    tables = {metric: simulation_table(simulated, metric) for metric in (*TITLES, "auc")}
    tables["world_trade"] = trade_table(comparison, continents)
    tables["communities"] = "Network cross-validation chose {communities} communities".format(
        **selection.best
    ) + (
        ", with degree correction." if selection.best["degree_corrected"] else ", without degree correction."
    )
    scores = pd.concat([simulated, comparison.scores])
    tables["fits"] = (
        f"Of {len(scores):,} fits, {scores['error'].count()} failed and {scores['converged'].sum()} passed the "
        f"convergence verdict. Each signal strength has {simulated['repeat'].nunique()} networks."
    )
    page = docs / "study.md"
    text = page.read_text("utf-8")
    for name, table in tables.items():
        before, _, after = re.split(rf"(?s)(<!-- {name} -->.*?<!-- end -->)", text)
        text = f"{before}<!-- {name} -->\n{table}\n<!-- end -->{after}"
    page.write_text(text, "utf-8")
    (docs / "figures").mkdir(exist_ok=True)
    with off_screen():
        communities_figure(simulated).savefig(docs / "figures/study_communities.png", dpi=110)
        trade = figure((11, 4))
        left, right = trade.subplots(1, 2)
        selection.plot(left)
        comparison.plot("auc", right)
        trade.savefig(docs / "figures/study_world_trade.png", dpi=110)


def simulation_table(simulated: pd.DataFrame, metric: str) -> str:
    """Means (standard deviations), and NE-SBM's paired gap to the best other model with its standard error."""
    rows = []
    for (source, strength), scores in simulated.dropna(subset=metric).groupby(
        ["source", "strength"], sort=False
    ):
        wide = scores.pivot(index="repeat", columns="model", values=metric)[scores["model"].unique()]
        others = wide.drop(columns="NE-SBM").mean()
        gap = wide["NE-SBM"] - wide[others.idxmin() if metric == "clustering_error" else others.idxmax()]
        cells = {name: f"{column.mean():.3f} ({column.std():.3f})" for name, column in wide.items()}
        lead = {"NE-SBM minus the best other": f"{gap.mean():+.3f} ± {gap.sem():.3f}"}
        rows.append({"Data": f"{source}, {SOURCES[source].symbol} = {strength:g}"} | cells | lead)
    return markdown(rows)


def trade_table(comparison: Any, continents: pd.DataFrame) -> str:
    gaps, rows = comparison.differences("auc", against="NE-SBM"), []
    for name, (gap, error) in gaps.iterrows():
        found = continents.get(name)
        rows.append(
            {
                "Model": name,
                "AUC": f"{comparison.table.loc[name, 'auc']:.4f}",
                "Minus NE-SBM's": "" if name == "NE-SBM" else f"{gap:+.4f} ± {error:.4f}",
                "Log score": f"{comparison.table.loc[name, 'log_score']:.3f}",
                "NMI with continents, by seed": ""
                if found is None
                else ", ".join(map("{:.2f}".format, found)),
                "The paper's NMI": PAPER_NMI.get(name),
            }
        )
    return markdown(rows)


def communities_figure(simulated: pd.DataFrame) -> Any:
    panels = figure((10, 5.5))
    grid = panels.subplots(len(TITLES), len(SOURCES), sharex="col", sharey="row")
    for row, (metric, title) in zip(grid, TITLES.items(), strict=True):
        for ax, (name, source) in zip(row, SOURCES.items(), strict=True):
            scores = simulated[simulated["source"] == name].dropna(subset=metric)
            for at, (model, own) in enumerate(scores.groupby("model", sort=False)):
                means = own.groupby("strength")[metric].agg(["mean", "sem"])
                style = {"color": colour(at), "marker": marker(at), "capsize": 2, "label": model}
                axes(ax).errorbar(means.index, means["mean"], 2 * means["sem"], **style)
            ax.set(xticks=source.strengths)
        row[0].set_ylabel(title)
    for top, bottom, (name, source) in zip(*grid, SOURCES.items(), strict=True):
        top.set_title(f"Data from {name}")
        bottom.set_xlabel(source.symbol)
    grid[0, 0].legend(title="Fitted model", frameon=False)
    return panels
