"""Times as logs write them: dates in text, or numbers since 1970 in a unit that their size gives away."""

import re

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from bayesnet.data.ids import listing
from bayesnet.data.notices import notify
from bayesnet.data.values import MISSING, is_number, parse_weights, place
from bayesnet.errors import InputError
from bayesnet.process import ignoring

MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6, "min": 6e7, "h": 3.6e9, "d": 8.64e10}
EARLIEST = 1e14  # microseconds: March 1973. Each unit's dates lie a thousand times above the next one's.
SPREADSHEET_DAYS = (32_874, 54_789)  # 1990 to 2050
COMPACT_DATE = re.compile(r"(?:19|20)[0-9]{12}")
APACHE = "%d/%b/%Y:%H:%M:%S %z"


def parse_times(cells: pd.Series, time_format: str | None = None) -> np.ndarray:
    """Dates as `datetime64[us]` in UTC, and numbers as floats. Errors name the cell's line or row."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(cells.dtype.categories.dtype if cells.notna().all() else object)
    _require(
        cells, ~(cells.isna() | cells.isin(MISSING)).to_numpy(), "is no time. Fill it in, or remove the click"
    )
    if cells.dtype.kind == "m":
        return np.datetime64(0, "us") + cells.to_numpy("timedelta64[us]")
    if cells.dtype.kind == "M":
        return _in_utc(cells)
    first = str(cells.iloc[0]).strip()
    if time_format is None and COMPACT_DATE.fullmatch(first):
        time_format = "%Y%m%d%H%M%S"
    if time_format is None and (cells.dtype.kind in "iuf" or (is_number(first) and first.count(".") < 2)):
        return _numbers(cells)
    return _dates(cells.astype(str).str.strip(), time_format)


def in_microseconds(times: np.ndarray, unit: str | None) -> np.ndarray:
    """What `parse_times` gave, as whole microseconds."""
    if times.dtype.kind == "M":
        return times.astype(np.int64)
    if unit is None:
        typical = np.median(np.abs(times))
        unit = next(
            (name for name in ("ns", "us", "ms", "s") if typical * MICROSECONDS[name] >= EARLIEST), None
        )
        if SPREADSHEET_DAYS[0] < times.min() <= times.max() < SPREADSHEET_DAYS[1] and (times % 1).any():
            raise InputError(
                f"Times such as {times[0]} may be a spreadsheet's days, or seconds. Pass unit='d' or 's' (--unit)."
            )
        if unit is None:
            notify(
                "The times are too small to be Unix times, and are read as seconds. Pass unit= (--unit) if not."
            )
        elif (factors := np.abs(times) / typical).max() > 300 or (
            (factors < 1 / 300) & (factors > 1e-4)
        ).any():
            raise InputError(
                f"The times run from {times.min():.0f} to {times.max():.0f}, as if they mixed seconds and "
                "milliseconds. Give them all in one unit, or pass unit= (--unit) if they are."
            )
    scaled = times * MICROSECONDS[unit or "s"]
    if np.abs(scaled).max() >= 2**62:
        raise InputError(
            f"The time {np.abs(times).max():.0f} is too large for the unit {unit or 's'!r}. Check unit=."
        )
    return np.rint(scaled).astype(np.int64)


def check_unit(unit: str | None) -> None:
    if unit not in (None, *MICROSECONDS):
        raise InputError(f"unit={unit!r} is not understood. Choose from {listing(MICROSECONDS, 10)}.")


def _numbers(cells: pd.Series) -> np.ndarray:
    try:
        numbers = cells.to_numpy(dtype=float)
    except TypeError, ValueError:
        texts = cells.astype(str).str.replace(" ", "")
        _require(
            cells,
            texts.map(is_number).to_numpy(bool),
            "is not a number, unlike the first time. Write them alike",
        )
        numbers = parse_weights(cells)
    _require(cells, np.isfinite(numbers), "is no time. Correct it, or remove the click")
    if cells.dtype.kind not in "iuf" and re.fullmatch(r"[0-9][.,][0-9]{1,6}E\+[0-9]+", str(cells.iloc[0])):
        _require(
            cells, np.zeros(1, bool), "was rounded by a spreadsheet. Export the times with all their digits"
        )
    return numbers


def _dates(texts: pd.Series, time_format: str | None) -> np.ndarray:
    """The one reading that fits every cell."""
    advice = "Write the times as 2024-12-31 23:59:59, or pass time_format= (--time-format), such as '%d/%m/%Y %H:%M'"
    readings = []
    for candidate in [time_format] if time_format else _formats(texts):
        try:
            readings.append(_in_utc(texts, candidate))
        except (ValueError, re.error) as error:
            raise InputError(f"time_format={candidate!r} is not understood ({error}).") from error
    whole = [reading for reading in readings if not np.isnat(reading).any()]
    if not whole:
        best = min(readings, key=lambda reading: np.isnat(reading).sum())
        _require(texts, ~np.isnat(best), f"is not a date like the others. {advice}")
    for other in whole[1:]:
        _require(texts, other == whole[0], f"may have the day or the month first. {advice}")
    return whole[0]


def _formats(texts: pd.Series) -> list[str]:
    first = texts.iloc[0]
    if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][-+0-9:. ]*Z?)?$", first):
        return ["ISO8601"]
    if re.fullmatch(r"[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?", first):
        return ["%H:%M:%S" if first.count(":") == 2 else "%H:%M"]
    with ignoring(message="Parsing dates in"):  # that the other order of day and month was found
        orders = (False,) if first[:4].isdigit() else (False, True)
        # An afternoon's AM or PM is recognised only in its morning's spelling.
        samples = (first, re.sub(r"(?i)\b[0-9]{1,2}(:[0-9:.]+ ?)[AP]M", r"11\1AM", first))
        guesses = [guess_datetime_format(sample, dayfirst=order) for sample in samples for order in orders]
    return [*dict.fromkeys(filter(None, guesses))] or [f"[{APACHE}]" if first.startswith("[") else APACHE]


def _in_utc(cells: pd.Series, time_format: str | None = None) -> np.ndarray:
    dates = pd.to_datetime(cells, format=time_format, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).to_numpy("datetime64[us]")


def _require(cells: pd.Series, good: np.ndarray, fault: str) -> None:
    if not good.all():
        at = int(good.argmin())
        raise InputError(f'{place(cells, at)}: "{cells.iloc[at]}" {fault}.')
