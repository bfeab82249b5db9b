"""Shifts that pass between sender or receiver effects and the block rates, and change no probability."""

from typing import NamedTuple

import numpy as np

from bayesnet.models.blocks import Blocks, Intercept, PairedBlocks, block_pairs
from bayesnet.models.model import Model
from bayesnet.models.sociality import Sociality


class Redundancy(NamedTuple):
    """Add c[e, g] to effect e of every node in group g, and take `absorbers[site] @ c.ravel()` off each site."""

    effects: tuple[str, ...]
    groups: int  # the communities, or 1 for the whole network
    absorbers: dict[str, np.ndarray]
    on_all_pairs: bool = True  # then the effects can also take up a node covariate, or a whole mode's level


def find_redundancy(model: Model, directed: bool) -> Redundancy | None:
    """The model's redundant shifts, if it has any."""
    # A subclass may use its sites differently, so only the terms themselves count.
    terms = {type(term): term for term in model.terms}
    sociality = terms.get(Sociality)
    if not isinstance(sociality, Sociality):
        return None
    effects = ("sender", "receiver") if directed else ("sender",)

    def absorber(senders: np.ndarray, receivers: np.ndarray) -> np.ndarray:
        return np.hstack([senders, receivers]) if directed else senders + receivers

    if Blocks in terms:
        one_hot = np.eye(model.communities)
        senders, receivers = block_pairs(model.communities, directed)
        absorbers = {"eta": absorber(one_hot[senders], one_hot[receivers])} if senders.size else {}
        if not sociality.between_only:
            absorbers["beta"] = absorber(one_hot, one_hot)
        return Redundancy(effects, model.communities, absorbers, not sociality.between_only)
    if PairedBlocks in terms and not sociality.between_only:
        # With direction, only a shift of the whole network leaves the gaps as they are.
        members = np.ones((model.communities, 1)) if directed else np.eye(model.communities)
        return Redundancy(effects, members.shape[1], {"beta": absorber(members, members)})
    if Intercept in terms and not sociality.between_only:
        return Redundancy(effects, 1, {"intercept": absorber(np.ones((1, 1)), np.ones((1, 1)))})
    return None
