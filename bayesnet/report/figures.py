"""The report's figures, as SVG within the page, so that names can be searched for and copied."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
from markupsafe import Markup

from bayesnet import plot
from bayesnet.plot.style import off_screen
from bayesnet.process import ignoring
from bayesnet.report.blocks import has_communities, is_posterior
from bayesnet.report.markup import parts

MOST_NODES_DRAWN = 3000


def figure(draw: Callable[[Any], Any], subject: Any, caption: str) -> Markup:
    text = io.StringIO()
    # The reader's browser has fonts of its own.
    with off_screen(), ignoring(message="Glyph .* missing"), mpl.rc_context():
        # One fit gives one page, whatever style the user has set.
        mpl.rcdefaults()
        mpl.rcParams["svg.hashsalt"] = caption
        drawn = np.ravel(draw(subject))[0].figure
        drawn.savefig(
            text, format="svg", dpi=130, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    svg = text.getvalue()
    return parts.figure(Markup(svg[svg.index("<svg") :]), caption)


def of_structure(fit: Any) -> list[Markup]:
    """The network, then whichever figures this kind of fit has."""
    shown = []
    if fit.network.n_nodes <= MOST_NODES_DRAWN:
        grouped = (
            " Ties within a community are in its colour, and pull harder." if has_communities(fit) else ""
        )
        shown.append(figure(plot.network, fit, f"The network. Larger markers have more ties.{grouped}"))
    if hasattr(fit, "embedding"):
        shown.append(figure(plot.embedding, fit, "The embedding, in its plane of most spread."))
    if not is_posterior(fit):
        return shown
    if "position" in fit.draws.values:
        shown.append(
            figure(plot.positions, fit, "Latent positions. An ellipse holds about half of a node's draws.")
        )
    words = (
        "The data beside the fit, by community and then by degree. Grey pairs are unobserved or impossible."
    )
    shown.append(figure(plot.adjacency, fit, words))
    if has_communities(fit):
        shown.append(figure(plot.block_rates, fit, "Ties within and between communities."))
    return shown


def of_checks(check: Any) -> Markup:
    words = (
        "The data against replicates. Where the black line leaves the blue band, the model misses something."
    )
    return figure(plot.check_panels, check, words)
