import bz2
import gzip
import lzma
import unicodedata
import zipfile
from itertools import pairwise

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesnet.data import read
from bayesnet.data.formats import files
from bayesnet.errors import DataNotice, InputError

CLEAN = "source,target,weight\nJosé,New York,1.5\nNew York,José,1250.25\nNA,007,3\n"
EXPECTED = {("José", "New York"): 1.5, ("New York", "José"): 1250.25, ("NA", "007"): 3}
BODY = CLEAN.partition("\n")[2]

FORMS = {
    "clean": CLEAN,
    "no header": BODY,
    "unusual header": "Seller,Buyer,Tonnes\n" + BODY,
    "commented header": "# source,target,weight\n" + BODY,
    "capitals": "SOURCE, Target ,Weight\n" + BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "thousands": CLEAN.replace("1250.25", '"1,250.25"'),
    "spaces": CLEAN.replace("New York", '"New York"').replace(",", "   "),
    "spaces and decimal commas": BODY.replace("New York", '"New York"').replace(",", " ").replace(".", ","),
    "bare returns": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n", "\r\n,,\r\n\r\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "title": "Trade, 1994\nFrom the survey\n\n" + CLEAN,
    "padded title": "Trade,,\nSeller,Buyer,Tonnes\n" + BODY,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "joined files": CLEAN.replace("NA,", "source,target,weight\nNA,"),
    "other order": "weight,to,from\n1.5,New York,José\n1250.25,José,New York\n3,007,NA\n",
    "R csv": '"","a1","a2","w"\n"1","José","New York",1.5\n"2","New York","José",1250.25\n"3","NA","007",3\n',
    "R table": '"from" "to" "n"\n"1" "José" "New York" 1.5\n"2" "New York" "José" 1250.25\n"3" NA 007 3\n',
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_clean_result(form, read_text, ties):
    net = read_text(FORMS[form])
    assert ties(net) == EXPECTED
    assert net.nodes.tolist() == ["José", "New York", "NA", "007"]


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(ending, module, saved, ties):
    packed = module.compress(CLEAN.encode())
    assert ties(read(saved(packed, f"a [1].csv.{ending}"))) == EXPECTED
    with pytest.raises(InputError, match="cannot be opened"):
        read(saved(packed[:-9], f"cut.csv.{ending}"))


def test_a_zip_must_hold_one_file(tmp_path, ties):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data/a.csv", CLEAN)
        archive.writestr("__MACOSX/data/._a.csv", "")
    assert ties(read(path)) == EXPECTED
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", CLEAN)
    with pytest.raises(InputError, match="holds 2 files"):
        read(path)


def test_unpacking_stops_at_the_limit(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        read(saved(gzip.compress(b"1 2\n" * 1000), "a.gz"))


def test_a_workbook_with_edges_and_nodes(tmp_path, ties):
    book = openpyxl.Workbook()
    book.active.title = "Nodes"
    for row in [("Id", "Age"), ("NA", 30), (7, 40), ("José", 50), ("New York", 60)]:
        book.active.append(row)
    book.active["A3"].number_format = "000"
    sheet = book.create_sheet("Ties")
    for row in [
        ("Trade",),
        (),
        ("From", "To", "Weight"),
        *((*pair, value) for pair, value in EXPECTED.items()),
    ]:
        sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    net = read(path, nodes=path)
    assert ties(net) == EXPECTED
    assert net.node_data["Age"].to_dict() == {"NA": 30, "007": 40, "José": 50, "New York": 60}


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("NA,ZA\nnan,null\n007,7\n", ["NA", "ZA", "nan", "null", "007", "7"]),
        ("10 -2\n-2\t0\n", [10, -2, 0]),
        ("1,2\n2,1.0\n", ["1", "2", "1.0"]),
        ("9007199254740993 9007199254740992\n", [9007199254740993, 9007199254740992]),
        ("#metoo,#timesup\n# a comment\n#metoo,C#\n", ["#metoo", "#timesup", "C#"]),
        ("#comment\n1 2\n#second part\n2 3\n", [1, 2, 3]),
        ("n1,n2\nn3,n4\n", ["n1", "n2", "n3", "n4"]),
        ("person1,person2\nAl,Bo\n", ["Al", "Bo"]),
        ("u v\n5 6\n", [5, 6]),
        ("Trade of some year\n5 6\n6 7\n", [5, 6, 7]),
        ("0 1\n1 2\n", [0, 1, 2]),
        ("1 2 5\n2 3 1\n3 4 2\n", [1, 2, 3, 4]),
        ("a,1\nb,2\nb,1\n", ["a", "1", "b", "2"]),
        ('Al "Ace" Li\tBo\n', ['Al "Ace" Li', "Bo"]),
        ("Иван,李\n李,Ελένη\n", ["Иван", "李", "Ελένη"]),
    ],
)
def test_ids_stay_as_written(text, nodes, read_text):
    assert read_text(text).nodes.tolist() == nodes


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.text("ab é,;\"'#7", min_size=1, max_size=5).map(lambda name: f"x{name}y"), min_size=2, unique=True
    ),
    st.sampled_from(",;\t"),
)
def test_what_pandas_writes_is_read_back(tmp_path_factory, ties, names, separator):
    table = pd.DataFrame({"source": names[:-1], "target": names[1:], "weight": 0.5})
    table.to_csv(path := tmp_path_factory.mktemp("csv") / "a.csv", sep=separator, index=False)
    assert ties(read(path, directed=True)) == dict.fromkeys(pairwise(names), 0.5)


def test_what_networkx_writes_is_read_back(tmp_path, ties):
    graph = nx.DiGraph([(1, 2, {"kind": "a b", "weight": 2.5}), (2, 1, {})])
    nx.write_edgelist(graph, tmp_path / "a")
    assert ties(read(tmp_path / "a")) == {(1, 2): 2.5, (2, 1): 1}


def test_columns_can_be_chosen(read_text, ties):
    text = "year,buyer,seller,kg,euro\n1994,a,b,2,30\n1995,a,b,3,40\n"
    assert ties(read_text(text, source="Seller", target="buyer", weight="euro", directed=True)) == {
        ("b", "a"): 70
    }
    assert ties(read_text("1 2 9\n1 2 9\n", source=1, target=0, weight=False, directed=True)) == {(2, 1): 1}
    with pytest.raises(InputError, match=r"weight='usd' is not among.*'euro'"):
        read_text(text, weight="usd")


@pytest.mark.parametrize(
    "text", ["source,target,year\na,b,1994\n", "1 2 1082040961\n", "a,b,friend\nb,c,foe\n"]
)
def test_times_and_words_are_not_weights(text, read_text):
    net = read_text(text)
    assert not net.weighted and "not used" in net.summary()


def test_an_empty_weight_is_unobserved_and_one_left_off_is_one(read_text, ties):
    assert read_text("source,target,weight\na,b,\nb,c,2\n").unobserved.to_numpy().tolist() == [["a", "b"]]
    assert ties(read_text("1 2\n2 3 4\n3 5\n")) == {(1, 2): 1, (2, 3): 4, (3, 5): 1}


@pytest.mark.parametrize(
    ("text", "directed", "n_edges"),
    [
        ("Source,Target,Type\na,b,Directed\n", True, 1),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", True, 3),
        ("% asym unweighted\n1 2\n", True, 1),
        ("% sym unweighted\n1 2\n2 1\n2 3\n", False, 2),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", False, 3),
        (
            "# Directed graph (each unordered pair of nodes is saved once)\n# FromNodeId\tToNodeId\n1\t2\n",
            True,
            1,
        ),
        ("# Undirected graph: a.txt\n1\t2\n2\t1\n2\t3\n", False, 2),
    ],
)
def test_declared_direction_yields_only_to_the_argument(text, directed, n_edges, read_text):
    net = read_text(text)
    assert (net.directed, net.n_edges) == (directed, n_edges)
    assert read_text(text, directed=not directed).directed != directed


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("from,to\nAna,Bo\nANA,Cy\n", "'Ana', 'ANA' are read as different nodes"),
        ("Survey\n" + CLEAN, '"Survey" above it is taken as a title'),
        ("boss,aide\n" + "a,b\nb,c\nc,a\n" * 3, "If it is a header"),
    ],
)
def test_doubtful_readings_are_pointed_out(text, notice, read_text):
    with pytest.warns(DataNotice, match=notice):
        read_text(text, directed=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("source,target\n", "no nodes"),
        ("a\nb\n", "two columns"),
        ("target,weight\na,1\n", "two columns"),
        (CLEAN + "\na,b,n/a\n", r'network.txt, line 6: "n/a" is not a number'),
        (CLEAN + "Total,,9\n", "line 5: a tie needs two nodes"),
        (CLEAN + "a,b,1,5\n", "line 5: 4 cells"),
        (CLEAN + '"a,b,1\nc,d,2\n', "line 5: .* quotes"),
        ("from;to;weight\na;b;1,250\n", "line 2: .* decimal comma or a thousands"),
        ("1 2 3 4 5\n2 6 7\n3 8\n", "source="),
        (b"\x89PNG\0\0\0\x01", "not text"),
        ('{"nodes": [], "links": []}', "does not read this format"),
    ],
)
def test_bad_files_are_refused_with_the_cause(text, cause, read_text):
    with pytest.raises(InputError, match=cause):
        read_text(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone.csv: .*No such file"):
        read(tmp_path / "gone.csv")
