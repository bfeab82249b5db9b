"""Save one small fit of each kind in the current format, with its answers: `python -m tests.saved.make`.

Run it once, when the format's version is raised. The files of earlier formats must never be made again.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import bayesnet as bn
from bayesnet.storage.netcdf import FORMAT_VERSION
from tests.posteriors import AWKWARD, network

warnings.simplefilter("ignore", bn.ConvergenceWarning)
folder = Path(__file__).with_name(f"format-{FORMAT_VERSION}")
folder.mkdir()

net = network([*AWKWARD, "007", 7, *"rstu"]).hide([("007", 7)]).with_node_data(age=np.arange(12.0))
pairs = [("北京", "=1+1"), ("007", 7), (7, "007")]
random = np.random.default_rng(0)
rows = [
    (user, item, random.integers(1, 6)) for user in range(12) for item in AWKWARD if random.random() < 0.7
]
ratings = bn.Ratings.from_frame(pd.DataFrame(rows, columns=["user", "item", "rating"]))
sampled, short = bn.NESBM(2, covariates=[bn.Sender("age")]), {"chains": 2, "warmup": 20, "draws": 50}
stack = bn.fit(net, bn.Stack([sampled, bn.DeepWalk(4)], **short), progress=False)
fits = {
    "posterior.nc": (next(iter(stack.members.values())), pairs),
    "stack.nc": (stack, pairs),
    "neural.nc": (bn.fit(net, bn.DistMult(4), progress=False), pairs),
    "ratings.nc": (bn.fit(ratings, bn.ItemCF(), progress=False), [(0, "北京"), (5, "=1+1")]),
}
answers = {}
for name, (fit, asked) in fits.items():
    fit.save(folder / name)
    answers[name] = {
        "model": type(fit.model).__name__,
        "software": fit.software,
        "pairs": asked,
        "predictions": fit.predict(asked).tolist(),
    }
(folder / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n", "utf-8")
