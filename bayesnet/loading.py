"""`load`: the way back from a saved file to a result."""

from os import PathLike
from typing import Any

from bayesnet.storage import load_result


def load(path: str | PathLike[str], *, model: Any = None) -> Any:
    """Open what `fit.save` wrote. No code in the file is run.

    A model with terms of your own must be made again and given as `model`; it is checked against the file.
    """
    return load_result(path, model)
