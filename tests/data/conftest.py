import warnings

import pytest

from bayesnet.data import read
from bayesnet.errors import DataNotice


@pytest.fixture(autouse=True)
def quiet_notices():
    """Tests that are about a notice ask for it with `pytest.warns`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataNotice)
        yield


@pytest.fixture
def saved(tmp_path):
    def save(content, name="network.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read_text(saved):
    return lambda content, **options: read(saved(content), **options)


@pytest.fixture(scope="session")
def ties():
    return lambda net: {
        (source, target): weight for source, target, weight in net.edges.itertuples(index=False)
    }
