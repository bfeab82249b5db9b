"""One small set of ratings and its fits, shared so that few shapes are compiled."""

from functools import cache

import numpy as np
import pandas as pd

import bayesnet as bn

USERS, ITEMS, UNRATED = 150, 90, 12  # the last users and items have attributes and no ratings
USER_IDS = np.random.default_rng(0).permutation(USERS) + 1000
ITEM_IDS = np.array([f"film {at}" for at in np.random.default_rng(1).permutation(ITEMS)], dtype=object)
AGE, GENRE = np.arange(USERS) % 2, np.arange(ITEMS) % 3


@cache
def everything():
    """Every pair's rating: an age effect, a genre effect, biases, two factors and noise."""
    random = np.random.default_rng(2)
    users, items = (
        0.8 * (AGE - 0.5) + random.normal(0, 0.2, USERS),
        0.7 * (GENRE - 1) + random.normal(0, 0.2, ITEMS),
    )
    taste = random.normal(0, 0.7, (USERS, 2)) @ random.normal(0, 0.7, (2, ITEMS))
    return np.clip(np.round(3.2 + users[:, None] + items + taste + random.normal(0, 0.4, taste.shape)), 1, 5)


def table(users, items):
    return pd.DataFrame(
        {"user": USER_IDS[users], "item": ITEM_IDS[items], "rating": everything()[users, items]}
    )


@cache
def planted():
    """5,000 ratings, of which the first 4,000 train."""
    cells = np.random.default_rng(3).choice((USERS - UNRATED) * (ITEMS - UNRATED), 5000, replace=False)
    return bn.Ratings.from_frame(
        table(*np.divmod(cells, ITEMS - UNRATED)),
        user_links={"age": pd.Series(AGE, USER_IDS)},
        item_links={"genre": pd.Series(GENRE, ITEM_IDS)},
    )


def training():
    return planted().take(slice(4000))


def held_out():
    return planted().table[4000:]


@cache
def fitted(model):
    return bn.fit(training(), model, progress=False)
