"""Values that JSON lacks and that text holds exactly: what ids and node attributes are sometimes made of."""

import datetime
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from uuid import UUID

import pandas as pd


class Spelling(NamedTuple):
    kind: type
    write: Callable[[Any], str]
    read: Callable[[str], Any]


# A subclass comes before its base.
SPELLINGS = {
    "missing": Spelling(type(pd.NA), str, lambda _: pd.NA),
    "missing time": Spelling(type(pd.NaT), str, lambda _: pd.NaT),
    "timestamp": Spelling(pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": Spelling(datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": Spelling(datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": Spelling(datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "duration": Spelling(datetime.timedelta, lambda value: str(pd.Timedelta(value)), pd.Timedelta),
    "bytes": Spelling(bytes, bytes.hex, bytes.fromhex),
    "complex": Spelling(complex, str, complex),
    "decimal": Spelling(Decimal, str, Decimal),
    "fraction": Spelling(Fraction, str, Fraction),
    "uuid": Spelling(UUID, str, UUID),
    "path": Spelling(PurePath, str, Path),
}
COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
