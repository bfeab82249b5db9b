"""The HNPS paper's study on MovieLens, Amazon and Yelp: training shares, cold starts and ablations.

    python -m benchmarks.hnps_study --data FOLDER

Cells are MAE / RMSE, averaged over the repeats.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import bayesnet as bn
from bayesnet.evaluation.ratings import mae, rmse
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags
from benchmarks.rating_sets import add_data_flags, load, split

SHARES = {"MovieLens": (0.8, 0.6, 0.4, 0.2), "Amazon": (0.8, 0.6, 0.4, 0.2), "Yelp": (0.9, 0.8, 0.7, 0.6)}
PUBLISHED_WIDTHS = {"MovieLens": 50, "Amazon": 25, "Yelp": 5}
COLD_STARTS = ("new user", "new item", "both new")
BASE = bn.HNPS(explicit=False, implicit=False)


def models(part: str, name: str) -> dict[str, object]:
    published = bn.HNPS(PUBLISHED_WIDTHS[name], published=True)
    return {
        "shares": {
            "ItemCF": bn.ItemCF(),
            "PMF": bn.PMF(),
            "SVD++": bn.SVDpp(),
            "HERec": bn.HERec(),
            "HNPS, published": published,
            "HNPS": bn.HNPS(),
        },
        "ablation": {
            "Avg": replace(BASE, base=False),
            "Base, published": replace(BASE, published=True),
            "BE, published": replace(published, implicit=False),
            "BI, published": replace(published, explicit=False),
            "Base": BASE,
            "BE": bn.HNPS(implicit=False),
            "BI": bn.HNPS(explicit=False, factors=0),
            "BEI": bn.HNPS(factors=0),
        },
        "newcomers": {"Base": BASE, "HNPS": bn.HNPS()},
    }[part]


def withhold_nodes(ratings: bn.Ratings, share: float, seed: int) -> tuple[bn.Ratings, bn.Ratings]:
    """All the ratings of some users and some items, whose attributes stay known."""
    random = np.random.default_rng(seed)
    users, items = (random.random(len(ids)) < share for ids in (ratings.users, ratings.items))
    kept = users[ratings.user_positions] & items[ratings.item_positions]
    return ratings.take(kept), ratings.take(~kept)


def measure(ratings: bn.Ratings, name: str, part: str, share: float, repeat: int) -> Iterator[Record]:
    # Seed 0 is left to the comparison with Surprise, inside whose training rows the defaults were chosen.
    train, test = (withhold_nodes if part == "newcomers" else split)(ratings, share, 1 + repeat)
    user = ~np.isin(test.user_positions, train.user_positions)
    item = ~np.isin(test.item_positions, train.item_positions)
    kinds = dict(zip(COLD_STARTS, (user & ~item, item & ~user, user & item), strict=True))
    for label, model in models(part, name).items():
        fit = bn.fit(train, model, seed=repeat, progress=False)
        predicted = fit.forecast(test.user_positions, test.item_positions).expected
        for kind, chosen in {"all": np.ones(len(test), bool), **kinds}.items():
            if chosen.any():
                pair = test.values[chosen], predicted[chosen]
                scores = {"count": int(chosen.sum()), "mae": mae(*pair), "rmse": rmse(*pair)}
                yield {"part": part, "share": share, "model": label, "kind": kind} | scores


def run(job: Record, data: str) -> Record:
    name, ratings = job["set"], load(job["set"], data)
    parts = [
        *(("shares", share) for share in SHARES[name]),
        ("ablation", SHARES[name][0]),
        ("newcomers", 0.9),
    ]
    return {"rows": [row for part in parts for row in measure(ratings, name, *part, job["repeat"])]}


def cells(runs: pd.DataFrame, by: str, title: str) -> Iterator[Record]:
    """One row for each data set and value of `by`, one column a model."""
    for (name, value), group in runs.groupby(["set", by], sort=False):
        means = group.groupby("model", sort=False)[["mae", "rmse", "count"]].mean()
        counts = {"Ratings": f"{means['count'].mean():,.0f}"} if by == "kind" else {}
        figures = {model: f"{row.mae:.3f} / {row.rmse:.3f}" for model, row in means.iterrows()}
        yield {"Data": name, title: f"{value:.0%}" if by == "share" else value} | counts | figures


def tables(runs: pd.DataFrame) -> list[list[Record]]:
    shares, overall = runs[runs["part"] == "shares"], runs["kind"] == "all"
    lowest, highest = (
        runs["share"] == runs["set"].map(lambda name, at=at: SHARES[name][at]) for at in (-1, 0)
    )
    whole = (runs["part"] == "shares") & highest & runs["model"].str.startswith("HNPS")
    ablation = list(cells(runs[overall & ((runs["part"] == "ablation") | whole)], "share", "Training"))
    names = [
        name
        for name in dict.fromkeys(name for row in ablation for name in row)
        if name not in ("Data", "Training")
    ]
    return [
        list(cells(shares[shares["kind"] == "all"], "share", "Training")),
        list(cells(runs[(runs["part"] == "shares") & lowest & ~overall], "kind", "Cold start")),
        [{"Form": name} | {row["Data"]: row.get(name) for row in ablation} for name in names],
        list(cells(runs[(runs["part"] == "newcomers") & ~overall], "kind", "Withheld")),
    ]


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    add_data_flags(parser)
    parser.add_argument("--repeats", type=int, default=5)
    flags = parser.parse_args()
    journal = Journal("hnps_study", flags)
    for repeat in range(flags.repeats):
        for name in flags.sets:
            journal.run("run", {"set": name, "repeat": repeat}, data=flags.data)
    done = [(job, result) for job, result in journal.entries() if job["repeat"] < flags.repeats]
    rows = [job | row for job, result in done for row in result.get("rows", [])]
    journal.finish(*(tables(pd.DataFrame(rows)) if rows else []))


if __name__ == "__main__":
    main()
