import json
from dataclasses import dataclass
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.storage.netcdf import FORMAT_VERSION
from tests.posteriors import awkward_fit, made_up, network

SAVED = Path(__file__).parent / "saved"


def reopened(fit, tmp_path, **options):
    fit.save(tmp_path / "fit.nc")
    return bn.load(tmp_path / "fit.nc", **options)


def assert_same_draws(found, fit):
    assert found.draws.values.keys() == fit.draws.values.keys()
    for name, values in fit.draws.values.items():
        np.testing.assert_array_equal(found.draws.values[name], values, strict=True)
    np.testing.assert_array_equal(found.draws.labels, fit.draws.labels)
    np.testing.assert_array_equal(found.draws.log_likelihood, fit.draws.log_likelihood)


def test_a_loaded_posterior_gives_the_same_answers(tmp_path):
    fit = awkward_fit()
    found, pairs = reopened(fit, tmp_path), [("北京", "=1+1"), ("p", "q"), ("q", "p")]
    assert (found.model, found.seed, found.effort, found.summary()) == (
        fit.model,
        7,
        fit.effort,
        fit.summary(),
    )
    np.testing.assert_array_equal(found.predict(pairs), fit.predict(pairs))
    pd.testing.assert_frame_equal(found.diagnostics, fit.diagnostics)


@pytest.mark.parametrize(
    "first", [[-5, 2**40], ["007", "7"], [1, "1"], [(0, 1), (1, 0)], ["a\0", "a"]], ids=str
)
def test_ids_keep_their_types(first, tmp_path):
    ids = [*first, *(map(str, range(20, 30)) if isinstance(first[0], str) else range(20, 30))]
    found = reopened(made_up(network(ids), bn.NESBM(2)), tmp_path).communities.index.tolist()
    assert [(node, type(node)) for node in found] == [(node, type(node)) for node in ids]


def test_arviz_opens_the_file_by_itself(tmp_path):
    import arviz

    fit = awkward_fit()
    fit.save(tmp_path / "fit.nc")
    sender = arviz.from_netcdf(str(tmp_path / "fit.nc")).posterior["sender"].sel(node="北京")
    np.testing.assert_array_equal(sender, fit.draws.values["sender"][..., 3])


def test_weights_and_covariates_come_back_in_the_samplers_units(tmp_path):
    random = np.random.default_rng(0)
    net = bn.Network.from_adjacency(random.normal(900, 37, (12, 12))).with_node_data(age=random.random(12))
    covariates = [bn.Sender("age"), bn.Pair(pd.DataFrame(random.random((12, 12))), "km")]
    fit = made_up(net, bn.LSM(family="gaussian", covariates=covariates))
    found = reopened(fit, tmp_path)
    assert_same_draws(found, fit)
    pd.testing.assert_frame_equal(found.effects, fit.effects)


@dataclass(frozen=True)
class Level(bn.Term):
    scale: float

    def sample(self, nodes):
        return {"level": numpyro.sample("level", dist.Normal(0.0, self.scale))}

    def factors(self, values, nodes):
        ones = jnp.ones((1, nodes.labels.size))
        return [bn.Factors(values["level"] * ones, ones)]


def test_a_model_with_a_users_term_is_reopened_by_handing_it_back(tmp_path):
    fit = made_up(awkward_fit().network, bn.Model([Level(2.0)]))
    assert_same_draws(reopened(fit, tmp_path, model=bn.Model([Level(2.0)])), fit)
    for model in None, bn.Model([Level(3.0)]):
        with pytest.raises(bn.InputError, match=r"uses Level.*bn.load\(path, model=model\)"):
            bn.load(tmp_path / "fit.nc", model=model)
    with pytest.raises(bn.InputError, match="It was fitted with"):
        bn.load(tmp_path / "fit.nc", model=bn.Model([Level(2.0), bn.Intercept()]))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_files_of_every_format_still_open(version):
    folder = SAVED / f"format-{version}"
    for name, then in json.loads((folder / "answers.json").read_text("utf-8")).items():
        fit = bn.load(folder / name)
        assert (type(fit.model).__name__, fit.software) == (then["model"], then["software"])
        np.testing.assert_allclose(fit.predict(then["pairs"]), then["predictions"], rtol=1e-4)
