"""The models that have names, each a few terms."""

from dataclasses import KW_ONLY, dataclass, fields

from bayesnet.errors import InputError, check_count, check_positive
from bayesnet.method import Settings
from bayesnet.models.blocks import Blocks, Intercept
from bayesnet.models.families import Bernoulli, Reciprocal
from bayesnet.models.geometry import Bilinear, ClusteredDistance, Distance, Projection
from bayesnet.models.model import BayesianModel, Model
from bayesnet.models.scales import Learned, Scale
from bayesnet.models.sociality import Sociality
from bayesnet.models.term import Term


@dataclass(frozen=True, repr=False, kw_only=True)
class Priors(Settings):
    """Standard deviations of the zero-mean normal priors, and the Dirichlet's concentration."""

    concentration: float = 10.0
    within: float = 5.0  # beta, or the intercept
    between: float = 5.0  # eta
    sociality: float = 5.0  # sender and receiver effects, unless scales are learned
    position: float = 3.0  # positions, unless scales are learned
    reciprocity: float = 2.5

    def __post_init__(self) -> None:
        for field in fields(self):
            check_positive(f"The prior's {field.name}", getattr(self, field.name))


@dataclass(frozen=True, repr=False)
class NamedModel(Settings, BayesianModel):
    """The options that all named models share."""

    _: KW_ONLY
    degree_corrected: bool = False  # sender and receiver effects on all pairs
    learn_scales: bool = True  # the spread of effects and positions comes from the data
    reciprocity: bool = False  # i -> j and j -> i depend on each other
    priors: Priors = Priors()

    def __post_init__(self) -> None:
        for name in ("communities", "dimensions"):
            check_count(name, getattr(self, name, 1))
        if not isinstance(self.priors, Priors):
            raise InputError(
                f"priors must be a bn.Priors, such as bn.Priors(position=2), not {self.priors!r}."
            )

    def terms(self) -> list[Term]:
        raise NotImplementedError

    def expand(self, directed: bool) -> Model:
        family = Reciprocal(self.priors.reciprocity) if self.reciprocity else Bernoulli()
        communities = int(getattr(self, "communities", 1))
        return Model(self.terms(), family, communities, self.priors.concentration).expand(directed)

    def _scale(self, fixed: float) -> Scale:
        return Learned() if self.learn_scales else fixed

    def _sociality(self) -> list[Term]:
        return [Sociality(self._scale(self.priors.sociality))] if self.degree_corrected else []

    def _level(self) -> list[Term]:
        return [Intercept(self.priors.within), *self._sociality()]


@dataclass(frozen=True, repr=False)
class NESBM(NamedModel):
    """Blocks between communities and latent positions within them. With no options, the published model.

    same community k:     logit P(i -> j) = beta_k + Z_i . Z_j / |Z_j|
    communities k != l:   logit P(i -> j) = eta_kl + sender_i + receiver_j
    """

    communities: int
    dimensions: int = 2
    _: KW_ONLY
    learn_scales: bool = False

    def terms(self) -> list[Term]:
        return [
            Blocks(self.priors.within, self.priors.between),
            Sociality(self._scale(self.priors.sociality), between_only=not self.degree_corrected),
            Projection(self.dimensions, self._scale(self.priors.position), within_only=True),
        ]


@dataclass(frozen=True, repr=False)
class SBM(NamedModel):
    """The stochastic block model: logit P(i -> j) = beta_k within community k, and eta_kl between."""

    communities: int

    def terms(self) -> list[Term]:
        return [Blocks(self.priors.within, self.priors.between), *self._sociality()]


@dataclass(frozen=True, repr=False)
class LPM(NamedModel):
    """The latent projection model: logit P(i -> j) = intercept + Z_i . Z_j / |Z_j|."""

    dimensions: int = 2

    def terms(self) -> list[Term]:
        return [*self._level(), Projection(self.dimensions, self._scale(self.priors.position))]


@dataclass(frozen=True, repr=False)
class LSM(NamedModel):
    """The latent distance model: logit P(i -> j) = intercept - |Z_i - Z_j|."""

    dimensions: int = 2

    def terms(self) -> list[Term]:
        return [*self._level(), Distance(self.dimensions, self._scale(self.priors.position))]


@dataclass(frozen=True, repr=False)
class LPCM(NamedModel):
    """The latent position cluster model: LSM, with positions from a mixture of normals."""

    communities: int
    dimensions: int = 2

    def terms(self) -> list[Term]:
        return [*self._level(), ClusteredDistance(self.dimensions, self.priors.position)]


@dataclass(frozen=True, repr=False)
class AME(NamedModel):
    """Additive and multiplicative effects: logit P(i -> j) = intercept + sender_i + receiver_j + U_i . V_j."""

    dimensions: int = 2
    _: KW_ONLY
    degree_corrected: bool = True

    def terms(self) -> list[Term]:
        return [*self._level(), Bilinear(self.dimensions, self._scale(self.priors.position))]
