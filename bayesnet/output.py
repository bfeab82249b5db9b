"""The files that the command line writes."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from bayesnet.data import write_csv
from bayesnet.data.notices import notify
from bayesnet.errors import InputError
from bayesnet.storage import atomic_write

FIT_FILES = ("fit.nc", "communities.csv", "links.csv", "embedding.csv", "effects.csv", "report.html")
COMPARISON_FILES = ("table.csv", "scores.csv")


@contextmanager
def result_folder(out: Path | None, inputs: Sequence[Path]) -> Iterator[Path]:
    """Earlier results are replaced only in `out`. Without it, the folder is named after the first input."""
    if out is None:
        stem = inputs[0].resolve().stem
        names = (f"{stem}-fit" + (f"-{number}" if number > 1 else "") for number in count(1))
        out = next(Path(name) for name in names if not Path(name).exists())
    check_not_input([out / name for name in FIT_FILES], inputs)
    with writable_folder(out):
        yield out


@contextmanager
def writable_folder(out: Path | None) -> Iterator[None]:
    """Make the folder before the long work starts, and remove it if it is left empty."""
    is_new = out is not None and not out.exists()
    if out is not None:
        if not is_new and not (out.is_dir() and os.access(out, os.W_OK)):
            raise InputError(f"{out} is not a folder that can be written to. Give --out another.")
        out.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if out is not None and is_new and out.is_dir() and not any(out.iterdir()):
            out.rmdir()


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    for path in {path.resolve() for path in outputs} & {path.resolve() for path in inputs}:
        raise InputError(f"The results would replace {path}, which is an input. Give --out another place.")


def write_results(result: Any, folder: Path, links: int) -> tuple[list[Path], list[str]]:
    """The files written, and what went wrong with any others. The fit comes first, and no failure stops the rest."""
    tables: dict[str, Callable[[], pd.DataFrame | None]] = {
        "communities.csv": lambda: _communities(result),
        "links.csv": lambda: _links(result, links),
        "embedding.csv": lambda: getattr(result, "embedding", None),
        "effects.csv": lambda: _effects(result),
    }
    written, faults = [], []
    for name in FIT_FILES:
        path = folder / name
        try:
            if name not in tables:
                result.save(path) if name == "fit.nc" else result.report(path)
            elif (table := tables[name]()) is not None:
                _write_table(table, path)
            else:
                path.unlink(missing_ok=True)  # an earlier model's, which would pass for this one's
                continue
            written.append(path)
        except Exception as error:
            faults.append(f"{path} was not written ({error}).{_rescue(result) if name == 'fit.nc' else ''}")
    return written, faults


def write_comparison(comparison: Any, folder: Path) -> None:
    for name, table in zip(COMPARISON_FILES, (comparison.table, comparison.scores), strict=True):
        _write_table(table, folder / name)


def _write_table(table: pd.DataFrame, path: Path) -> None:
    with atomic_write(path) as temporary:
        write_csv(table, temporary)


def _rescue(result: Any) -> str:
    try:
        path = Path(tempfile.mkdtemp(prefix="bayesnet-"), "fit.nc")
        result.save(path)
    except Exception:
        return ""
    return f" The fit is saved as {path} instead."


def _communities(result: Any) -> pd.DataFrame | None:
    """Each node's community and, from a posterior, the probability of it and of every other."""
    labels, membership = getattr(result, "communities", None), getattr(result, "membership", None)
    if membership is not None and not hasattr(result.model, "communities"):
        return None
    if labels is None or membership is None:
        return None if labels is None else labels.to_frame("community")
    from bayesnet.describing import own_membership

    table = labels.to_frame("community").assign(probability=own_membership(labels, membership).to_numpy())
    table[[f"in_{label}" for label in membership.columns]] = membership.to_numpy()
    return table.round(4)


def _links(result: Any, count: int) -> pd.DataFrame | None:
    if not result.ranks_all_pairs:
        notify("There are too many pairs to rank for links.csv. Use predict, or top_links(source=...).")
    return result.top_links(count) if count and result.ranks_all_pairs else None


def _effects(result: Any) -> pd.DataFrame | None:
    effects = getattr(result, "effects", None)
    return None if effects is None or effects.empty else effects
