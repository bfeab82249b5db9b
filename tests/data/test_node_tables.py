import pandas as pd
import pytest

from bayesnet.data import Network
from bayesnet.errors import DataNotice, InputError

EDGES = "from,to\n3,1\n1,3\n1,2\n"
MATRIX = "0 1 0\n1 0 1\n0 0 0\n"


@pytest.mark.parametrize(
    "text",
    [
        "id,age\n2,20.5\n9,90\n1,10\n3,30\n",
        "Staff list\n\nage;ID\n20,5;2\n90;9\n10;1\n30;3\n",
        "person\tage\n2\t20.5\n9\t90\n1\t10\n3\t30\n",
        '"","name","age"\n"1",2,20.5\n"2",9,90\n"3",1,10\n"4",3,30\n',
        "2 20.5\n9 90\n1 10\n3 30\n",
    ],
)
def test_a_node_table_gives_order_isolates_and_attributes(text, read_text, saved, ties):
    net = read_text(EDGES, nodes=saved(text, "nodes.csv"))
    assert list(net.node_data.iloc[:, -1].items()) == [(2, 20.5), (9, 90), (1, 10), (3, 30)]
    assert set(ties(net)) == {(3, 1), (1, 3), (1, 2)}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"age": [20, 10, 30]}, index=[2, 1, 3]),
        pd.DataFrame({"age": [20, 10, 30], "Id": ["2", "1", "3"]}),
        pd.DataFrame({"who": [2, 1, 3], "age": [20, 10, 30]}),
        pd.DataFrame({"age": [10, 20, 30]}, index=pd.RangeIndex(1, 4)),
    ],
)
def test_tables_in_memory(table, read_text):
    assert read_text(EDGES, nodes=table).node_data["age"].to_dict() == {1: 10, 2: 20, 3: 30}


def test_an_id_column_wins_over_the_row_count():
    net = Network.from_edges([(0, 1), (1, 2)], nodes=pd.DataFrame({"who": [2, 0, 1], "age": [20, 0, 10]}))
    assert net.node_data["age"].to_dict() == {2: 20, 0: 0, 1: 10}


def test_ties_may_name_the_labels(read_text, saved):
    net = read_text("Al,Bo\n", nodes=saved("Id,Label\n1,Bo\n2,Al\n", "nodes.csv"))
    assert net.node_data["Id"].to_dict() == {"Bo": 1, "Al": 2}


def test_gaps_stay_missing_and_codes_stay_text(read_text, saved):
    text = "id,age,zip,country,town\n1,,02134,NA,Oslo\n2,NA,10001,ZA,NA\n3,04,10002,,Rome\n"
    data = read_text(EDGES, nodes=saved(text, "nodes.csv")).node_data
    assert data.astype(object).fillna(-1).to_dict("list") == {
        "age": [-1, -1, 4],
        "zip": ["02134", "10001", "10002"],
        "country": ["NA", "ZA", -1],
        "town": ["Oslo", -1, "Rome"],
    }


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("id,age\n1,10\n2,20\n", "no row for '3'"),
        ("id,age\n1,10\n2,about 20\n3,30\n", "'age' is kept as text.*line 3"),
    ],
)
def test_doubtful_tables_are_pointed_out(text, notice, read_text, saved):
    with pytest.warns(DataNotice, match=notice):
        assert read_text(EDGES, nodes=saved(text, "nodes.csv")).n_nodes == 3


@pytest.mark.parametrize(
    ("text", "ages"),
    [
        ("name,age\nc,1\na,2\nb,3\n", {"c": 1, "a": 2, "b": 3}),
        ("id,age\n3,30\n1,10\n2,20\n", {1: 10, 2: 20, 3: 30}),
        ("name,age\nc,0\na,2\nb,1\n", {"c": 0, "a": 2, "b": 1}),
        ("age,office\n30,x\n30,y\n40,x\n", {0: 30, 1: 30, 2: 40}),
    ],
)
def test_a_table_names_the_rows_of_a_bare_matrix(text, ages, read_text, saved):
    net = read_text(MATRIX, nodes=saved(text, "nodes.csv"))
    assert list(net.node_data["age"].items()) == list(ages.items())
    assert net.adjacency().toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("network", "text", "cause"),
    [
        (EDGES, "id,age\n1,10\n1,20\n", "nodes.csv: 1 is repeated"),
        (EDGES, "id,age\nx,10\ny,20\n", "lists 'x', 'y', but"),
        (EDGES, "id,age\n1,10\n,20\n", "line 3: .* no id"),
        (EDGES, "id,age\n", "no rows"),
        (MATRIX, "id,age\n1,10\n2,20\n", "2 rows for 3"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(network, text, cause, read_text, saved):
    with pytest.raises(InputError, match=cause):
        read_text(network, nodes=saved(text, "nodes.csv"))
