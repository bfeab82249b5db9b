"""The path from the posterior to hotter ones, along which modes run together.

A weaker likelihood alone does not do that. Wide priors charge for every community in use, so hot replicas
pour all nodes into one, where the effects between communities drift to wild values that bar any way back.
So with heat the labels' prior stiffens, and near the hot end those effects are reined in.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from bayesnet.inference.target import Heat, State, Target

# Any sooner, and modes that rest on large effects would be held at the cold end, away from where they mix.
REINED_BELOW = 0.48


@dataclass(frozen=True)
class Heating:
    """Only the first `communities` of the target's are used."""

    target: Target
    communities: int

    def at(self, power: Any, reined: bool = True) -> Heat:
        """The heat at one power of the likelihood, or at each of several."""
        model = self.target.model
        in_use = np.arange(model.communities) < self.communities
        concentration = model.concentration * in_use / np.square(power)[..., None]
        # A prior deviation of 5 becomes 1.2 at the power 0.3.
        return Heat(power, concentration, reined * (np.maximum(REINED_BELOW / power, 1) ** 6 - 1) / 25)

    def log_density(self, state: State, powers: np.ndarray, reined: bool = True) -> np.ndarray:
        """The part of each state's unnormalised log density that depends on its power."""
        heat, coordinates = self.at(powers, reined), np.asarray(state.coordinates)
        sizes = (np.asarray(state.labels)[..., None] == np.arange(self.communities)).sum(1)
        of_labels = gammaln(heat.concentration[:, : self.communities] + sizes).sum(1)
        spans = self.target.spans
        strain = sum(
            share * np.square(coordinates[:, spans[name]], dtype=float).sum(1)
            for name, share in self.target.reined.items()
        )
        return powers * np.asarray(state.log_likelihood, float) + of_labels - heat.rein / 2 * strain

    def swap_log_ratios(self, state: State, powers: np.ndarray) -> np.ndarray:
        """The log Metropolis ratio for exchanging the states of each rung and the next."""
        here = self.log_density(state, powers)
        up, down = (self.log_density(state, np.roll(powers, way)) - here for way in (-1, 1))
        return up[:-1] + down[1:]
