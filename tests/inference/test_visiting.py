from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bayesnet.compiling import own_settings
from bayesnet.inference import label_move
from bayesnet.inference.heating import Heating
from bayesnet.inference.likelihood import Data
from bayesnet.inference.target import State
from tests.proofs.cases import PUBLISHED, other_targets, target_of, ties_of

SIZE, STATES = 70, 20


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(partial(target_of, PUBLISHED, False, SIZE), id="NESBM-undirected"),
        *(
            case
            for case in other_targets(SIZE, "NESBM-reciprocal-covariates-directed")
            if not case.id.startswith(("LSM", "AME", "LPM-directed", "LPM-undirected", "two-mode-AME"))
        ),
    ],
)
def test_choosing_together_gives_the_choices_made_in_turn(make, monkeypatch):
    target, random = make(), np.random.default_rng(0)
    count, data = target.model.communities, Data.of(ties_of(target))
    used = max(min(count, 2), count - 1)  # a spare community scores minus infinity
    heat = Heating(target, used).at(np.array(0.8), True)
    labels = random.integers(used, size=(STATES, SIZE), dtype=np.int32)
    states = State(
        0.5 * random.standard_normal((STATES, target.dimension), np.float32), labels, np.zeros(STATES)
    )

    keys = jax.random.split(jax.random.key(0), STATES)

    def moved(together):
        monkeypatch.setattr(label_move, "on_accelerator", lambda: together)

        def move(key, state, hold):
            return label_move.move_labels(key, state, target, data, heat, jnp.ones(SIZE), hold)[0]

        with own_settings():
            return jax.jit(jax.vmap(move))(keys, states, np.arange(STATES) % 5 == 0)

    together, in_turn = moved(True), moved(False)
    assert (in_turn.coordinates != states.coordinates).any() or (in_turn.labels != labels).any()
    np.testing.assert_array_equal(together.labels, in_turn.labels)
    np.testing.assert_allclose(together.coordinates, in_turn.coordinates, atol=1e-5)
