"""Telling the user of a choice made about their data."""

import inspect
import warnings
from pathlib import Path

from bayesnet.errors import DataNotice

PACKAGE = Path(__file__).parents[1]


def notify(message: str) -> None:
    """Warn from the user's own line of code, however deep in the package the choice was made."""
    frame, level = inspect.currentframe(), 1
    while frame and Path(frame.f_code.co_filename).is_relative_to(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataNotice, stacklevel=level)
