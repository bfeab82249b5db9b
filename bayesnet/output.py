"""The files that the command line writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from bayesnet.data import write_csv
from bayesnet.describing import own_membership
from bayesnet.errors import InputError
from bayesnet.posterior import Posterior


@contextmanager
def result_folder(out: Path | None, source: Path) -> Iterator[Path]:
    """A folder known to be writable before sampling starts. Earlier results are replaced only in `out`."""
    if out is None:
        names = (f"{source.stem}-fit" + (f"-{number}" if number > 1 else "") for number in count(1))
        out = next(Path(name) for name in names if not Path(name).exists())
    is_new = not out.exists()
    if not is_new and not (out.is_dir() and os.access(out, os.W_OK)):
        raise InputError(f"{out} is not a folder that can be written to. Give --out another.")
    out.mkdir(parents=True, exist_ok=True)
    try:
        yield out
    finally:
        if is_new and not any(out.iterdir()):
            out.rmdir()


def write_results(posterior: Posterior, folder: Path, links: int) -> list[Path]:
    """Each node's community with its probabilities, and the likeliest missing links."""
    labels, membership = posterior.communities, posterior.membership
    communities = labels.to_frame().assign(probability=own_membership(labels, membership).to_numpy())
    communities[[f"in_{label}" for label in membership.columns]] = membership.to_numpy()
    paths = [folder / "communities.csv", folder / "links.csv"]
    write_csv(communities.round(4), paths[0])
    write_csv(posterior.top_links(links).round(dict.fromkeys(("probability", "lower", "upper"), 6)), paths[1])
    return paths
