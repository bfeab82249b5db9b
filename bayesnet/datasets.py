"""Small real networks that need no download."""

from bayesnet.data import Network


def les_miserables() -> Network:
    """77 characters of Hugo's novel, weighted by the chapters they share (Knuth, 1993)."""
    import networkx

    return Network.from_networkx(networkx.les_miserables_graph())


def karate_club() -> Network:
    """34 members of a club that split, with the side each took in `club` (Zachary, 1977).

    Weights count the settings in which two members met.
    """
    import networkx

    return Network.from_networkx(networkx.karate_club_graph())


def southern_women() -> Network:
    """A two-mode network of 18 women and the 14 events they attended (Davis, Gardner and Gardner, 1941)."""
    import networkx

    return Network.from_networkx(networkx.davis_southern_women_graph())
