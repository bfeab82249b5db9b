import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import bayesnet as bn

IDS = [7, 3, 11, 5, 2, 8]
PEOPLE = pd.DataFrame(
    {
        "age": [31, 58.5, 44, 29, 63, 40],
        "office": ["Rome", "Oslo", "Rome", "Bern", "Oslo", "Oslo"],
        "code": [1, 2, 2, 1, 3, 3],
        "joined": 1.7e12 + np.array([0, 5, 1, 9, 2, 4]),
    },
    index=IDS,
)
KM = pd.DataFrame(np.random.default_rng(0).integers(1, 99, (6, 6)), IDS, IDS)
LONG = KM.rename_axis(index="source", columns="target").stack().rename("km").reset_index()
PAIRS = ~np.eye(6, dtype=bool)


def network(directed=True, people=PEOPLE):
    return bn.Network.from_edges([(7, 3), (3, 11), (5, 2)], directed=directed, nodes=people)


def features(covariates, net=None):
    """By name, in the user's units, with mean 0 over the possible pairs."""
    net = net or network()
    design = bn.LSM(covariates=covariates).bind(net)[1].design
    found = design.listed(*np.nonzero(net.possible()))
    np.testing.assert_allclose(
        [(part.mean(), part.std()) for part in found], [(0, 1)] * len(found), atol=1e-5
    )
    return {
        name: part * spread for name, part, spread in zip(design.names, found, design.spreads, strict=True)
    }


def assert_features(found, expected, pairs=PAIRS):
    assert list(found) == list(expected)
    for name, matrix in expected.items():
        raw = np.broadcast_to(matrix, pairs.shape)[pairs].astype(float)
        np.testing.assert_allclose(found[name], raw - raw.mean(), atol=1e-3, err_msg=name)


def test_each_kind_is_what_its_name_says():
    age, office, _, joined = (PEOPLE[name].to_numpy() for name in PEOPLE)
    found = features([bn.Sender("age"), bn.Receiver("office"), bn.Same("office"), bn.Difference("joined")])
    expected = {
        "sender(age)": age[:, None],
        "receiver(office=Oslo)": office == "Oslo",
        "receiver(office=Rome)": office == "Rome",
        "same(office)": office[:, None] == office,
        "difference(joined)": np.abs(joined[:, None] - joined),
    }
    assert_features(found, expected)
    assert_features(features(bn.Sender("age"), network(False)), {"sender(age)": age[:, None] + age})


def test_a_bare_name_matches_categories_and_gives_a_quantity_all_its_effects():
    assert list(features(["office", "code"])) == ["same(office)", "same(code)"]
    assert list(features("age")) == ["sender(age)", "receiver(age)", "difference(age)"]
    assert list(features("age", network(False))) == ["sender(age)", "difference(age)"]


@pytest.mark.parametrize(
    "values",
    [
        KM.to_numpy(),
        KM.to_numpy().tolist(),
        sparse.csr_array(KM.to_numpy()),
        KM.iloc[::-1, [2, 0, 1, 5, 4, 3]],
        KM.rename(columns=str),
        KM.reindex([*IDS, 99], columns=[99, *IDS]),
        LONG.sample(frac=1, random_state=0)[["km", "target", "source"]],
        LONG.set_axis(["from", "to", "km"], axis=1),
        KM.stack(),
        bn.Network.from_edges(LONG[::-1], directed=True),
    ],
)
def test_a_pair_covariate_follows_the_ids_in_any_form(values):
    assert_features(features(bn.Pair(values, "km")), {"km": KM.to_numpy()})


def test_one_triangle_stands_for_both_unless_the_rest_is_filled():
    kept = KM.to_numpy() * (np.array(IDS)[:, None] < IDS)
    triangle = LONG[LONG["source"] < LONG["target"]]
    assert_features(features(bn.Pair(triangle)), {"km": kept + kept.T})
    assert_features(features(bn.Pair(triangle, fill=0)), {"km": kept})


def test_each_mode_has_its_own_attributes():
    net = bn.Network.from_adjacency(np.array([[1, 0, 1], [0, 1, 1]]), two_mode=True)
    net = net.with_node_data(age=[30, 50, None, None, None], size=[None, None, 4, 9, 20])
    hours = np.array([[1, 2, 3], [5, 8, 13]])

    def both_ways(cross):
        matrix = np.pad(np.broadcast_to(cross, (2, 3)), ((0, 3), (2, 0)))
        return matrix + matrix.T

    expected = {"sender(age)": [[30], [50]], "receiver(size)": [4, 9, 20], "pair": hours}
    found = features(["age", "size", bn.Pair(hours)], net)
    assert_features(found, {name: both_ways(cross) for name, cross in expected.items()}, net.possible())


def test_a_description_keeps_its_values_and_compares_by_them():
    values = KM.to_numpy().copy()
    model = bn.LSM(covariates=[bn.Pair(values)])
    values[0, 1] += 1
    assert model == bn.LSM(covariates=[bn.Pair(KM.to_numpy())]) != bn.LSM(covariates=[bn.Pair(values)])


@pytest.mark.parametrize("covariate", [bn.Sender("age"), bn.Same("age"), bn.Difference("age"), "age"])
def test_a_missing_value_names_its_nodes_and_column(covariate):
    people = PEOPLE.assign(age=PEOPLE["age"].mask(PEOPLE.index.isin([11, 8])))
    with pytest.raises(bn.InputError, match="'age' is missing for 11, 8"):
        features(covariate, network(people=people))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: features("aeg"), "'age', 'office'"),
        (lambda: features(bn.Difference("office")), "bn.Same"),
        (lambda: features(bn.Same("age")), "same for every pair"),
        (lambda: features(["office", bn.Same("office")]), "repeated"),
        (lambda: features([bn.Sender("age"), bn.Receiver("age")], network(False)), "both ends"),
        (lambda: features(bn.Pair(LONG.drop(1))), r"missing for \(7, 3\)\."),
        (lambda: features(bn.Pair(network().hide([(2, 5)]))), r"missing for \(2, 5\)"),
        (lambda: features(bn.Pair(pd.concat([LONG, LONG[1:2].assign(km=0)]))), "more than one value"),
        (lambda: features(bn.Pair(KM), network(False)), "differs between the two ways"),
        (lambda: features(bn.Pair(np.ones((5, 5)))), "has 6 nodes"),
        (lambda: features(bn.Pair(KM.add_prefix("n"))), "the network's nodes are"),
        (lambda: features(bn.Pair(LONG.assign(km="far"))), "must hold numbers"),
        (lambda: bn.Pair("km.csv"), "bn.read"),
        (lambda: bn.Sender(PEOPLE["age"]), "with_node_data"),
        (lambda: bn.LSM(covariates=KM.to_numpy()), "bn.Pair"),
        (lambda: bn.simulate(bn.LSM(covariates="office"), PEOPLE, effect={"office": 1}), r"same\(office\)"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(bn.InputError, match=message):
        make()
