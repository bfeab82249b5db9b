"""One small click log and its fit, shared so that little is compiled."""

from functools import cache

import numpy as np
import pandas as pd

import bayesnet as bn

PAGES = [f"page {at:02}" for at in np.random.default_rng(0).permutation(60)]
COLUMNS = {"session": "visit", "item": "page", "time": "time"}


@cache
def log():
    """Three topics of 20 pages. Visitors stay in a topic, and move from its articles to its five hubs."""
    random, rows = np.random.default_rng(0), []
    for visit in range(260):
        topic, time = random.integers(3), 1_700_000_000 + 1000 * visit
        for page in (random.integers(5, 20), *random.choice(5, 2, replace=False)):
            rows.append((visit, PAGES[3 * page + topic], time))
            time += random.integers(5, 300)
    return pd.DataFrame(rows, columns=["visit", "page", "time"])


@cache
def network():
    return bn.read_clicks(log(), **COLUMNS)


@cache
def task():
    from bayesnet.evaluation.ranking import ranking_task

    return ranking_task(network())


@cache
def afp_fit():
    return bn.fit(task().train, bn.AFP(steps=160), progress=False)
