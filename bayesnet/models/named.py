"""The models that have names, each a few terms."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields

from bayesnet.errors import InputError, check_count, check_positive
from bayesnet.method import Settings
from bayesnet.models.blocks import Blocks, Intercept, PairedBlocks
from bayesnet.models.covariates import Covariate, as_covariates
from bayesnet.models.families import Bernoulli, Family, Reciprocal, as_family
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
    effect: float = 2.5  # of one standard deviation of a covariate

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
    family: Family | str = Bernoulli()  # noqa: RUF009 (it is frozen)
    covariates: Sequence[Covariate | str] = ()
    priors: Priors = Priors()

    def __post_init__(self) -> None:
        self.check_flags()
        family = as_family(self.family)
        object.__setattr__(self, "family", family)
        object.__setattr__(self, "covariates", as_covariates(self.covariates))
        if self.reciprocity and family.outcome != "binary":
            raise InputError(
                f"Reciprocity is about whether a tie is returned, so it cannot go with {family!r}. "
                "Leave out one of them."
            )
        for name in ("communities", "dimensions"):
            check_count(name, getattr(self, name, 1))
        if not isinstance(self.priors, Priors):
            raise InputError(
                f"priors must be a bn.Priors, such as bn.Priors(position=2), not {self.priors!r}."
            )

    def terms(self) -> list[Term]:
        raise NotImplementedError

    def expand(self, directed: bool, two_mode: bool = False) -> Model:
        priors, terms, communities = self.priors, self.terms(), int(getattr(self, "communities", 1))
        family = Reciprocal(priors.reciprocity) if self.reciprocity else as_family(self.family)
        if two_mode and communities > 1:
            paired = PairedBlocks(priors.within, priors.between)
            terms = [paired if isinstance(term, Blocks) else term for term in terms]
        model = Model(terms, family, communities, priors.concentration, self.covariates, priors.effect)
        return model.expand(directed, two_mode)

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

    def expand(self, directed: bool, two_mode: bool = False) -> Model:
        if two_mode and self.communities > 1 and not self.degree_corrected:
            raise InputError(
                "In a two-mode network, a community joins the groups of both modes that tie most to each "
                "other. The published NESBM cannot say which those are, since its node effects raise only "
                f"the ties between communities. Use bn.NESBM({self.communities}, degree_corrected=True), "
                "or SBM, LPM, LSM, LPCM or AME."
            )
        return super().expand(directed, two_mode)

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
    _: KW_ONLY
    equal_spreads: bool = False  # all communities are equally tight

    def terms(self) -> list[Term]:
        clusters = ClusteredDistance(self.dimensions, self.priors.position, equal_spreads=self.equal_spreads)
        return [*self._level(), clusters]


@dataclass(frozen=True, repr=False)
class AME(NamedModel):
    """Additive and multiplicative effects: logit P(i -> j) = intercept + sender_i + receiver_j + U_i . V_j."""

    dimensions: int = 2
    _: KW_ONLY
    degree_corrected: bool = True

    def terms(self) -> list[Term]:
        return [*self._level(), Bilinear(self.dimensions, self._scale(self.priors.position))]
