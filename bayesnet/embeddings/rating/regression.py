"""The one trained predictor, of which PMF, SVD++, HERec and the feedback of HNPS are settings.

    b_u + b_m + (p_u + sum_{j rated by u} y_j / sqrt(n_u)) . q_m      biases, factors, history
      + beta_u . e_m + beta_m . e_u + e_u C e_m                       fused metapath vectors
      + alpha_u X_u(m) + alpha_m X_m(u)                                 explicit feedback

`e` is the personalised non-linear fusion. C is shared, so it speaks for nodes without ratings too.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

type Array = jax.Array | np.ndarray
type Parameters = dict[str, Any]

# The precision of each of a node's own parameters, as (constant, for each of its ratings), in ratings' worth.
PENALTIES = {
    "bias": (4.0, 0.0),
    "factors": (12.0, 0.06),
    "history": (12.0, 0.06),
    "beta": (100.0, 0.0),
    "preference": (30.0, 0.0),
    "alpha": (20.0, 0.0),
}
SHARED_PENALTY = 30.0


class Design(NamedTuple):
    biases: bool = False
    factors: int = 0
    history: bool = False
    fused: int = 0
    explicit: bool = False


class Side(NamedTuple):
    """What is known of the users, or of the items."""

    counts: Array  # (nodes,)
    vectors: Array  # (paths, nodes, width)


class Context(NamedTuple):
    users: Side
    items: Side
    history: Any  # (user, item, weight) of each rating
    noise: ArrayLike  # weighs the penalties: the errors' variance, times a batch's share of the ratings


class Batch(NamedTuple):
    user: Array
    item: Array
    target: Array
    feedback: Array  # (ratings, 2)


class Tables(NamedTuple):
    """The prediction is `users[u] @ items[m] + user_alpha[u] X_u + item_alpha[m] X_m`."""

    users: Any
    items: Any
    user_alpha: Any
    item_alpha: Any
    user_fused: Any
    item_fused: Any


def initial_parameters(design: Design, context: Context, random: np.random.Generator) -> Parameters:
    def side(known: Side) -> Parameters:
        paths, size, width = known.vectors.shape
        rated = np.asarray(known.counts)[:, None] > 0
        own = {"bias": np.zeros((size, 1)), "alpha": np.zeros((size, 1))}
        own["factors"] = random.normal(0, 0.03, (size, design.factors)) * rated
        own["beta"], own["preference"] = np.zeros((size, design.fused)), np.zeros((size, paths))
        return {
            "own": own,
            "alpha": np.array(0.5),
            "matrix": random.normal(0, 1.5 / np.sqrt(width), (paths, width, design.fused)),
            "offset": np.zeros((paths, 1, design.fused)),
        }

    parameters = {"users": side(context.users), "items": side(context.items)}
    if design.history:
        parameters["items"]["own"]["history"] = np.zeros_like(parameters["items"]["own"]["factors"])
    return jax.tree.map(np.float32, parameters | {"cross": np.zeros((design.fused,) * 2)})


def fuse(parameters: Parameters, vectors: Array) -> jax.Array:
    """e = sigmoid(sum_P w_P sigmoid(M_P x_P + b_P)), with w personal to the node."""
    inner = jax.nn.sigmoid(vectors @ parameters["matrix"] + parameters["offset"])
    weight = 1 / max(len(vectors), 1) + parameters["own"]["preference"].T
    return jax.nn.sigmoid((weight[:, :, None] * inner).sum(axis=0))


def tables(design: Design, parameters: Parameters, context: Context) -> Tables:
    of_users, of_items = parameters["users"], parameters["items"]
    user_bias, user_alpha, user_fused = _side(design, of_users, context.users)
    item_bias, item_alpha, item_fused = _side(design, of_items, context.items)
    user, item = of_users["own"], of_items["own"]
    taste = user["factors"]
    if design.history:
        rater, rated, weight = context.history
        taste = taste.at[rater].add(weight[:, None] * item["history"][rated])
    pull = user["beta"] + user_fused @ parameters["cross"]
    return Tables(
        jnp.hstack([user_bias, jnp.ones_like(user_bias), taste, pull, user_fused]),
        jnp.hstack([jnp.ones_like(item_bias), item_bias, item["factors"], item_fused, item["beta"]]),
        user_alpha,
        item_alpha,
        user_fused,
        item_fused,
    )


def _side(design: Design, parameters: Parameters, known: Side) -> tuple[jax.Array, jax.Array, jax.Array]:
    # Two sigmoids leave little variation. Centring and scaling e only changes the units of beta.
    fused = fuse(parameters, known.vectors)
    fused = 8 * (fused - fused.mean(axis=0))
    bias = design.biases * parameters["own"]["bias"]
    return bias, design.explicit * (parameters["alpha"] + parameters["own"]["alpha"][:, 0]), fused


def predict(made: Tables, batch: Batch) -> Any:
    feedback = (
        made.user_alpha[batch.user] * batch.feedback[:, 0]
        + made.item_alpha[batch.item] * batch.feedback[:, 1]
    )
    return (made.users[batch.user] * made.items[batch.item]).sum(axis=1) + feedback


def loss(design: Design, parameters: Parameters, batch: Batch, context: Context) -> jax.Array:
    """Squared error with L2 penalties."""
    errors = batch.target - predict(tables(design, parameters, context), batch)
    penalty = SHARED_PENALTY * jnp.square(parameters["cross"]).sum()
    for side, known in ((parameters["users"], context.users), (parameters["items"], context.items)):
        penalty += jnp.square(side["matrix"]).sum()
        for name, values in side["own"].items():
            constant, each = PENALTIES[name]
            penalty += ((constant + each * known.counts)[:, None] * jnp.square(values)).sum()
    return jnp.square(errors).sum() + context.noise * penalty
