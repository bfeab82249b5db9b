"""What every model is: an immutable description. Those that are not sampled know how to fit themselves."""

from dataclasses import MISSING, fields
from typing import TYPE_CHECKING, Any

from bayesnet.data import as_network

if TYPE_CHECKING:
    from bayesnet.result import Result


class Settings:
    """A frozen dataclass whose repr shows only what differs from the defaults."""

    def __repr__(self) -> str:
        settings = [(f, getattr(self, f.name)) for f in sorted(fields(self), key=lambda f: f.kw_only is True)]  # type: ignore[arg-type]
        shown = (f"{f.name}={value!r}" for f, value in settings if f.default is MISSING or value != f.default)
        return f"{type(self).__name__}({', '.join(shown)})"


class Method(Settings):
    """A model that `bn.fit` trains or composes, with no Markov chain of its own."""

    def accept(self, data: Any) -> Any:
        """The user's data as the kind that this method takes."""
        return as_network(data)

    def train(self, data: Any, seed: int, progress: bool) -> "Result":
        """Fit what `accept` returned. One seed gives one result."""
        raise NotImplementedError
