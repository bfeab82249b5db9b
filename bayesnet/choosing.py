"""`Auto`: the model for users who name none."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from bayesnet.data import Network
from bayesnet.diagnostics.waic import Scoreboard
from bayesnet.inference.crew import Crew
from bayesnet.inference.glance import glance
from bayesnet.inference.plan import Plan
from bayesnet.method import Settings
from bayesnet.models.covariates import Covariate
from bayesnet.models.families import Bernoulli, Family, as_family
from bayesnet.models.named import NESBM
from bayesnet.sampling import prepare

# Each group shares one compiled sweep. The next is tried only if the choice is near the end of this one.
CANDIDATES = ((1, 2, 3, 4, 5, 6, 7, 8), (9, 10, 11, 12, 14, 16), (20, 24, 28, 32))
NODES_A_COMMUNITY = 3  # at the least, on average


@dataclass(frozen=True, repr=False)
class Auto(Settings):
    """NE-SBM with the options that predict best on real networks, and `communities` chosen if not given."""

    communities: int | None = None
    _: KW_ONLY
    dimensions: int = 3
    family: Family | str = Bernoulli()  # noqa: RUF009 (it is frozen)
    covariates: Sequence[Covariate | str] = ()

    def __post_init__(self) -> None:
        checked = self._model(1 if self.communities is None else self.communities, directed=False)
        object.__setattr__(self, "family", checked.family)
        object.__setattr__(self, "covariates", checked.covariates)

    def choose(self, net: Network, plan: Plan, progress: bool) -> NESBM:
        """The fewest communities that predict about as well as any number does."""
        # Ties that run only from one mode to the other cannot be returned.
        directed = net.directed and net.modes is None
        if self.communities is not None:
            return self._model(self.communities, directed)
        tried: list[int] = []
        chosen, board = 1, None
        with Crew(progress) as crew:
            crew.announce("Choosing the number of communities")
            for group in CANDIDATES:
                counts = [count for count in group if count <= max(2, net.n_nodes // NODES_A_COMMUNITY)]
                if not counts or (tried and chosen < tried[-2]):
                    break
                target, ties = prepare(net, self._model(min(counts[-1], net.n_nodes), directed), plan)
                board = board or Scoreboard(ties)
                board.add(glance(target, ties, counts, plan, crew))
                tried += counts
                chosen = tried[board.first_good_enough()]
        return self._model(chosen, directed)

    def _model(self, communities: int, directed: bool) -> NESBM:
        return NESBM(
            communities,
            self.dimensions,
            degree_corrected=True,
            learn_scales=True,
            reciprocity=directed and as_family(self.family).outcome == "binary",
            family=self.family,
            covariates=self.covariates,
        )
