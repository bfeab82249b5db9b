import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.diagnostics.alignment import align
from bayesnet.diagnostics.procrustes import reference_layout
from bayesnet.models.pairs import sample_pairs
from tests.diagnostics.synthetic import LABELS, SIZE, disguise, noisy_draws, ties

MODELS = [
    bn.NESBM(3),
    bn.NESBM(3, 3, degree_corrected=True),
    bn.SBM(3),
    bn.LPM(),
    bn.LSM(),
    bn.LPCM(3, degree_corrected=True),
    bn.AME(),
]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_alignment_changes_no_probability(model, directed):
    labels = np.random.default_rng(2).choice(
        3, (2, 30, SIZE), p=[0.8, 0.15, 0.05]
    )  # some draws leave one empty
    draws, pairs = noisy_draws(model, labels, directed, noise=1), sample_pairs(SIZE, 200)
    aligned = align(draws)
    np.testing.assert_allclose(
        aligned.logits(ties(directed), *pairs), draws.logits(ties(directed), *pairs), atol=2e-3
    )


@pytest.mark.parametrize("directed", [True, False])
def test_chains_that_differ_by_labels_and_rotation_agree(directed):
    import arviz as az

    from bayesnet.diagnostics.arviz_adapter import posterior_groups

    def largest_rhat(draws):
        rhat = az.rhat(posterior_groups(draws, ties(directed), pd.RangeIndex(SIZE), None)["posterior"])
        return {name: float(rhat[name].max()) for name in ("beta", "eta", "position")}

    draws = disguise(noisy_draws(bn.NESBM(3), np.tile(LABELS, (4, 300, 1)), directed))
    aligned = align(draws)
    assert min(largest_rhat(draws).values()) > 1.3
    assert max(largest_rhat(aligned).values()) < 1.02
    assert (aligned.labels == LABELS).all()
    for community in range(3):
        np.testing.assert_allclose(aligned.values["sender"][..., community == LABELS].sum(-1), 0, atol=1e-4)


def test_the_reference_keeps_the_origin_and_ignores_absent_nodes():
    random = np.random.default_rng(0)
    truth = random.normal(size=(9, 2)) + np.array([6, 2])
    present = random.random((40, 9)) < 0.7
    layout = reference_layout(
        np.where(present[..., None], truth, 50 * random.normal(size=(40, 9, 2))), present
    )
    np.testing.assert_allclose(layout @ layout.T, truth @ truth.T, atol=1e-4)
