import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from bayesnet.data import read
from bayesnet.errors import DataNotice, InputError


def random_matrix(size):
    matrix = np.random.default_rng(size).integers(0, 4, (size, size))
    np.fill_diagonal(matrix, 0)
    matrix[0, 1], matrix[1, 0] = 2, 0
    return matrix


@pytest.mark.parametrize("size", [3, 4, 9])
@pytest.mark.parametrize("names", ["abcdefghi", range(9), range(1, 10), range(90, 0, -10)])
@pytest.mark.parametrize("corner", [None, "name", False])
def test_named_matrices_match_columns_to_rows(size, names, corner, read_text):
    names, matrix = list(names)[:size], random_matrix(size)
    frame = pd.DataFrame(matrix, index=names, columns=names).iloc[:, ::-1]
    net = read_text(frame.to_csv(index_label=corner), directed=True)
    assert net.nodes.tolist() == names
    assert (net.adjacency().toarray() == matrix).all()


@pytest.mark.parametrize("size", [3, 4, 9])
@pytest.mark.parametrize(
    ("letters", "header", "index"),
    [(True, True, False), (True, False, True), (False, True, False), (False, False, False)],
)
def test_matrices_with_names_on_one_side_or_none(size, letters, header, index, read_text):
    names, matrix = list("abcdefghi" if letters else range(9))[:size], random_matrix(size)
    net = read_text(
        pd.DataFrame(matrix, names, names).to_csv(sep=" ", header=header, index=index), directed=True
    )
    assert net.nodes.tolist() == names
    assert (net.adjacency().toarray() == matrix).all()


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,1,0\nb,1,0,2.5\nc,0,0,0\n",
        "Advice;;;\n;A;B;C\na;-;1;0\nb;1;-;2,5\nc;0;0;-\n",
        ",a,b,c\na,,1,\nb,1,,2.5\nc,,,\n",
        "c,a,,b\n0,0,a,1\n2.5,1,b,0\n0,0,c,0\n",
        ",a,b,c,remark\na,0,1,0,fine\nb,1,0,2.5,fine\nc,0,0,0,late\n",
        '"","V1","V2","V3"\n"a",0,1,0\n"b",1,0,2.5\n"c",0,0,0\n',
        "   a  b    c\na  0  1  0.0\nb  1  0  2.5\nc  0  0  0.0\n",
        "\ta\tb\tc\na\t0\t1\t0\nb\t1\t0\t2.5\nc\t0\t0\t0\n",
    ],
)
def test_matrices_as_people_save_them(text, read_text, ties):
    net = read_text(text)
    assert ties(net) == {("a", "b"): 1, ("b", "a"): 1, ("b", "c"): 2.5}
    assert net.unobserved.empty and "loops set aside: 0" in net.summary()


def test_names_that_r_has_mangled(read_text, ties):
    assert ties(read_text(",X7,a.b\n7,0,1\na b,2,0\n")) == {("7", "a b"): 1, ("a b", "7"): 2}


def test_missing_cells_are_unobserved(read_text):
    net = read_text(",a,b,c\na,0,1,1\nb,NA,NA,\nc,0,1,0\n", directed=True)
    assert net.unobserved.to_numpy().tolist() == [["b", "a"], ["b", "c"]]


def test_a_triangle_is_a_whole_undirected_network(read_text, ties):
    net = read_text(",a,b,c\na,0\nb,2,0\nc,0,3,0\n")
    assert ties(net) == {("a", "b"): 2, ("b", "c"): 3}
    assert not net.directed and net.unobserved.empty


def test_different_names_on_rows_and_columns_are_two_modes(read_text, ties):
    with pytest.warns(DataNotice, match="two-mode"):
        net = read_text("who,E1,E2,E3\nAl,1,0,1\nBo,0,1,0\n")
    assert ties(net) == {("Al", "E1"): 1, ("Al", "E3"): 1, ("Bo", "E2"): 1}
    assert net.modes.tolist() == [False, False, True, True, True]


def test_totals_are_pointed_out(read_text):
    with pytest.warns(DataNotice, match="'Total' is read as a node"):
        read_text(",a,b,Total\na,0,1,1\nb,2,0,2\nTotal,2,1,3\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 0 1\n1 0 0 0\n0 1 0 0\n", "3 rows and 4 columns"),
        (",a,b\na,0,1\nb,1,0\nTotal,1,1\n", "Only one side has 'Total'"),
        (",a,b,c\na,0,1,0\nb,1,0,?\nc,0,0,0\n", r'line 3: "\?" is not a number'),
        (",a,a,c\na,0,1,0\na,1,0,1\nc,0,0,0\n", "'a' is repeated"),
        (",a,b,c\na,0,1,0\nb,1,0\nc,0,1,0\n", "line 3: .*cut short"),
        ("%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n1 2 1\n", "limit"),
        (
            "%%MatrixMarket matrix coordinate real general\n9 9 9000000000\n1 2 1\n",
            "more than the file holds",
        ),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 1\n", "not valid Matrix Market"),
    ],
)
def test_bad_matrices_are_refused_with_the_cause(text, cause, read_text):
    with pytest.raises(InputError, match=cause):
        read_text(text)


@pytest.mark.parametrize("store", [np.array, scipy.sparse.coo_array])
@pytest.mark.parametrize("symmetric", [True, False])
def test_matrix_market(store, symmetric, tmp_path):
    matrix = random_matrix(6) + symmetric * random_matrix(6).T
    scipy.io.mmwrite(tmp_path / "a.mtx", store(matrix), symmetry="symmetric" if symmetric else "general")
    net = read(tmp_path / "a.mtx")
    assert (net.adjacency().toarray() == matrix).all() and net.directed != symmetric
    assert net.nodes.tolist() == [1, 2, 3, 4, 5, 6]


def test_matlab_asks_which_square_matrix(tmp_path):
    matrix, path = random_matrix(6), tmp_path / "a.mat"
    scipy.io.savemat(path, {"A": scipy.sparse.csc_array(matrix), "B": matrix.T, "group": np.ones((6, 2))})
    with pytest.raises(InputError, match=r"holds 2 networks.*'A', 'B'"):
        read(path)
    assert (read(path, network="A").adjacency().toarray() == matrix).all()
    scipy.io.savemat(path, {"Problem": {"name": "a", "A": scipy.sparse.csc_array(matrix)}})
    assert (read(path).adjacency().toarray() == matrix).all()


def test_a_bare_symmetric_matrix_keeps_its_first_row(read_text):
    matrix = np.abs(np.subtract.outer(*[np.arange(6) ** 2] * 2))
    net = read_text(pd.DataFrame(matrix).to_csv(header=False, index=False))
    assert (net.adjacency().toarray() == matrix).all()
