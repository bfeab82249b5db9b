"""The commands. Each is written once, over any data, model and result."""

import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bayesnet as bn
from bayesnet.cli.modelling import Options, Sampling, describe, known_models, split_descriptions
from bayesnet.cli.reading import DEFAULT_MODELS, Reading, given_flags
from bayesnet.data import as_network, write_csv
from bayesnet.data.notices import notify
from bayesnet.errors import InputError, check_count

FAILED = 1
READING, OPTIONS, SAMPLING = Reading(), Options(), Sampling()  # with no flag given


def info(*files: Path, reading: Reading = READING) -> None:
    """Describe a network, a click log or ratings as they are read.

    Parameters
    ----------
    files
        An edge list, a matrix, or a Pajek, GML, GraphML, GEXF or UCINET file; ratings; or a click log's files.
    """
    print(reading.read(files).summary())


def fit(
    *files: Path,
    model: str | None = None,
    out: Path | None = None,
    links: int = 1000,
    options: Options = OPTIONS,
    sampling: Sampling = SAMPLING,
    reading: Reading = READING,
) -> int:
    """Fit a model, print its summary, and write fit.nc, communities.csv, links.csv and report.html.

    Parameters
    ----------
    files
        The data, as for info.
    model
        One that `bayesnet models` lists, such as nesbm or ame+reciprocity+dimensions=3.
        If not given, auto; afp for a click log, and hnps for ratings.
    out
        The folder for the results. If not given, a new one here, named after the file.
    links
        How many of the likeliest missing links to write.
    """
    from bayesnet.evaluation.choice import WithChosenCommunities
    from bayesnet.fitting import fit_model
    from bayesnet.interruption import Interrupted
    from bayesnet.output import result_folder, write_results

    check_count("--links", links, least=0)
    [chosen] = options.models([model or DEFAULT_MODELS[reading.kind]])
    data = reading.read(files, [chosen])
    with result_folder(out, _inputs(files, options, sampling, reading)) as folder:
        if isinstance(chosen, WithChosenCommunities):
            chosen = chosen.choose(as_network(data), sampling.seed or 0)
            notify(f"The data suggest {chosen.communities} communities. --communities sets them.")
        stop = None
        try:
            result = fit_model(data, chosen, progress=sys.stderr.isatty(), **given_flags(sampling))
        except Interrupted as interrupted:
            stop, result = interrupted, interrupted.posterior
            print("Writing the draws so far. Press Ctrl-C again to leave without them.", file=sys.stderr)
        paths, faults = write_results(result, folder, links)
    for fault in faults:
        print(f"Error: {fault}", file=sys.stderr)
    print(f"{result.summary()}\n\nWrote {', '.join(map(str, paths)) or 'nothing'}")
    if stop:
        raise stop
    return FAILED if faults else 0


def predict(fit: Path, pairs: Path, /, *, out: Path | None = None) -> None:
    """Print, as CSV, what a saved fit predicts for each pair.

    Parameters
    ----------
    fit
        A fit.nc, or the folder that holds it.
    pairs
        A table of sources and targets, or of users and items.
    out
        A file to write in place of printing.
    """
    from bayesnet.cli.pairs import read_pairs
    from bayesnet.output import check_not_input

    saved = fit / "fit.nc" if fit.is_dir() else fit
    check_not_input(filter(None, [out]), [saved, pairs])
    result = bn.load(saved)
    table = read_pairs(pairs, result)
    sink: Any = out or sys.stdout
    write_csv(table.assign(prediction=result.predict(table)), sink, index=False)


def compare(
    *files: Path,
    models: str,
    folds: int = 10,
    repeats: int = 1,
    max_folds: int | None = None,
    labels: str | None = None,
    hide_reverse: bool | None = None,
    workers: int | None = None,
    out: Path | None = None,
    options: Options = OPTIONS,
    sampling: Sampling = SAMPLING,
    reading: Reading = READING,
) -> int:
    """Rank models by how well they predict held-out pairs or ratings.

    Parameters
    ----------
    files
        The data, as for info.
    models
        With commas between, such as auto,sbm,ame+reciprocity,emgc. A model flag goes to each that takes it.
    folds
        Into how many parts the pairs are cut.
    repeats
        How many times to cut them afresh.
    max_folds
        Run only this many of the folds.
    labels
        A node attribute of known groups, to score communities against.
    hide_reverse
        Hide j -> i along with i -> j.
    workers
        How many processes; one a core if not given.
    out
        A folder for table.csv and scores.csv.
    """
    from bayesnet.output import COMPARISON_FILES, check_not_input, writable_folder, write_comparison

    descriptions = split_descriptions(models)
    if not descriptions or len(set(descriptions)) < len(descriptions):
        raise InputError(f"--models must name each model once, as in auto,sbm, and it is {models!r}.")
    chosen = options.models(descriptions)
    data = reading.read(files, chosen)
    design: dict[str, Any] = {
        "folds": folds,
        "repeats": repeats,
        "max_folds": max_folds,
        "labels": labels,
        "hide_reverse": hide_reverse,
    }
    check_not_input(
        [out / name for name in COMPARISON_FILES if out], _inputs(files, options, sampling, reading)
    )
    with writable_folder(out):
        with warnings.catch_warnings(
            action="ignore", category=RuntimeWarning
        ):  # the summary lists failed fits
            comparison = bn.compare(
                data,
                dict(zip(descriptions, chosen, strict=True)),
                workers=workers,
                progress=sys.stderr.isatty(),
                **design | given_flags(sampling),
            )
        print(comparison.summary())
        if out:
            write_comparison(comparison, out)
    return FAILED if comparison.best is None else 0


def models() -> None:
    """List the models, with their settings."""
    print("\n".join(f"{name}: {describe(kind)}" for name, kind in known_models().items()))


def _inputs(files: Sequence[Path], options: Options, sampling: Sampling, reading: Reading) -> list[Path]:
    """Every file that results must not replace, the data first."""
    return [*files, *reading.side_files, *(options.pair or ()), *filter(None, [sampling.checkpoint])]


ALL: tuple[Callable[..., Any], ...] = (info, fit, predict, compare, models)
