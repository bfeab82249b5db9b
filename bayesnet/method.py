"""What every model is: an immutable description. Those that are not sampled know how to fit themselves."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any

from bayesnet.data import as_network
from bayesnet.errors import InputError, check_count, check_flag

if TYPE_CHECKING:
    from bayesnet.result import Result

SAMPLER_NAMES = ("auto", "exact", "approximate", "published")


class Settings:
    """A frozen dataclass whose repr shows only what differs from the defaults."""

    def check_flags(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            if field.type in (bool, "bool"):  # the name, in a module whose annotations are text
                check_flag(field.name, getattr(self, field.name))

    def __repr__(self) -> str:
        settings = [(f, getattr(self, f.name)) for f in sorted(fields(self), key=lambda f: f.kw_only is True)]  # type: ignore[arg-type]
        shown = (f"{f.name}={value!r}" for f, value in settings if f.default is MISSING or value != f.default)
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False, kw_only=True)
class Lengths(Settings):
    """How to sample, as in `bn.fit`. Models that are not sampled ignore it."""

    chains: int = 4
    warmup: int | None = None
    draws: int | None = None
    sampler: str = "auto"

    def __post_init__(self) -> None:
        check_count("chains", self.chains)
        for name, value, least in (("warmup", self.warmup, 0), ("draws", self.draws, 1)):
            if value is not None:
                check_count(name, value, least)
        if self.sampler not in SAMPLER_NAMES:
            raise InputError(
                f"There is no sampler {self.sampler!r}. Choose from: {', '.join(SAMPLER_NAMES)}."
            )

    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Lengths)}


class Method(Settings):
    """A model that `bn.fit` trains or composes, with no Markov chain of its own."""

    def accept(self, data: Any) -> Any:
        """The user's data as the kind that this method takes."""
        return as_network(data)

    def train(self, data: Any, seed: int, progress: bool) -> Result:
        """Fit what `accept` returned. One seed gives one result."""
        raise NotImplementedError
