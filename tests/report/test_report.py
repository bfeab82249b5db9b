import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.evaluation.standings import Comparison
from bayesnet.report.methods import methods_paragraph
from tests.posteriors import AWKWARD, awkward_fit, made_up


class Page(HTMLParser):
    """What a browser would make of some HTML: its tags, the addresses in them, and its text by kind of tag."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, text):
        if text.strip() and self.tags[-1] != "style":
            self.texts.append((self.tags[-1], text.strip()))

    def within(self, *tags):
        return [text for tag, text in self.texts if tag in tags]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    awkward_fit().report(path)
    return Page(path.read_text("utf-8"))


def test_the_report_has_its_parts_with_the_verdict_first(page):
    assert page.within("h2") == [
        "Verdict",
        "Data",
        "Communities",
        "Figures",
        "Likely links",
        "Checks",
        "Methods",
    ]
    assert page.within("strong")[0].startswith("Converged")
    assert "unobserved pairs: 1" in page.within("li")
    cells, best = page.within("td"), awkward_fit().top_links(1).iloc[0]
    rows = {tuple(cells[at : at + 5]) for at in range(len(cells))}
    assert (best["source"], best["target"], *(f"{value:.3f}" for value in best.iloc[2:])) in rows
    assert any(row[0] == "=1+1" and row[2:] == ("1", "0.75", "0") for row in rows)


def test_the_report_needs_nothing_else_and_shows_ids_as_text(page):
    assert not {"script", "link", "iframe"} & set(page.tags)
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert set(AWKWARD) <= set(page.within("text"))
    assert all(any(name in cell for cell in page.within("td")) for name in AWKWARD)


def test_the_methods_state_the_priors_that_were_sampled():
    model = bn.NESBM(2, learn_scales=True, reciprocity=True, priors=bn.Priors(within=1.5, concentration=4))
    words = methods_paragraph(made_up(awkward_fit().network, model))
    for fact in (
        "beta ~ Normal(0, 1.5); eta ~ Normal(0, 5)",
        "sender ~ Normal(0, sender_scale)",
        "position_scale ~ LogNormal(0, 0.5)",
        "reciprocity ~ Normal(0, 2.5)",
        "Dirichlet(4, ",
        "leaving out 1 unobserved",
        f"NumPy {np.__version__}",
        "the seed 7",
    ):
        assert fact in words


def test_displays_lead_with_the_verdict_and_keep_text_as_text():
    scores = pd.DataFrame(
        {"model": AWKWARD[:2] * 2, "repeat": 0, "fold": [0, 0, 1, 1], "log_score": [-1, -3, -1.1, -3]}
    )
    starts = [
        (awkward_fit(), "Converged"),
        (awkward_fit().network, "A network of 12 nodes"),
        (Comparison(scores), f"{AWKWARD[0]} predicts best"),
    ]
    for subject, start in starts:
        shown = Page(subject._repr_html_())
        assert shown.texts[0][1].startswith(start)
        assert "script" not in shown.tags
        assert any(AWKWARD[0] in cell for cell in shown.within("td"))


def test_showing_a_network_does_not_load_jax():
    code = "import sys, bayesnet as bn; bn.Network.from_edges([(1, 2)])._repr_html_(); print('jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-W", "ignore", "-c", code], text=True).strip() == "False"


def test_a_fit_to_ratings_has_a_report_too(tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (user, item, random.integers(1, 6)) for user in range(9) for item in AWKWARD if random.random() < 0.7
    ]
    ratings = bn.Ratings.from_frame(pd.DataFrame(rows, columns=["user", "item", "rating"]))
    bn.fit(ratings, bn.ItemCF(), progress=False).report(tmp_path / "report.html")
    shown = Page((tmp_path / "report.html").read_text("utf-8"))
    assert shown.within("h2") == ["Summary", "Data", "Recommendations", "Methods"]
    assert "script" not in shown.tags
    assert set(AWKWARD) & set(shown.within("td"))
