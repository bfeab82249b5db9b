"""Which reader a file needs. Endings such as .dat, .net and .txt say little, so content decides."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesnet.data.edge_table import Choices
from bayesnet.data.formats.files import File
from bayesnet.data.formats.graph_files import read_gexf, read_gml, read_graphml
from bayesnet.data.formats.matrix_files import read_matlab, read_matrix_market
from bayesnet.data.formats.pajek import read_pajek
from bayesnet.data.formats.tables import read_table
from bayesnet.data.formats.ucinet import read_ucinet
from bayesnet.data.records import Records
from bayesnet.errors import InputError

type Reader = Callable[[File, Choices], Records]

SIGNATURES: dict[str, Reader] = {
    r"\A\s*%%MatrixMarket": read_matrix_market,
    r"^[ \t]*\*vertices\b": read_pajek,
    r"\A\s*dl(?:\s*$|[\s,]+(?:n[rcm]?|format)\b)": read_ucinet,
    r"<graphml\b": read_graphml,
    r"<gexf\b": read_gexf,
    r"(?:^|\")[ \t]*graph\s*\[": read_gml,
}


def read_records(file: File, choices: Choices) -> Records:
    reader = _reader(file)
    if reader is not read_table and (choices.source, choices.target) != (None, None):
        raise InputError(
            "source= and target= name the columns of an edge list, which this is not. Leave them out."
        )
    records = reader(file, choices)
    if choices.two_mode and records.modes is None:
        raise InputError("The file declares a one-mode network. Leave out two_mode=.")
    if choices.weight is False and records.weight is not None:
        present = np.abs(np.sign(records.weight))
        return replace(records, weight=present, adds_repeats=False)
    if choices.weight not in (None, True, False) and reader not in (
        read_table,
        read_gml,
        read_graphml,
        read_gexf,
    ):
        raise InputError("weight= names a column or an attribute, and this format has neither. Leave it out.")
    return records


def _reader(file: File) -> Reader:
    if file.data.startswith(b"MATLAB "):
        return read_matlab
    if file.is_workbook:
        return read_table
    head = file.text[:50_000]
    for signature, reader in SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            return reader
    if re.match(
        r"\s*(?:<[?!]|<html|\{\s*\"|\[\s*[\[{]|(?:strict\s+)?(?:di)?graph\b[^\n]*\{|nodedef>|\*node data)",
        head,
        re.I,
    ):
        raise InputError(
            "bayesnet does not read this format. Export the network as GraphML or as a CSV edge list."
        )
    return read_table
