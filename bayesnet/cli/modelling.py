"""Models from flags. Their names and settings come from the package, so a new model needs nothing here."""

import ast
import re
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import bayesnet as bn
from bayesnet.cli.reading import flag, given_flags
from bayesnet.errors import InputError
from bayesnet.evaluation.candidates import is_model

COVARIATES = ("covariates", "sender", "receiver", "same", "difference", "pair")
NAMES = {name.lower(): name for name in dir(bn) if name[0].isupper()}  # known without importing any
WORDS = {"true": True, "false": False, "none": None}


@Parameter(name="*", group="The model")
@dataclass(frozen=True, kw_only=True)
class Options:
    communities: int | None = None
    """How many. If not given, it is chosen from the data."""
    dimensions: int | None = None
    """Of the latent positions or the embedding."""
    degree_corrected: Annotated[bool | None, Parameter(negative="--no-degree-corrected")] = None
    """Sender and receiver effects on all pairs."""
    learn_scales: Annotated[bool | None, Parameter(negative="--no-learn-scales")] = None
    """Learn the spread of effects and positions from the data."""
    reciprocity: Annotated[bool | None, Parameter(negative="--no-reciprocity")] = None
    """Let i -> j and j -> i depend on each other."""
    published: bool | None = None
    """The paper's form of emgc, afp or hnps."""
    family: str | None = None
    """To model weights: poisson, negative_binomial or gaussian."""
    covariates: tuple[str, ...] | None = None
    """Node attributes, with commas between, each with the effects that suit its type."""
    sender: tuple[str, ...] | None = None
    """Node attributes that bear on sending ties."""
    receiver: tuple[str, ...] | None = None
    """Node attributes that bear on receiving them."""
    same: tuple[str, ...] | None = None
    """Categories whose sharing bears on a tie."""
    difference: tuple[str, ...] | None = None
    """Numbers whose distance bears on a tie."""
    pair: tuple[Path, ...] | None = None
    """A file with a value for each pair: a matrix, or an edge list that leaves out the zeros."""

    def models(self, descriptions: Sequence[str]) -> list[Any]:
        """Each flag goes to those of the models that have such a setting."""
        parsed, given = [_parse(description) for description in descriptions], given_flags(self)
        for name in given:
            if not any(
                ("covariates" if name in COVARIATES else name) in _settings(kind) for kind, _ in parsed
            ):
                raise InputError(f"The model {' or '.join(descriptions)} has no {flag(name)}. Leave it out.")
        shared = {name: value for name, value in given.items() if name not in COVARIATES}
        if covariates := self._covariates():
            shared["covariates"] = covariates
        return [
            _build(kind, {name: value for name, value in shared.items() if name in _settings(kind)} | own)
            for kind, own in parsed
        ]

    def _covariates(self) -> tuple[Any, ...]:
        def names(entries: Sequence[str] | None) -> list[str]:
            return [name.strip() for entry in entries or () for name in entry.split(",")]

        kinds = {
            "Sender": self.sender,
            "Receiver": self.receiver,
            "Same": self.same,
            "Difference": self.difference,
        }
        effects = [getattr(bn, kind)(name) for kind, entries in kinds.items() for name in names(entries)]
        return (
            *names(self.covariates),
            *effects,
            *(bn.Pair(bn.read(path), path.stem) for path in self.pair or ()),
        )


@Parameter(name="*", group="Sampling")
@dataclass(frozen=True, kw_only=True)
class Sampling:
    seed: int | None = None
    """One seed gives one result; 0 if not given."""
    chains: int | None = None
    """How many independent chains; 4 if not given."""
    warmup: int | None = None
    """Iterations of tuning. Below the default, the search for modes is cut short too."""
    draws: int | None = None
    """Draws a chain. If not given, as many as it takes for the chains to agree."""
    sampler: Literal["auto", "exact", "approximate", "published"] | None = None
    """If not given, exact where that is affordable. "published" is the paper's algorithm."""
    checkpoint: Path | None = None
    """A file that keeps the work so far. The same command goes on from it."""


def split_descriptions(text: str) -> list[str]:
    """At the commas that are not within brackets."""
    return [part.strip() for part in re.split(r",(?![^(\[]*[)\]])", text) if part.strip()]


def known_models() -> dict[str, type]:
    return {word: kind for word, name in NAMES.items() if _is_model(kind := getattr(bn, name))}


def describe(kind: type) -> str:
    """The first line of its docstring, and its settings."""
    settings = (
        name if field.default in (MISSING, None, ()) else f"{name}={field.default}"
        for name, field in _settings(kind).items()
        if name != "priors"
    )
    return f"{(kind.__doc__ or '').strip().splitlines()[0]}\n    {', '.join(settings) or 'no settings'}"


def _is_model(kind: Any) -> bool:
    """A model that flags can describe, as one made of terms is not."""
    return is_model(kind) and all(
        field.default is not MISSING or name == "communities" for name, field in _settings(kind).items()
    )


def _settings(kind: Any) -> dict[str, Any]:
    return {field.name: field for field in fields(kind)}


def _parse(description: str) -> tuple[type, dict[str, Any]]:
    """A name with its own settings, such as `ame+reciprocity+dimensions=3`."""
    name, *options = re.split(r"\+(?=[A-Za-z])", description)
    spelling = re.sub(r"[-_\s]", "", name.lower().replace("++", "pp"))
    kind: Any = getattr(bn, NAMES[spelling]) if spelling in NAMES else None
    if not _is_model(kind):
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(known_models())}.")
    settings = {}
    for option in options:
        key, has_value, text = option.partition("=")
        if (key := key.replace("-", "_")) not in _settings(kind):
            raise InputError(
                f"The model {name} has no setting {key!r}. It has: {', '.join(_settings(kind))}."
            )
        settings[key] = _value(text) if has_value else True
    return kind, settings


def _value(text: str) -> Any:
    try:
        return WORDS[text.lower()] if text.lower() in WORDS else ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text


def _build(kind: Any, settings: dict[str, Any]) -> Any:
    from bayesnet.evaluation.choice import WithChosenCommunities

    field = _settings(kind).get("communities")
    if field and field.default is MISSING and "communities" not in settings:
        return WithChosenCommunities(kind(communities=2, **settings))
    return kind(**settings)
