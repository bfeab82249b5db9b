"""Matrix Market and MATLAB files, through SciPy's readers."""

import io
from dataclasses import replace

from bayesnet.data.edge_table import Choices
from bayesnet.data.formats.files import File, parsing
from bayesnet.data.limits import MAX_CELLS, MAX_NODES, check_size
from bayesnet.data.matrix import matrix_records
from bayesnet.data.records import Records, choose_network
from bayesnet.errors import InputError


def read_matrix_market(file: File, choices: Choices) -> Records:
    import scipy.io
    import scipy.sparse

    choose_network([""], choices.network)
    data = file.text.lstrip().encode() + b"\n"
    with parsing("Matrix Market"):
        height, width, entries, layout, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
        check_size(max(height, width), MAX_NODES, "nodes")
        if entries > len(data):
            raise InputError(
                f"The header declares {entries:,} entries, more than the file holds. Check that it is whole."
            )
        matrix = scipy.io.mmread(io.BytesIO(data), spmatrix=False)
    symmetric = symmetry == "symmetric"
    if symmetric and layout == "coordinate":
        matrix = scipy.sparse.tril(matrix)  # SciPy mirrors the stored triangle, which would count as repeats
    records = matrix_records(matrix, two_mode=choices.two_mode or height != width, first_id=1)
    return replace(records, arcs=False if symmetric else None, adds_repeats=field != "pattern")


def read_matlab(file: File, choices: Choices) -> Records:
    import scipy.io

    if file.data.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's format 7.3 is not read. Save the matrix again with save(..., '-v7').")
    with parsing("MATLAB"):
        variables = {name: (shape, kind) for name, shape, kind in scipy.io.whosmat(io.BytesIO(file.data))}
    matrices = [
        name
        for name, (shape, kind) in variables.items()
        if len(shape) == 2 and min(shape) > 1 and kind not in ("char", "cell", "struct")
    ]
    square = [name for name in matrices if len(set(variables[name][0])) == 1]
    if square and not choices.two_mode and choices.network not in matrices:
        matrices = square
    if not matrices and "Problem" in variables:  # the SuiteSparse collection's layout
        with parsing("MATLAB"):
            matrix = scipy.io.loadmat(io.BytesIO(file.data), variable_names=["Problem"], spmatrix=False)[
                "Problem"
            ]["A"][0, 0]
        return matrix_records(matrix, two_mode=choices.two_mode)
    name = matrices[choose_network(matrices, choices.network)]
    (height, width), kind = variables[name]
    check_size(max(height, width), MAX_NODES, "nodes")
    check_size(0 if kind in ("sparse", "logical") else height * width, MAX_CELLS, "cells")
    with parsing("MATLAB"):
        matrix = scipy.io.loadmat(io.BytesIO(file.data), variable_names=[name], spmatrix=False)[name]
    records = matrix_records(matrix, two_mode=choices.two_mode).noting(f"network: {name}")
    unused = ", ".join(other for other in variables if other != name)
    return records.noting(f"variables not used: {unused}") if unused else records
