"""The benchmarks' click logs, from the folder of data sets."""

import warnings
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

import bayesnet as bn


def globo(folder: Path, hours: int = 96) -> bn.Network:
    files = sorted((folder / "globo_clicks").glob("clicks_hour_*"))[:hours]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.DataNotice)
        return bn.read_clicks(
            files, user="user_id", session="session_id", item="click_article_id", time="click_timestamp"
        )


def diginetica(folder: Path) -> bn.Network:
    path = folder / "diginetica_sample/sample_train-item-views.csv"
    return bn.read_clicks(path, session="session_id", item="item_id", time="timeframe", unit="ms")


def wikispeedia(folder: Path) -> bn.Network:
    """Forward clicks only: `<` returns to the page before. The paths have no times, so there is no dwell."""
    games = pd.read_csv(folder / "wikispeedia/paths_unfinished.tsv.gz", sep="\t", comment="#", header=None)
    jumps, pages = [], set()
    for path in games[3]:
        trail: list[str] = []
        for page in map(unquote, path.split(";")):
            if page == "<":
                trail.pop()
                continue
            jumps += [(trail[-1], page, 1)] if trail else []
            trail.append(page)
            pages.add(page)
    return bn.Network.from_edges(jumps, directed=True, nodes=sorted(pages))


LOGS: dict[str, Callable[[Path], bn.Network]] = {
    "globo": globo,
    "globo_day": lambda folder: globo(folder, hours=24),
    "wikispeedia": wikispeedia,
    "diginetica": diginetica,
}
