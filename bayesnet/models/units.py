"""Between the sampler's standard units and those of the user's weights and covariates."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import numpyro.distributions as dist
from numpyro.distributions import constraints, transforms
from numpyro.primitives import Messenger

from bayesnet.models.ties import Ties

if TYPE_CHECKING:
    from bayesnet.models.model import Model


class Units(NamedTuple):
    """A site in the user's units is `shift + factor * site`. Sites that need no change are not listed."""

    changes: dict[str, tuple[float, Any]]

    @classmethod
    def of(cls, model: Model, ties: Ties) -> Units:
        origin, unit = float(ties.units.get("origin", 0)), float(ties.units.get("unit", 1))
        factors = model.family.site_units(origin, unit)
        changes: dict[str, tuple[float, Any]] = {name: (0.0, factor) for name, factor in factors.items()}
        if model.family.outcome == "real":
            changes |= {
                name: (0.0, unit**power) for term in model.terms for name, power in term.powers.items()
            }
        if ties.units:
            levels = next((term.level_sites for term in model.terms if term.level_sites), ())
            changes |= dict.fromkeys(levels, (origin, unit))
        if model.effects:
            changes["effect"] = 0.0, unit / np.array(ties.design.spreads, float)
        return cls(changes)

    def to_user(self, values: dict[str, Any]) -> dict[str, Any]:
        changed = {name: self.changes[name] for name in values if name in self.changes}
        # An array of factors takes NumPy's results to double precision, so `to_standard` loses nothing.
        return values | {
            name: shift + np.asarray(factor) * values[name] for name, (shift, factor) in changed.items()
        }

    def to_standard(self, values: dict[str, Any]) -> dict[str, Any]:
        changed = {name: self.changes[name] for name in values if name in self.changes}
        return values | {name: (values[name] - shift) / factor for name, (shift, factor) in changed.items()}


class InUserUnits(Messenger):
    """Shows a program's sites to every outer handler in the user's units."""

    def __init__(self, units: Units) -> None:
        self._units = units
        super().__init__()

    def process_message(self, message: dict[str, Any]) -> None:
        if message["type"] == "sample" and message["name"] in self._units.changes:
            prior = message["fn"]
            positive = isinstance(prior.support, constraints.greater_than)
            shift, factor = self._units.changes[message["name"]]
            change = transforms.AffineTransform(
                shift, factor, constraints.positive if positive else constraints.real
            )
            message["fn"] = dist.TransformedDistribution(prior, change)

    def postprocess_message(self, message: dict[str, Any]) -> None:
        if message["type"] == "sample":
            message["value"] = self._units.to_standard({message["name"]: message["value"]})[message["name"]]
