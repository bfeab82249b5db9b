"""Bayesian community detection and link prediction in networks."""

import lazy_loader

# Names load on first use, from __init__.pyi, so that reading a file never waits for JAX.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
