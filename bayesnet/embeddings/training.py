"""The one trainer: AdamW in rounds of steps, each round one compiled call, stopped early on validation data."""

from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from tqdm.auto import tqdm

from bayesnet.compiling import call, own_settings
from bayesnet.errors import InputError

Tree = Any
# loss(static, parameters, batch, context): a module-level function, so that its compiled code is reused.
type Loss = Callable[[Any, Tree, Tree, Tree], jax.Array]


class Schedule(NamedTuple):
    learning_rate: float
    rounds: int  # at most
    patience: int = 5  # rounds without a better validation loss, after which training stops
    weight_decay: float = 0.0
    averaging: float = 0.0  # the share of the earlier rounds in the parameters that are judged and kept


class Trained(NamedTuple):
    parameters: Tree  # of the best round, as NumPy arrays
    best_round: int  # from 1
    validation_loss: np.ndarray  # by round; NaN without validation


def train(
    loss: Loss,
    static: Hashable,
    parameters: Tree,
    rounds: Iterable[tuple[Tree, Tree]],
    schedule: Schedule,
    validate: Callable[[Tree], float] | None = None,
    progress: bool = False,
) -> Trained:
    """Minimise `loss`, and keep the parameters for which `validate` is lowest, or else the last.

    Each of `rounds` is `(batches, context)`. The arrays of `batches` have one row a step, and `context` is
    shared by the round's steps. Rounds of the same shapes share one compilation.
    """
    moments = initial_moments(parameters)
    averaged, best, best_round, lowest = parameters, parameters, 0, np.inf
    history = []
    with tqdm(total=schedule.rounds, desc="Training", unit="round", leave=False, disable=not progress) as bar:
        for number, (batches, context) in enumerate(islice(rounds, schedule.rounds), 1):
            rates = np.float32(schedule.learning_rate), np.float32(schedule.weight_decay)
            parameters, moments, losses = call(
                run_round, (loss, static), parameters, moments, rates, batches, context
            )
            if not np.isfinite(losses).all():
                raise InputError(f"Training diverged in round {number}. Lower the learning rate.")
            averaged = _blend(averaged, parameters, min(schedule.averaging, 1 - 2 / (number + 1)))
            judged = np.nan if validate is None else validate(averaged)
            history.append(judged)
            if validate is None or judged < lowest:
                best, best_round, lowest = averaged, number, judged
            bar.update()
            if number - best_round >= schedule.patience:
                break
    return Trained(best, best_round, np.array(history, dtype=float))


def initial_moments(parameters: Tree) -> Tree:
    with own_settings():
        shapes = jax.eval_shape(optax.adamw(0.0).init, parameters)
    return jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)


def run_round(
    objective: tuple[Loss, Hashable],
    parameters: Tree,
    moments: Tree,
    rates: Tree,
    batches: Tree,
    context: Tree,
) -> tuple[Tree, Tree, jax.Array]:
    loss, static = objective
    optimiser = optax.adamw(rates[0], weight_decay=rates[1])

    def step(state: Tree, batch: Tree) -> tuple[Tree, jax.Array]:
        parameters, moments = state
        value, gradient = jax.value_and_grad(loss, argnums=1)(static, parameters, batch, context)
        updates, moments = optimiser.update(gradient, moments, parameters)
        return (optax.apply_updates(parameters, updates), moments), value

    (parameters, moments), losses = jax.lax.scan(step, (parameters, moments), batches)
    return parameters, moments, losses


def _blend(earlier: Tree, latest: Tree, share: float) -> Tree:
    if share <= 0:
        return latest
    return jax.tree.map(lambda old, new: new + np.float32(share) * (old - new), earlier, latest)
