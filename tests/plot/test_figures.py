import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import EllipseCollection, PathCollection
from matplotlib.text import Text
from sklearn.metrics import roc_auc_score

import bayesnet as bn
from bayesnet.evaluation.standings import Comparison
from bayesnet.plot import lettering
from bayesnet.plot.labels import name_points
from bayesnet.plot.ring import spread_angles
from tests.posteriors import AWKWARD, awkward_fit, made_up, network

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")
NAMING = ["circle", "positions", "network", "adjacency", "coassignment", "node_effects"]


def svg_texts(ax):
    svg = io.BytesIO()
    ax.figure.savefig(svg, format="svg")
    return {element.text for element in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")}


def points(ax):
    return np.vstack([layer.get_offsets() for layer in ax.collections if isinstance(layer, PathCollection)])


@pytest.mark.parametrize("name", NAMING)
def test_ids_appear_as_typed_and_stay_text(name):
    assert set(AWKWARD) <= svg_texts(getattr(bn.plot, name)(awkward_fit()))


@pytest.mark.parametrize("name", [*NAMING, "block_rates", "calibration", "roc", "checks"])
def test_a_figure_draws_on_the_axes_given_and_refuses_what_is_no_fit(name):
    ax = pyplot.subplots()[1]
    assert getattr(bn.plot, name)(awkward_fit(), ax=ax) is ax
    assert ax.has_data()
    with pytest.raises(bn.InputError):
        getattr(bn.plot, name)(3)
    assert len(pyplot.get_fignums()) == 1


@pytest.mark.filterwarnings("error:Glyph .* missing")
def test_chinese_is_drawn_in_a_font_that_has_it():
    if lettering._family_with("北") is None:
        pytest.skip("no installed font has Chinese")
    ax = bn.plot.circle(awkward_fit())
    ax.figure.canvas.draw()
    assert len(next(text for text in ax.texts if text.get_text() == "北京").get_fontfamily()) == 2


def test_the_circle_keeps_angles_within_a_community():
    fit = awkward_fit()
    drawn = points(bn.plot.circle(fit))[:6] @ [1, 1j]
    true = fit.positions.to_numpy()[::2] @ [1, 1j]
    np.testing.assert_allclose(drawn / drawn[0], np.exp(1j * np.angle(true / true[0])), atol=1e-6)


def test_spread_angles_keep_their_order_and_their_distance():
    angles = np.random.default_rng(0).normal(0, 0.3, 40)  # crowded across the seam at 0
    spread = spread_angles(angles, 0.1)
    turned = np.angle(np.exp(1j * spread))[np.argsort(angles)]
    assert np.diff(turned).min() == pytest.approx(0.1)


def test_an_ellipse_holds_about_half_of_the_draws():
    fit = made_up(awkward_fit().network, bn.LSM(3), noise=0.2)
    ellipses = next(
        layer for layer in bn.plot.positions(fit).collections if isinstance(layer, EllipseCollection)
    )
    diameters = np.r_[ellipses.get_widths(), ellipses.get_heights()]
    assert diameters.mean() == pytest.approx(2 * 0.2 * np.sqrt(2 * np.log(2)), rel=4 / np.sqrt(2 * 64 * 24))


def test_senders_are_rows_and_run_along_x():
    fit = awkward_fit()
    rates = bn.plot.block_rates(fit).images[0].get_array()
    assert rates[0, 1] > 5 * rates[1, 0]
    ax = bn.plot.adjacency(fit)
    order = [label.get_text() for label in ax.get_yticklabels()]
    data, fitted = (image.get_array() for image in ax.images)
    ties = {(order[row], order[column]) for row, column in np.argwhere(data.filled(0))}
    assert ties == set(fit.network.edges[["source", "target"]].itertuples(index=False, name=None))
    at = order.index("p"), order.index("q")
    assert data.mask[at]
    assert fitted[at] == pytest.approx(fit.predict([("p", "q")])[0], rel=1e-4)
    means = [fit.draws.values[name][..., 0].mean() for name in ("sender", "receiver")]
    np.testing.assert_allclose(points(bn.plot.node_effects(fit))[0], means, rtol=1e-5)


def test_the_roc_curve_scores_the_hidden_pairs():
    whole = network(list("abcdefghijkl"))
    pairs = [(source, target) for source in "abc" for target in "defghijkl"]
    fit = made_up(whole.hide(pairs), bn.NESBM(2))
    tied = whole.adjacency()[whole.locate(pairs)] != 0
    expected = roc_auc_score(tied, fit.predict(pairs))
    curve = bn.plot.roc(fit, whole).lines[-1]
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(expected)
    assert curve.get_label() == f"NESBM: AUC {expected:.3f}"
    with pytest.raises(bn.InputError, match="was hidden from the fit"):
        bn.plot.calibration(fit, fit.network)


@pytest.mark.parametrize("count", [20, 100, 1500])
def test_names_never_cover_each_other(count):
    ax = pyplot.subplots()[1]
    cloud = np.random.default_rng(0).normal(size=(count, 2))
    ax.scatter(*cloud.T)
    name_points(ax, cloud, [f"node {at}" for at in range(count)])
    ax.figure.canvas.draw()
    boxes = [Text.get_window_extent(text) for text in ax.texts if text.get_visible()]
    assert len(boxes) >= 19
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_empty_and_one_node_communities_are_drawn():
    fit = made_up(awkward_fit().network, bn.NESBM(2), labels=np.zeros(12, int))
    lone = made_up(fit.network, bn.NESBM(2), labels=np.arange(12) == 0)
    assert bn.plot.block_rates(fit).images[0].get_array().shape == (1, 1)
    assert bn.plot.block_rates(lone).images[0].get_array().mask.tolist() == [[False, False], [False, True]]
    for draw in bn.plot.circle, bn.plot.positions, bn.plot.node_effects:
        assert np.isfinite(points(draw(lone))).all()


def test_a_figure_that_a_model_lacks_says_what_would_have_it():
    fit = made_up(awkward_fit().network, bn.Model([bn.Intercept()]))
    for name, message in (
        ("circle", "no latent positions"),
        ("block_rates", "no communities"),
        ("node_effects", "degree_corrected"),
    ):
        with pytest.raises(bn.InputError, match=message):
            getattr(bn.plot, name)(fit)


def test_a_network_is_drawn_the_same_each_time_and_by_any_attribute():
    net = bn.datasets.karate_club()
    first, second = (bn.plot.network(net, colour_by="club") for _ in range(2))
    np.testing.assert_array_equal(points(first), points(second))
    assert [text.get_text() for text in first.get_legend().get_texts()] == ["Mr. Hi (17)", "Officer (17)"]
    with pytest.raises(bn.InputError, match="Choose from: 'club'"):
        bn.plot.network(net, colour_by="clubs")
    assert len(points(bn.plot.network(bn.Network.from_adjacency(np.zeros((3, 3)))))) == 3


def test_box_plots_put_the_best_model_first():
    scores = pd.DataFrame({"model": ["$x^$", "good"] * 3, "repeat": 0, "fold": np.arange(6) // 2})
    result = Comparison(scores.assign(log_score=[-0.5, -0.2, -0.6, -0.3, -0.4, -0.1]))
    ax = result.plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["good", "$x^$"]
    assert "$x^$" in svg_texts(ax)
    np.testing.assert_allclose(points(ax)[:3, 0], [-0.2, -0.3, -0.1])
    with pytest.raises(bn.InputError, match="Choose from: log_score"):
        result.plot("auc")
