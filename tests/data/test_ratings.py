import warnings

import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.data.metapaths import derive_metapaths, metapath_steps
from bayesnet.data.ratings import as_ratings

ROWS = [(196, 242, 3.5), (186, 302, 1.0), (196, 302, 5.0), (22, 377, 0.5)]


def rows(ratings):
    return list(ratings.table.itertuples(index=False, name=None))


def links(ratings, at=0):
    _, side, pairs, values = ratings.relations[at]
    ids = ratings.users if side == "user" else ratings.items
    return {(ids[holder], (ids if values is None else values)[value]) for holder, value in pairs}


def lines(form, header=""):
    return header + "".join(form.format(*row, comma=str(row[2]).replace(".", ",")) for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        lines("{}\t{}\t{}\t881250949\n"),
        lines("{}::{}::{}::881250949\n"),
        lines("{},{},{},881250949\r\n", "userId,movieId,rating,timestamp\r\n"),
        lines("{comma};{1};{0}\n", "\ufeffStars;Business ID;User ID\n"),
        lines("1,{},{},{}\n", ",who,what,how much\n"),
        lines("{},{},{}\n", "Ratings, spring\nuser,item,rating\n".replace(",", "", 1)),
    ],
)
def test_files_as_people_save_them(saved, content):
    assert rows(bn.read_ratings(saved(content))) == ROWS


def test_ids_stay_as_typed_and_columns_can_be_named(saved):
    path = saved("a,b,c,d\nx,NA,007,-1\ny,nan,7,1\n")
    with pytest.raises(bn.InputError, match="pass user=, item= and rating="):
        bn.read_ratings(path)
    assert rows(bn.read_ratings(path, user="b", item="c", rating=3)) == [("NA", "007", -1), ("nan", "7", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,item,rating\n1,2,3\n1,3,good\n", 'line 3: "good" is not a number'),
        ("user,item,rating\n1,,3\n", "line 2: the item is empty"),
        ("user,item,rating\n", "no ratings"),
        ("1,2\n3,4\n", "hold the"),
        ("1 2 881250949 3\n", "too large for a rating"),
    ],
)
def test_mistakes_name_their_place(saved, content, message):
    with pytest.raises(bn.InputError, match=message):
        bn.read_ratings(saved(content))


def test_repeats_and_blanks_are_set_aside_and_counted():
    ratings = bn.Ratings.from_frame([*ROWS, (196, 242, 0), (22, 377, None)])
    assert rows(ratings) == [*ROWS[1:], (196, 242, 0)]
    assert "without a rating set aside: 1" in ratings.summary() and "pair set aside: 1" in ratings.summary()


def test_the_scale_comes_from_the_ratings_at_hand():
    ratings = as_ratings(np.array(ROWS))
    assert ratings.levels.tolist() == [0.5, 1, 3.5, 5] and ratings.users.dtype.kind == "i"
    assert ratings.take([2, 0]).levels.tolist() == [3.5, 5] and rows(ratings.take([2, 0])) == [
        ROWS[2],
        ROWS[0],
    ]
    assert as_ratings([(at, 0, at - 50) for at in range(101)]).levels.tolist() == list(range(-50, 51, 5))
    with pytest.warns(bn.DataNotice, match="99 lies far"):
        as_ratings([*ROWS, (1, 1, 99)])
    for wrong in ([0, 0], [9], [True]):
        with pytest.raises(bn.InputError):
            ratings.take(wrong)


def test_a_relation_can_be_given_in_many_forms(saved):
    expected = {(242, "Drama"), (242, "War"), (5, "War")}
    for source in (
        saved('movieId,title,genres\n242,"A, B",Drama|War\n5,C,War\n302,D,\n', "a.csv"),
        saved("242\tDrama\t1\n242\tWar\t1\n5\tWar\t1\n242\tWar\t1\n", "b.dat"),
        pd.DataFrame({"genre": ["Drama", "War", "War"], "film": [242, 242, 5]}),
        pd.DataFrame({"genre": ["Drama|War", "War"]}, index=[242, 5]),
        pd.Series({242: ["Drama", "War"], 5: ["War"], 302: None}),
        {242: {"Drama", "War"}, 5: "War"},
    ):
        ratings = bn.Ratings.from_frame(ROWS, item_links={"genre": source})
        assert links(ratings) == expected and ratings.items.tolist() == [242, 302, 377, 5]


def test_links_between_users_are_told_from_numbered_attributes():
    table = [(user, 1, 3) for user in range(6)]
    both_ways = [(0, 1), (1, 0), (2, 3), (3, 2)]
    given = {"knows": both_ways, "trust": [(0, 1), (2, 3)], "age": {0: 1, 1: 0, 2: 1, 3: 2, 4: 2, 5: 1}}
    ratings = bn.Ratings.from_frame(table, user_links=given)
    assert [relation.values is None for relation in ratings.relations] == [True, True, False]
    assert links(ratings, 0) == links(ratings, 1) == set(both_ways)
    assert [kind for kind, _ in metapath_steps(ratings, "item-user-trust-user-age-user-item")] == [
        "item",
        "user",
        "user",
        "age",
        "user",
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"item_links": {"genre": [("Drama", 242)]}}, "None of 'Drama' is among the items"),
        ({"item_links": {"genre": pd.DataFrame({"item": [242], "a": [1], "b": [2]})}}, "No column is called"),
        ({"item_links": "genres.csv"}, "must name each relation"),
        ({"item_links": {"sub-genre": {242: 1}}}, "cannot name a relation"),
        ({"item_links": {"city": {242: 1}}, "user_links": {"city": {22: 1}}}, "Two relations"),
    ],
)
def test_bad_relations_are_refused(given, message):
    with pytest.raises(bn.InputError, match=message):
        bn.Ratings.from_frame(ROWS, **given)


def test_metapaths_are_derived_and_a_wrong_one_lists_the_right_ones():
    ratings = bn.Ratings.from_frame(ROWS, item_links={"genre": {242: "War", 377: "War"}})
    assert derive_metapaths(ratings) == ("user-item-user", "item-user-item", "item-genre-item")
    first, second, third, fourth = (step for _, step in metapath_steps(ratings, "user-item-genre-item-user"))
    assert (first @ second @ third @ fourth).toarray()[:3, :3].tolist() == [[1, 0, 1], [0, 0, 0], [1, 0, 1]]
    for wrong in ("user-genre-user", "user-item", "genre-item-genre", "UMU", "user-item-genre-item"):
        with pytest.raises(bn.InputError, match="item-genre-item, user-item-genre-item-user"):
            metapath_steps(ratings, wrong)


def test_known_ids_are_found_and_a_cold_start_for_every_row_is_never_silent():
    ratings = as_ratings(ROWS)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for pairs in (
            [("186", "377"), (1, 242.0)],
            pd.DataFrame({"item": [377, 242], "user": [186, 1], "x": 0}),
        ):
            assert np.array(ratings.locate(pairs)).tolist() == [[1, -1], [2, 0]]
    with pytest.raises(bn.InputError, match="Swap them"):
        ratings.locate([(242, 196)])
    with pytest.raises(bn.InputError, match="Pair 2 has no item"):
        ratings.locate([(196, 242), (196, None)])
    with pytest.warns(bn.DataNotice, match="user 'u196'"):
        ratings.locate([("u196", 242)])
    with pytest.warns(bn.DataNotice, match="if they were swapped"):
        as_ratings([(1, 1, 5), (1, 2, 4), (1, 3, 4)]).locate([(1, 1), (2, 1), (3, 1)])
