"""Settings that belong to the whole process, changed so that threads do not undo each other's changes."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

SETTINGS = threading.RLock()  # for warning filters and Matplotlib's style, which are put back as found

_counting, _limits, _limiting = threading.Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS and OpenMP on one thread, so that they leave the cores to us and round alike on any number."""
    global _limiting
    libraries = ThreadpoolController()
    with _counting:  # BLAS has one limit for all threads, so the last to leave lifts it
        _limiting += 1
        blas = libraries.select(user_api="blas")
        if any(library["num_threads"] > 1 for library in blas.info()):
            _limits.enter_context(blas.limit(limits=1))
    try:
        with libraries.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _counting:
            _limiting -= 1
            if not _limiting:
                _limits.close()


@contextmanager
def ignoring(**which: Any) -> Iterator[None]:
    """Without the warnings that match these arguments of `warnings.filterwarnings`."""
    with SETTINGS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", **which)
        yield
