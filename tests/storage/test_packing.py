import datetime
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import bayesnet as bn
from bayesnet.storage import fingerprint, pack, read_groups, unpack, write_groups
from bayesnet.storage.registry import HOMES, find_class
from bayesnet.storage.unpacking import own_parts_from

IDS = {
    "integers": [7, -3, 2**62],
    "huge integers": [2**70, 1, 2],
    "text": ["007", "7", "NA", "nan", "", "北京", "a\0b", "\ud800"],
    "mixed": [1, "1", 2.5, (1, "a"), ((0, 1), 2), frozenset({1, 2}), b"x", datetime.date(2020, 1, 2)],
    "tuples": [(0, 0), (0, 1), (1, 0)],
    "many": [f"n{at}" for at in range(200)],
}


@pytest.fixture
def through_a_file(tmp_path):
    def round_trip(**values):
        write_groups(tmp_path / "values.nc", {"values": pack(**values)})
        return unpack(read_groups(tmp_path / "values.nc")[0]["values"])

    return round_trip


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
def test_ids_keep_their_values_and_types(ids, through_a_file):
    index = pd.Index(ids, tupleize_cols=False, name="node")
    found = through_a_file(ids=index)["ids"]
    pd.testing.assert_index_equal(found, index, exact=True)
    assert list(map(type, found.tolist())) == list(map(type, ids))


@pytest.mark.parametrize("copies", [0, 1, 40])
def test_a_table_keeps_its_types_and_gaps(copies, through_a_file):
    columns = {
        "a/b": [1.5, np.nan, -np.inf],
        "a b": [3, 2, 1],
        7: ["x", None, "NA"],
        "flag": [True, False, True],
        "gaps": pd.array([1, None, 3], dtype="Int64"),
        "maybe": pd.array([True, None, False], dtype="boolean"),
        "level": pd.Categorical(["lo", None, "hi"], ["lo", "hi"], ordered=True),
        "when": pd.to_datetime(["2020-01-01", None, "1800-03-04"]),
        "where": pd.to_datetime(["2020-01-01", None, "2021-07-04"]).tz_localize("Europe/Paris"),
        "long": pd.to_timedelta([1, None, 3], unit="s"),
        "things": [[1, 2], {"k": (1,)}, Decimal("0.1")],
        "objects": pd.Series(["p", "q", "r"], dtype=object),
    }
    table = pd.DataFrame(columns).iloc[[2, 0, 1] * copies]
    found = through_a_file(table=table, column=table["gaps"], nested=table.set_index(["flag", "a b"]))
    pd.testing.assert_frame_equal(found["table"], table)
    pd.testing.assert_series_equal(found["column"], table["gaps"])
    pd.testing.assert_frame_equal(found["nested"], table.set_index(["flag", "a b"]))


def test_arrays_matrices_and_datasets_come_back_exactly(through_a_file):
    random = np.random.default_rng(0)
    shapes = [((), "f4"), ((0, 3), "i8"), ((3, 2), "f4"), ((30, 70), "u1"), ((70, 3), "f2"), ((99,), "?")]
    arrays = [np.asarray(3 * random.random(shape)).astype(dtype) for shape, dtype in shapes]
    matrix = sparse.random_array((40, 30), density=0.2, rng=random)
    dataset = xr.Dataset({"x": (("a", "b"), arrays[3])}, {"a": [f"r{at}" for at in range(30)]}, {"k": 1})
    found = through_a_file(arrays=arrays, matrix=matrix, dataset=dataset, contents=arrays[3])
    for ours, theirs in zip([*found["arrays"], found["contents"]], [*arrays, arrays[3]], strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    np.testing.assert_array_equal(found["matrix"].toarray(), matrix.toarray())
    assert found["dataset"].identical(dataset)


ATOMS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.recursive(ATOMS, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(ATOMS, inner)))
def test_nested_plain_values_come_back(value):
    assert repr(unpack(pack(value=value))["value"]) == repr(value)


def test_a_network_comes_back_whole(through_a_file):
    women = bn.datasets.southern_women().hide([("Evelyn Jefferson", "E1"), ("Flora Price", "E2")])
    weighted = bn.Network.from_edges([("b", "a", 2.5), ("a", "c", -1), ("a", "a", 1)], directed=True)
    for net in women, weighted.with_node_data(age=[30, None, 41]):
        found = through_a_file(net=net)["net"]
        assert found.summary() == net.summary()
        for table in "edges", "unobserved", "node_data":
            pd.testing.assert_frame_equal(getattr(found, table), getattr(net, table))
        np.testing.assert_array_equal(found.modes, net.modes)


def test_an_attribute_with_no_exact_form_is_saved_as_text_and_says_so():
    with pytest.warns(bn.DataNotice, match="Period are saved as text"):
        packed = pack(column=pd.Series(pd.period_range("2020-01", periods=2, freq="M")))
    assert unpack(packed)["column"].tolist() == ["2020-01", "2020-02"]


def test_models_come_back_equal():
    terms = [bn.Intercept(2.0), bn.Distance(3, bn.Learned(2.0))]
    models = [
        bn.NESBM(4, 3, reciprocity=True, priors=bn.Priors(within=1.5)),
        bn.Model(terms, bn.Reciprocal()),
    ]
    assert unpack(pack(models=models))["models"] == models


@pytest.mark.parametrize("name", ["os.system", "fit", "datasets", "InputError", "__class__", "Term"])
def test_a_file_can_name_only_registered_classes(name):
    forged = xr.Dataset({"contents": json.dumps({"x": {"kind": "record", "class": name, "fields": {}}})})
    with pytest.raises(bn.InputError, match="does not have"):
        unpack(forged)


def test_every_registered_class_exists():
    assert [name for name in HOMES if find_class(name) is None] == []


@dataclass(frozen=True, eq=False)
class Own(bn.Term):
    weights: np.ndarray


def test_a_users_term_must_be_handed_back_with_the_same_settings():
    packed = pack(model=bn.Model([bn.Intercept(), Own(np.arange(100.0))]))
    with own_parts_from(Own(np.arange(100.0) + 1)), pytest.raises(bn.InputError, match="uses Own"):
        unpack(packed)
    again = Own(np.arange(100.0))
    with own_parts_from(bn.Model([again])):
        assert unpack(packed)["model"].terms == (bn.Intercept(), again)


def test_fingerprints_tell_values_apart_and_agree_between_processes():
    net = bn.datasets.les_miserables()
    variants = [net, net.hide([("Napoleon", "Valjean")]), net.hide([("Myriel", "Valjean")]), 1, 1.0, "1"]
    assert len(set(map(fingerprint, variants))) == len(variants)
    code = "from bayesnet.storage import fingerprint; print(fingerprint({'a', 'b', 'c', 'd', 'e'}))"
    other = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "5"})
    assert other.decode().strip() == fingerprint(set("edcba"))
