"""What bayesnet raises and warns of."""

import math
from numbers import Integral, Real

import numpy as np


class InputError(ValueError):
    """A mistake in the user's data or arguments. The message names the cause and the fix."""


class DataNotice(UserWarning):
    """A choice made on the user's behalf about their data, with the way to override it."""


class ConvergenceWarning(UserWarning):
    """The chains did not agree by the time sampling stopped."""


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Refuse a word or a number for True or False: "no" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def check_positive(name: str, value: object) -> None:
    """Refuse anything but a finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a number above zero, not {value!r}.")
