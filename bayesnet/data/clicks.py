"""From a click log to a network of jumps."""

import datetime
import re
from collections.abc import Hashable
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from bayesnet.data.click_network import ClickNetwork, Log
from bayesnet.data.click_tables import click_table
from bayesnet.data.ids import as_index, point_out_slips, typed_ids
from bayesnet.data.notices import notify
from bayesnet.data.times import check_unit, in_microseconds
from bayesnet.data.values import MISSING
from bayesnet.errors import InputError

NOBODY = (*MISSING, "N/A", "n/a", "null", "NULL", "None", "\\N", "-")
FEWEST_FILLED_GAPS = 50
HAS_SLASHES = re.compile(r"(?:[A-Za-z][-+.A-Za-z0-9]*:)?//")


def read_clicks(
    paths: Any,
    *,
    user: Hashable = None,
    item: Hashable,
    time: Hashable,
    session: Hashable = None,
    idle: str | datetime.timedelta | None = "30min",
    sites: bool = False,
    unit: str | None = None,
    time_format: str | None = None,
) -> ClickNetwork:
    """A directed network whose ties count the jumps between consecutive clicks of one visit.

    Args:
        paths: A text or xlsx file, plain or compressed; a folder, a pattern or a list of them; or a DataFrame.
        user: The column of users, by name or by position from 0.
        item: The column of pages or products, which become the nodes.
        time: The column of dates, or of numbers since 1970. Rows may come in any order.
        session: The column of visits. Where it is missing, a longer pause than `idle` ends a visit.
        idle: A duration such as "30min", or None to keep each user's clicks in one visit.
        sites: Whether to reduce each item, a URL, to its host.
        unit: What numeric times count: "s", "ms", "us", "ns", "min", "h" or "d". By default their size tells.
        time_format: A `strptime` format, for dates that could be read in two ways.
    """
    if user is None and session is None:
        raise InputError(
            "Give user= (--user) or session= (--session), so that no jump joins two people's clicks."
        )
    check_unit(unit)
    longest_pause = _microseconds(idle)
    roles = {"user": user, "item": item, "time": time, "session": session}
    table = click_table(paths, {role: name for role, name in roles.items() if name is not None}, time_format)
    node, nodes = _nodes(table["item"], sites, from_text=not isinstance(paths, pd.DataFrame))
    when = in_microseconds(table["time"].to_numpy(), unit)
    person, visit = (_codes(table.get(role), len(table)) for role in ("user", "session"))
    person = _with_logins(person, visit)

    order = np.lexsort((when, visit, person))
    node, when, person, visit = node[order], when[order], person[order], visit[order]
    gap = np.diff(when, append=when[-1])
    together = np.append((np.diff(person) == 0) & (np.diff(visit) == 0), False)
    together &= (visit >= 0) | ((person >= 0) & (gap <= longest_pause))
    known = node >= 0
    jumps = together & known & np.roll(known, -1)
    _point_out(
        (
            ~known,
            f"have no {'host' if sites else 'item'}. They are left out, and no jump passes through them",
        ),
        ((person < 0) & (visit < 0), "have neither a user nor a session, so they make no jump"),
        (
            jumps & (gap == 0) & (node != np.roll(node, -1)),
            "share their time with the next. They keep their rows' order",
        ),
    )
    if not jumps.any():
        raise InputError(
            "No visit has two clicks, so there is no jump. Check user=, session=, idle= and unit=."
        )
    dwell = np.where(jumps & ~_filled_in(gap, together), gap / 1e6, np.nan)
    note = f"clicks: {known.sum():,}, in {(~together).sum():,} visits, with {jumps.sum():,} jumps"
    return ClickNetwork.from_log(Log(node, when, jumps, dwell).keep(known, jumps), nodes, (note,))


def _microseconds(idle: Any) -> float:
    if idle is None:
        return np.inf
    try:
        has_unit = isinstance(idle, datetime.timedelta | np.timedelta64) or any(map(str.isalpha, idle))
        if has_unit and (length := pd.Timedelta(idle) / pd.Timedelta(microseconds=1)) > 0:
            return length
    except TypeError, ValueError:
        pass
    raise InputError(f"idle={idle!r} is not a duration. Give one with its unit, such as '30min', or None.")


def _nodes(items: pd.Series, sites: bool, from_text: bool) -> tuple[np.ndarray, pd.Index]:
    """Each click's position among the sorted ids, or -1, so that the order of rows changes nothing."""
    codes, distinct = pd.factorize(items)
    ids = as_index(map(_host, distinct) if sites else distinct)
    if ids.dtype.kind == "f" and (ids % 1 == 0).all():  # pandas holds whole numbers with gaps as floats
        ids = ids.astype(np.int64)
    named = np.asarray(ids != "")
    kept = typed_ids(ids[named]) if from_text else ids[named]
    position = np.full(len(ids) + 1, -1)  # code -1, a missing cell, takes the last
    position[:-1][named], nodes = pd.factorize(kept, sort=True)
    if from_text:
        point_out_slips(nodes)
    return position[codes], nodes


def _host(url: Any) -> str:
    """In lower case and without a port. A local file is a site of its own; `/page` and `about:blank` have none."""
    text = str(url).strip()
    try:
        parts = urlsplit(text if HAS_SLASHES.match(text) else f"//{text}")
        parts.port  # noqa: B018  (raises where the colon ends a scheme)
    except ValueError:
        return ""
    return f"file://{parts.path}" if parts.scheme == "file" else (parts.hostname or "").rstrip(".")


def _codes(cells: pd.Series | None, count: int) -> np.ndarray:
    """A number for each user or session, and -1 where there is none."""
    if cells is None:
        return np.full(count, -1)
    return np.where(cells.isin(NOBODY), -1, pd.factorize(cells)[0])


def _with_logins(person: np.ndarray, visit: np.ndarray) -> np.ndarray:
    """A session's anonymous clicks belong to its user, if it has only one: they logged in on the way."""
    known = pd.Series(person, visit)[(person >= 0) & (visit >= 0)].groupby(level=0).agg(["min", "max"])
    owner = known["min"][known["min"] == known["max"]].reindex(visit, fill_value=-1).to_numpy()
    return np.where(person < 0, owner, person)


def _filled_in(gap: np.ndarray, together: np.ndarray) -> np.ndarray:
    """The last gap of each visit, where it is always the same though the others vary."""
    last = together & ~np.roll(together, -1)
    usual, others = gap[last.argmax()], gap[together & ~last]
    if (
        last.sum() < FEWEST_FILLED_GAPS
        or (gap[last] != usual).any()
        or 2 * (others == usual).sum() >= others.size
    ):
        return np.zeros_like(last)
    notify(
        f"Every visit's last two clicks are exactly {usual / 1e6:g} s apart, so that dwell time is left missing."
    )
    return last


def _point_out(*faults: tuple[np.ndarray, str]) -> None:
    for clicks, fault in faults:
        if clicks.any():
            notify(f"{clicks.sum():,} click(s) {fault}.")
