"""Networks, and the ways in and out: files, tables, matrices and other libraries' graphs."""

from bayesnet.data.export import write_csv
from bayesnet.data.network import Network
from bayesnet.data.reading import as_network, read

__all__ = ["Network", "as_network", "read", "write_csv"]
