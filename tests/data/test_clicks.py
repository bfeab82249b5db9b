import gzip
import warnings
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import bayesnet as bn

START = 1_700_000_000
CLICKS = [
    ("ann", "home", 0),
    ("bob", "home", 5),
    ("ann", "news", 10),
    ("bob", "news", 35),
    ("ann", "news", 70),
    ("ann", "NA", 100),
    ("ann", "home", 100 + 1801),
    ("ann", "007", 100 + 1801 + 1800),
]
JUMPS = {("home", "news"): 2, ("news", "NA"): 1, ("home", "007"): 1}
COLUMNS = {"user": "user", "item": "page", "time": "time"}


def table(spell=lambda seconds: seconds):
    return pd.DataFrame(
        [(user, page, spell(START + at)) for user, page, at in CLICKS], columns=[*COLUMNS.values()]
    )


def jumps(net):
    return {(source, target): weight for source, target, weight in net.edges.itertuples(index=False)}


def date(pattern):
    return lambda seconds: pd.Timestamp(seconds, unit="s").strftime(pattern)


@pytest.mark.parametrize(
    "spell",
    [
        int,
        lambda seconds: seconds * 1000,
        lambda seconds: seconds * 10**9,
        lambda seconds: seconds + 0.25,
        lambda seconds: pd.Timestamp(seconds, unit="s", tz="UTC").tz_convert("Asia/Tokyo"),
        lambda seconds: (
            pd.Timestamp(seconds, unit="s", tz="UTC").tz_convert(f"Etc/GMT+{seconds % 7}").isoformat()
        ),
        date("%d.%m.%Y %H:%M:%S"),
        date("%m/%d/%Y %I:%M:%S %p"),
        date("%Y%m%d%H%M%S"),
        date("[%d/%b/%Y:%H:%M:%S +0000]"),
    ],
)
@pytest.mark.parametrize("saved", [False, True])
def test_every_spelling_of_time_gives_the_same_jumps_and_dwell(spell, saved, tmp_path):
    log = table(spell).sample(frac=1, random_state=0)
    if saved:
        log.to_csv(log := tmp_path / "log.csv", index=False)
    net = bn.read_clicks(log, **COLUMNS)
    assert net.directed
    assert jumps(net) == JUMPS
    assert net.node_data["clicks"].to_dict() == {"007": 1, "NA": 1, "home": 3, "news": 3}
    np.testing.assert_allclose(net.node_data["dwell"], [np.nan, np.nan, 10 + 30 + 1800, 60 + 30])
    assert net.node_data.loc["news", "mean_dwell"] == 45


@pytest.mark.parametrize("seed", range(5))
def test_jumps_match_a_plain_count(seed):
    random = np.random.default_rng(seed)
    log = pd.DataFrame(random.integers([4, 3, 9], size=(200, 3)), columns=["user", "session", "page"])
    log["time"] = START + 97 * random.permutation(200)
    for session in (None, "session"):
        expected = Counter()
        for _, visit in log.sort_values("time").groupby(["user", session] if session else "user"):
            for first, second in pairwise(visit.itertuples()):
                if first.page != second.page and (session or second.time - first.time <= 300):
                    expected[first.page, second.page] += 1
        assert jumps(bn.read_clicks(log, **COLUMNS, session=session, idle="5min")) == expected


def test_a_visit_continues_across_files(tmp_path):
    log = table()
    log[::2].to_csv(tmp_path / "a.csv", index=False, sep=";")
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(log[1::2].iloc[:, ::-1].to_csv(index=False).encode()))
    log[:0].to_csv(tmp_path / "c.csv", index=False)
    for paths in (tmp_path, tmp_path / "*.csv*", [*tmp_path.iterdir(), tmp_path / "a.csv"]):
        assert jumps(bn.read_clicks(paths, **COLUMNS)) == JUMPS


@pytest.mark.parametrize("header", [False, True])
def test_columns_by_position(header, tmp_path):
    table().to_csv(tmp_path / "log.csv", index=False, header=header)
    assert jumps(bn.read_clicks(tmp_path / "log.csv", user=0, item=1, time=2)) == JUMPS


def test_urls_become_sites_and_no_jump_passes_a_click_without_one():
    urls = [
        "https://A.org/x?u=http://z.net",
        "a.org:8080/y",
        "http://me@b.org",
        "about:blank",
        "c.org",
        "//a.org",
    ]
    log = pd.DataFrame({"user": 1, "page": urls, "time": START + np.arange(6)})
    with pytest.warns(bn.DataNotice, match="1 click.* no host"):
        assert jumps(bn.read_clicks(log, **COLUMNS, sites=True)) == {
            ("a.org", "b.org"): 1,
            ("c.org", "a.org"): 1,
        }


def test_anonymous_clicks_join_only_within_a_session():
    log = pd.DataFrame({"user": ["NA", "u", "NA", None], "visit": [1, 1, None, None], "page": [1, 2, 3, 4]})
    with pytest.warns(bn.DataNotice, match="2 click.* neither"):
        net = bn.read_clicks(log.assign(time=START + np.arange(4)), **COLUMNS, session="visit")
    assert jumps(net) == {(1, 2): 1}


def test_a_last_gap_that_never_varies_is_no_dwell_time():
    clicks = [
        (user, page, START + at)
        for user in range(1, 61)
        for page, at in zip("abc", (-user, 0, 30), strict=True)
    ]
    with pytest.warns(bn.DataNotice, match="exactly 30 s"):
        net = bn.read_clicks(pd.DataFrame(clicks, columns=[*COLUMNS.values()]), **COLUMNS)
    np.testing.assert_allclose(net.node_data["mean_dwell"], [30.5, np.nan, np.nan])


@pytest.mark.parametrize(
    ("times", "settings", "message"),
    [
        (["01/02/2024 10:00", "01/02/2024 10:05"], {}, "line 2: .* day or the month first"),
        (["2024-02-01 10:00", "yesterday"], {}, 'line 3: "yesterday" is not a date'),
        ([START, ""], {}, "line 3: .* is no time"),
        ([START, "soon"], {}, 'line 3: "soon" is not a number'),
        (["1.7E+12", "1.7E+12"], {}, "rounded by a spreadsheet"),
        ([45376.5, 45376.51], {}, "a spreadsheet's days"),
        ([START, START * 1000], {}, "mixed seconds and milliseconds"),
        ([START, START + 9000], {}, "no jump"),
        ([START, START + 1], {"item": "url"}, "item='url' is not among the columns"),
        ([START, START + 1], {"idle": 30}, "not a duration"),
        ([START, START + 1], {"unit": "years"}, "Choose from"),
        ([START, START + 1], {"user": None}, "Give user="),
    ],
)
def test_mistakes_are_named(times, settings, message, tmp_path):
    (tmp_path / "log.csv").write_text(f"user,page,time\nu,a,{times[0]}\nu,b,{times[1]}\n")
    with pytest.raises(bn.InputError, match=message):
        bn.read_clicks(tmp_path / "log.csv", **COLUMNS | settings)


def test_time_format_settles_the_order_of_day_and_month():
    log = pd.DataFrame({"user": 1, "page": ["a", "b"], "time": ["01/02/2024", "02/01/2024"]})
    for pattern, jump in (("%d/%m/%Y", ("b", "a")), ("%m/%d/%Y", ("a", "b"))):
        assert jumps(bn.read_clicks(log, **COLUMNS, idle=None, time_format=pattern)) == {jump: 1}


def test_hiding_a_tie_takes_its_clicks_and_dwell_along():
    hidden = bn.read_clicks(table(), **COLUMNS).hide([("home", "007"), ("news", "NA")])
    assert jumps(hidden) == {("home", "news"): 2}
    assert len(hidden.unobserved) == 2
    assert hidden.node_data["clicks"].tolist() == [0, 0, 2, 3]
    np.testing.assert_allclose(hidden.node_data["dwell"], [np.nan, np.nan, 40, 60])


def test_a_split_by_time_trains_on_the_earlier_log_alone():
    random = np.random.default_rng(0)
    log = pd.DataFrame({"user": random.integers(5, size=300), "page": random.integers(12, size=300)})
    log["time"] = START + 10 * np.arange(300)
    net = bn.read_clicks(log, **COLUMNS)
    train, test, _ = net.split_by_time(0.3)
    cuts = (bn.read_clicks(log[:count], **COLUMNS) for count in range(280, 20, -1))
    earlier = next(cut for cut in cuts if cut.n_edges == train.n_edges)
    assert jumps(train) == jumps(earlier)
    pd.testing.assert_frame_equal(train.node_data, earlier.node_data)
    assert set(zip(test.sources, test.targets, strict=True)) == jumps(net).keys() - jumps(train).keys()
    assert test.sources.size == pytest.approx(0.3 * net.n_edges, abs=1)


def test_diginetica(shared_data):
    path = shared_data / "diginetica_sample/sample_train-item-views.csv"
    net = bn.read_clicks(
        path, user="user_id", session="session_id", item="item_id", time="timeframe", unit="ms"
    )
    assert (net.n_nodes, net.n_edges) == (7139, 8873 - 609)
    assert "loops set aside: 609" in net.summary()


@pytest.mark.thorough
def test_globo(shared_data):
    columns = {
        "user": "user_id",
        "session": "session_id",
        "item": "click_article_id",
        "time": "click_timestamp",
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.DataNotice)
        net = bn.read_clicks(shared_data / "globo_clicks", **columns)
    assert (net.n_nodes, net.n_edges, net.edges["weight"].sum()) == (16_998, 122_969, 582_469)
    assert net.timed_jumps()[2].size == 263_906
