"""The command line. JAX is imported only by the commands that fit or predict."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from bayesnet.cli import commands
from bayesnet.errors import ConvergenceWarning, DataNotice, InputError

USER_MISTAKE, INTERRUPTED, BROKEN_PIPE = 2, 130, 141

app = App(
    name="bayesnet",
    help="Bayesian community detection and link prediction in networks.",
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
)
for place, command in enumerate(commands.ALL):
    app.command(command, sort_key=place)


def main(arguments: Sequence[str] | None = None) -> int:
    """Results go to standard output, and notices and mistakes to standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ids can hold letters that the terminal lacks
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the summary opens with it
        warnings.simplefilter("always", DataNotice)
        warnings.showwarning = lambda message, *_, **__: print(f"Note: {message}", file=sys.stderr)
        try:
            status = app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
            sys.stdout.flush()
        except BrokenPipeError:  # as under `| head`; Python would complain again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return BROKEN_PIPE
        except (InputError, CycloptsError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            return USER_MISTAKE
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return INTERRUPTED
    return status or 0
