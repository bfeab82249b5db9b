import pytest

from bayesnet.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "DL N=3\nLABELS:\na,b,c\nDATA:\n0 1 0 1 0\n1 0 0 0",
        'dl n = 3, format = fm\nrow labels:\n"a" b c\ncolumn labels:\nc b a\ndata:\n0 1 0\n1 0 1\n0 0 0',
        "dl n 3 diagonal = absent\nlabels:\na b c\ndata:\n1 0\n1 1\n0 0",
        "dl n=3\nlabels embedded\ndata:\n  a b c\na 0 1 0\nb 1 0 1\nc 0 0 0",
        "dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b\nb a 1\nb c",
        "dl n=3\nlabels:\na,b,c\nformat=el1\ndata:\n1 2\n2 1\n2 3",
        "dl\nn=3\nformat = nodelist1\nlabels embedded\ndata:\na b\nb a c\nc",
    ],
)
def test_layouts(text, read_text, ties):
    assert ties(read_text(text)) == {("a", "b"): 1, ("b", "a"): 1, ("b", "c"): 1}


@pytest.mark.parametrize(
    "rest", ["lowerhalf\ndata:\n0\n2 0\n0 3 0", "upperhalf diagonal absent\ndata:\n2 0\n3"]
)
def test_halves_are_undirected(rest, read_text, ties):
    net = read_text(f"dl n=3 format={rest}")
    assert ties(net) == {(1, 2): 2, (2, 3): 3} and not net.directed


@pytest.mark.parametrize(
    "rest",
    ["data:\n0 1\n0 0\n0 0\n5 0", "format=edgelist1\ndata:\n1 2 1\n!\n2 1 5"],
    ids=["matrices", "lists"],
)
def test_stacked_relations(rest, read_text, ties):
    text = f"dl n=2 nm=2\nmatrix labels:\nlikes,fears\n{rest}"
    with pytest.raises(InputError, match="'likes', 'fears'"):
        read_text(text)
    assert ties(read_text(text, network="fears", directed=True)) == {(2, 1): 5}


@pytest.mark.parametrize(
    "rest",
    [
        "row labels:\na b\ncol labels:\nx y z\ndata:\n1 1 0\n0 0 1",
        "format=edgelist2\nlabels embedded\ndata:\na x\na y\nb z",
        "format=nodelist2\nrow labels embedded\ncolumn labels embedded\ndata:\na x y\nb z",
    ],
)
def test_two_mode(rest, read_text, ties):
    net = read_text(f"dl nr=2, nc=3\n{rest}")
    assert set(ties(net)) == {("a", "x"), ("a", "y"), ("b", "z")} and net.modes.sum() == 3


def test_labels_with_spaces_one_a_line(read_text):
    assert read_text("dl n=2\nlabels:\nAl Li\nBo\ndata:\n0 1 0 0").nodes.tolist() == ["Al Li", "Bo"]


def test_missing_values(read_text):
    assert len(read_text("dl n=3\ndata:\n0 1E+38 1\n. 0 0\n0 1 0", directed=True).unobserved) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dl n=1000000000\ndata:\n0", "limit"),
        ("dl n=1000000\ndata:\n0", "more than the file holds"),
        ("dl n=2\ndata:\n0 1 1", "4 values should follow, and 3 do"),
        ("dl n=2\n0 1 1 0", "data:"),
        ("dl n=2\nlabels:\na b c\ndata:\n0 1 1 0", "3 row labels where it declares 2"),
        ("dl n=2 format=edgelist1\ndata:\n1 3", 'line 3: "3" is not one of the 2'),
        ("dl n=2 format=blockmatrix\ndata:\n", "blockmatrix is not read"),
    ],
)
def test_bad_files_are_refused_with_the_cause(text, cause, read_text):
    with pytest.raises(InputError, match=cause):
        read_text(text)
