"""What a user hears of a fit that was interrupted, or did not converge."""

import warnings
from collections.abc import Callable
from typing import Any

from bayesnet.errors import ConvergenceWarning


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the draws that all chains had made."""

    def __init__(self, posterior: Any) -> None:
        self.posterior = posterior


def for_user(work: Callable[[], Any]) -> Any:
    """The result of a fit, with a warning if it did not converge. Ctrl-C gives the draws so far."""
    try:
        result = work()
    except Interrupted as stop:
        result = stop.posterior
        draws = result.draws.log_likelihood.shape[1]
        words = f"Interrupted: these are the {draws:,} draws a chain so far, and fit.extend() goes on."
        warnings.warn(f"{words}\n{result.verdict}", ConvergenceWarning, stacklevel=3)
    else:
        if not getattr(result, "converged", True):
            warnings.warn(result.verdict, ConvergenceWarning, stacklevel=3)
    return result
