"""MovieLens 100K, Amazon and Yelp, as HERec's authors laid them out, and their random splits."""

import argparse
from pathlib import Path

import numpy as np

import bayesnet as bn
from benchmarks.journal import full_path

# The folder, the ratings, and the relations of users and of items.
FILES = {
    "MovieLens": ("hin_movielens", "user_movie", ["user_age", "user_occupation"], ["movie_genre"]),
    "Amazon": ("hin_amazon", "user_item", [], ["item_brand", "item_category", "item_view"]),
    "Yelp": (
        "hin_yelp",
        "user_business",
        ["user_compliment", "user_user"],
        ["business_category", "business_city"],
    ),
}


def add_data_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=full_path, required=True, help="holds hin_movielens, hin_amazon, hin_yelp"
    )
    parser.add_argument("--sets", nargs="+", choices=FILES, default=list(FILES))


def load(name: str, data: str | Path) -> bn.Ratings:
    folder, ratings, *sides = FILES[name]

    def path(stem: str) -> Path:
        plain = Path(data, folder, f"{stem}.dat")
        return plain if plain.exists() else plain.with_suffix(".dat.gz")

    users, items = (
        {stem.split("_")[1].replace("user", "friend"): path(stem) for stem in side} for side in sides
    )
    return bn.read_ratings(path(ratings), user_links=users, item_links=items)


def split(ratings: bn.Ratings, share: float, seed: int) -> tuple[bn.Ratings, bn.Ratings]:
    """The rows shuffled, of which the first `share` train."""
    first, rest = np.split(np.random.default_rng(seed).permutation(len(ratings)), [int(share * len(ratings))])
    return ratings.take(first), ratings.take(rest)
