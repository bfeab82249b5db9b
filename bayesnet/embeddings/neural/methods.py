"""AFP and its baselines. Each is an encoder's settings, a decoder, and a way to train them."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from bayesnet.data import Network
from bayesnet.data.ids import listing
from bayesnet.embeddings.neural.recipe import DECODERS, Encoder, Recipe
from bayesnet.errors import InputError, check_count, check_positive
from bayesnet.memory import check_memory
from bayesnet.method import Method
from bayesnet.process import one_thread
from bayesnet.result import Result

ATTENTION = Encoder("weighted attention")
BASELINE = Recipe(
    Encoder(),
    "distmult",
    dimensions=32,
    layers=2,
    learning_rate=0.005,
    weight_decay=0.6,
    steps=1200,
    batch=3000,
    negatives=4,
    patience=12,
)
WITH_PAIRS = BASELINE._replace(
    decoder="pairs",
    dimensions=16,
    learning_rate=0.02,
    weight_decay=0.01,
    steps=720,
    batch=1024,
    negatives=6,
    patience=8,
)
PUBLISHED = BASELINE._replace(
    encoder=ATTENTION._replace(activation="sigmoid"),
    dimensions=200,
    learning_rate=0.001,
    steps=3000,
    negatives=1,
    patience=20,
    weight_decay=0.0,
)


@dataclass(frozen=True, repr=False)
class NeuralMethod(Method):
    """A setting left as None takes the method's usual value, which `recipe()` shows."""

    dimensions: int | None = None
    _: KW_ONLY
    learning_rate: float | None = None
    steps: int | None = None  # at most; training stops early on validation ties
    batch: int | None = None  # ties a step
    negatives: int | None = None  # non-ties a tie

    def __post_init__(self) -> None:
        recipe = self.recipe()
        for name in ("dimensions", "steps", "batch", "negatives"):
            check_count(name, getattr(recipe, name))
        if getattr(self, "layers", None) is not None:
            check_count("layers", recipe.layers)
        check_positive("learning_rate", recipe.learning_rate)
        if recipe.decoder not in DECODERS:
            raise InputError(f"decoder={recipe.decoder!r} is not known. Choose from {listing(DECODERS)}.")
        if recipe.decoder == "complex" and recipe.dimensions % 2:
            raise InputError(
                f"ComplEx pairs up its dimensions, so give an even number, not {recipe.dimensions}."
            )

    def recipe(self) -> Recipe:
        """Every setting that training will use."""
        chosen: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        return self._usual()._replace(
            **{name: value for name, value in chosen.items() if value is not None and name in Recipe._fields}
        )

    def train(self, data: Network, seed: int, progress: bool) -> Result:
        recipe = self.recipe()
        if not data.n_edges:
            raise InputError(f"{self!r} learns from ties, and this network has none. Check the data.")
        floats = data.n_nodes * (2000 + recipe.dimensions * (12 + 6 * recipe.layers)) + 150 * data.n_edges
        floats += (
            20 * recipe.layers * recipe.dimensions**2
            + 1000 * min(recipe.batch, data.n_edges) * recipe.negatives
        )
        check_memory(4 * floats, repr(self), "Use fewer dimensions, or a part of the network.")

        from bayesnet.embeddings.neural.learning import learn
        from bayesnet.embeddings.neural.result import NeuralResult

        with one_thread():  # the products are small, and sums keep one order
            return NeuralResult(data, self, seed, learn(data, recipe, seed, progress))

    def _usual(self) -> Recipe:
        raise NotImplementedError


@dataclass(frozen=True, repr=False, kw_only=True)
class Encoded(NeuralMethod):
    """A method that passes messages along the ties before it decodes."""

    layers: int | None = None
    decoder: str | None = None  # "pairs", "distmult", "complex" or "transe"

    def _with(self, encoder: Encoder, decoder: str = "distmult") -> Recipe:
        return (WITH_PAIRS if (self.decoder or decoder) == "pairs" else BASELINE)._replace(encoder=encoder)


@dataclass(frozen=True, repr=False, kw_only=True)
class AFP(Encoded):
    """Attention over incoming and outgoing ties, and an asymmetric decoder that also sees pair features.

    `published=True` is the paper's form: DistMult, width 200, sigmoids, and Adam at 0.001.
    """

    published: bool = False

    def _usual(self) -> Recipe:
        self.check_flags()
        return PUBLISHED if self.published else self._with(ATTENTION, "pairs")


class RGCN(Encoded):
    """AFP's encoder with a plain mean over each direction's neighbours, and DistMult."""

    def _usual(self) -> Recipe:
        return self._with(Encoder("mean"))


class GCN(Encoded):
    """Neighbours in either direction and the node itself, scaled by both ends' degrees, and DistMult."""

    def _usual(self) -> Recipe:
        return self._with(Encoder("symmetric", by_direction=False, loops=True))


class GAT(Encoded):
    """One head of attention over neighbours in either direction and the node itself, and DistMult."""

    def _usual(self) -> Recipe:
        return self._with(Encoder("attention", by_direction=False, loops=True))


class GraphSAGE(Encoded):
    """The mean of all neighbours beside the node's own vector, and DistMult."""

    def _usual(self) -> Recipe:
        return self._with(Encoder("mean", by_direction=False))


class TransE(NeuralMethod):
    """Free vectors, scored by how close the source's, moved by one shared vector, lies to the target's."""

    def _usual(self) -> Recipe:
        return BASELINE._replace(decoder="transe", layers=0, learning_rate=0.03, weight_decay=0.01)


class DistMult(NeuralMethod):
    """Free vectors, scored by a weighted inner product, which is the same for i -> j and j -> i."""

    def _usual(self) -> Recipe:
        return BASELINE._replace(layers=0)


class ComplEx(NeuralMethod):
    """DistMult with complex vectors, whose conjugate tells the directions apart."""

    def _usual(self) -> Recipe:
        return BASELINE._replace(decoder="complex", layers=0)
