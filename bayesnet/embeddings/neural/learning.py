"""Training a neural link predictor: early stopping on validation pairs, then calibration on them."""

from typing import NamedTuple

import jax
import numpy as np

from bayesnet.compiling import call
from bayesnet.data import Network
from bayesnet.embeddings.neural.decoders import initial_decoder
from bayesnet.embeddings.neural.encoder import Parameters, initial_layers
from bayesnet.embeddings.neural.examples import STEPS_A_ROUND, Examples
from bayesnet.embeddings.neural.graph import Graph
from bayesnet.embeddings.neural.pair_features import PairFeatures
from bayesnet.embeddings.neural.recipe import Recipe
from bayesnet.embeddings.neural.scoring import Head, Scorer, loss, node_states
from bayesnet.embeddings.training import Schedule, train

ROUNDS_UNVALIDATED = 2
AVERAGING = 0.75  # the parameters that are kept are a running mean over the last few rounds


class Learned(NamedTuple):
    states: np.ndarray  # (nodes, dimensions)
    node_features: np.ndarray
    decoder: Parameters
    line: tuple[float, float]  # intercept and slope, from scores to log odds
    validation_loss: np.ndarray  # by round
    best_round: int
    steps_a_round: int


def initial_parameters(recipe: Recipe, nodes: int, relations: int, random: np.random.Generator) -> Parameters:
    width = recipe.dimensions
    encoder = initial_layers(recipe.encoder, recipe.layers, width, relations, random) if recipe.layers else {}
    # A vector of its own would let a node memorise the ties that are hidden from its pair features.
    if not recipe.sees_pairs:
        encoder["nodes"] = random.normal(0, 0.1, (nodes, width)).astype(np.float32)
    # From a bias of 0, the quickest way to suit mostly non-ties is to shrink every vector, and training stalls.
    bias = -np.log(recipe.negatives) if recipe.decoder in ("distmult", "complex") else 0
    return {"encoder": encoder, "decoder": initial_decoder(recipe.decoder, width, bias, random)}


def final_scorer(
    graph: Graph, recipe: Recipe, seed: int, decoder: Parameters, states: np.ndarray, features: np.ndarray
) -> Scorer:
    """With every tie visible. The pair features follow from the network and the seed, and are not saved."""
    everything, random = np.ones(graph.keys.size, bool), np.random.default_rng([seed, 1])
    pairs = PairFeatures(graph, everything, random) if recipe.sees_pairs else None
    return Scorer(Head(recipe.decoder, graph.directed), decoder, states, features, pairs)


def learn(net: Network, recipe: Recipe, seed: int, progress: bool) -> Learned:
    graph, random, head = Graph(net), np.random.default_rng(seed), Head(recipe.decoder, net.directed)
    encoder, informed = recipe.encoder, recipe.sees_pairs
    relations = jax.device_put(graph.relations(encoder.by_direction, encoder.loops) if recipe.layers else ())
    examples = Examples(graph, random)
    validation = examples.validation(PairFeatures(graph, examples.visible, random))
    seen = graph.tie_weights(examples.visible), graph.node_features(examples.visible)

    def validation_scores(parameters: Parameters) -> np.ndarray:
        states = call(node_states, encoder, parameters["encoder"], relations, *seen)
        scorer = Scorer(head, parameters["decoder"], states, seen[1], None)
        return scorer.of_pairs(
            validation.sources, validation.targets, validation.features if informed else None
        )

    def validate(parameters: Parameters) -> float:
        return validation.loss(validation_scores(parameters), informed)

    rounds = -(-recipe.steps // STEPS_A_ROUND)
    rounds = rounds if validation.usable else min(rounds, ROUNDS_UNVALIDATED)
    parameters, best_round, history = train(
        loss,
        (encoder, head),
        initial_parameters(recipe, graph.size, len(relations), random),
        ((batches, relations) for batches in examples.rounds(recipe.batch, recipe.negatives, informed)),
        Schedule(recipe.learning_rate, rounds, recipe.patience, recipe.weight_decay, AVERAGING),
        validate if validation.usable else None,
        progress,
    )
    everything, decoder = np.ones(graph.keys.size, bool), parameters["decoder"]
    features = graph.node_features(everything)
    states = call(
        node_states, encoder, parameters["encoder"], relations, graph.tie_weights(everything), features
    )
    after = final_scorer(graph, recipe, seed, decoder, states, features).of_pairs(
        validation.sources, validation.targets
    )
    line = validation.final_line(validation_scores(parameters), after, informed)
    return Learned(states, features, decoder, line, history, best_round, STEPS_A_ROUND)
