"""The command line. JAX is imported only by the commands that sample."""

import io
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, CycloptsError, Parameter

import bayesnet as bn
from bayesnet.errors import ConvergenceWarning, DataNotice, InputError, check_count

if TYPE_CHECKING:
    from bayesnet.data import Network

USER_MISTAKE, INTERRUPTED = 2, 130

app = App(
    name="bayesnet",
    help="Bayesian community detection and link prediction in networks.",
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
)


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Reading:
    directed: Annotated[bool | None, Parameter(negative="--undirected")] = None
    """Override the direction that the file declares or suggests."""
    nodes: Path | None = None
    """A node table, which adds isolates and attributes."""
    network: str | None = None
    """Which network to read, by name or number, if the file holds several."""
    source: str | None = None
    """The column of senders in an edge list."""
    target: str | None = None
    """The column of receivers."""
    weight: str | None = None
    """The column of weights."""
    two_mode: bool = False
    """Sources and targets are different kinds of node."""

    def read(self, file: Path) -> "Network":
        return bn.read(file, **vars(self))


@app.command
def info(file: Path, /, *, reading: Reading = Reading()) -> None:
    """Describe a network file as it is read.

    Parameters
    ----------
    file
        An edge list, a matrix, or a Pajek, GML, GraphML, GEXF or UCINET file.
    """
    print(reading.read(file).summary())


@app.command
def fit(
    file: Path,
    /,
    *,
    model: Literal["nesbm", "sbm", "lpm", "lsm", "lpcm", "ame"] = "nesbm",
    communities: int | None = None,
    dimensions: int | None = None,
    degree_corrected: Annotated[bool | None, Parameter(negative="--no-degree-corrected")] = None,
    learn_scales: Annotated[bool | None, Parameter(negative="--no-learn-scales")] = None,
    reciprocity: bool | None = None,
    out: Path | None = None,
    links: int = 1000,
    seed: int = 0,
    chains: int = 4,
    warmup: int | None = None,
    draws: int | None = None,
    sampler: Literal["auto", "published"] = "auto",
    reading: Reading = Reading(),
) -> None:
    """Fit a model, print its summary, and write communities.csv and links.csv.

    Parameters
    ----------
    file
        The network.
    model
        Which model to fit.
    communities
        How many communities (nesbm, sbm, lpcm).
    dimensions
        Of the latent positions; 2 if not given.
    degree_corrected
        Sender and receiver effects on all pairs.
    learn_scales
        Learn the spread of effects and positions from the data.
    reciprocity
        Let i -> j and j -> i depend on each other.
    out
        The folder for the results. If not given, a new one here, named after the file.
    links
        How many of the likeliest missing links to write.
    seed
        One seed gives one result.
    chains
        How many independent chains.
    warmup
        Iterations of tuning. Below the default of 200, the search for modes is cut short too.
    draws
        Draws a chain. If not given, as many as it takes for the chains to agree.
    sampler
        "published" is the paper's algorithm.
    """
    from bayesnet.output import result_folder, write_results

    net = reading.read(file)
    check_count("--links", links, least=0)
    options = {
        "communities": communities,
        "dimensions": dimensions,
        "degree_corrected": degree_corrected,
        "learn_scales": learn_scales,
        "reciprocity": reciprocity,
    }
    chosen = _model(model, {name: value for name, value in options.items() if value is not None})
    with result_folder(out, file) as folder:
        posterior = bn.fit(
            net,
            chosen,
            seed=seed,
            chains=chains,
            warmup=warmup,
            draws=draws,
            sampler=sampler,
            progress=sys.stderr.isatty(),
        )
        paths = write_results(posterior, folder, links)
    print(f"{posterior.summary()}\n\nWrote {' and '.join(map(str, paths))}")


def _model(name: str, options: dict[str, Any]) -> Any:
    kind = getattr(bn, name.upper())
    known = kind.__dataclass_fields__
    for option in options.keys() - known.keys():
        raise InputError(f"The model {name} has no --{option}. Leave it out.")
    if "communities" in known and "communities" not in options:
        raise InputError(f"The model {name} needs a number of communities, such as --communities 3.")
    return kind(**options)


def main(arguments: Sequence[str] | None = None) -> int:
    """Results go to standard output, and notices and mistakes to standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ids can hold letters that the terminal lacks
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the summary opens with it
        warnings.simplefilter("always", DataNotice)
        warnings.showwarning = lambda message, *_, **__: print(f"Note: {message}", file=sys.stderr)
        try:
            app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
        except (InputError, CycloptsError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            return USER_MISTAKE
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return INTERRUPTED
    return 0
