from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest

import bayesnet as bn
from bayesnet.inference.locality import check_locality
from bayesnet.inference.target import Target


class Activity(bn.Term):
    def __init__(self, transform):
        self.transform = transform

    def sample(self, nodes):
        with nodes.plate():
            return {"activity": numpyro.sample("activity", dist.HalfNormal(1))}

    def factors(self, values, nodes):
        activity = self.transform(values["activity"], nodes)[None]
        return [bn.Factors(activity, jnp.ones_like(activity))]


def target(transform):
    return Target(bn.Model([bn.Blocks(), Activity(transform)], communities=2), 12, True)


def test_only_terms_that_treat_each_node_alone_pass():
    check_locality(target(lambda activity, nodes: activity * jnp.arange(12.0)[nodes.index]))
    with pytest.raises(bn.InputError, match="depend on other nodes"):
        check_locality(target(lambda activity, nodes: activity - activity.mean()))
    with pytest.raises(bn.InputError, match="only some of the nodes"):
        check_locality(target(lambda activity, nodes: activity * jnp.arange(12.0)))


def test_terms_with_different_settings_never_share_compiled_code():
    assert target(lambda activity, _: activity) != target(lambda activity, _: -activity)


def test_a_term_that_cannot_be_hashed_is_told_how():
    @dataclass(frozen=True)
    class Ages(bn.Term):
        ages: np.ndarray

    with pytest.raises(bn.InputError, match="eq=False"):
        bn.Model([Ages(np.ones(3))])
