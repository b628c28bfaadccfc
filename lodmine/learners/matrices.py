"""The one sparse form that learners work on, and the operations on it that several of them need."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from lodmine.arrays import Floats, Ints, mixed
from lodmine.errors import InputError

Rows: TypeAlias = sparse.csr_array
"""Finite float64 values, no stored zeros, and sorted 32-bit indices. Threads share them: never write."""

Parts: TypeAlias = tuple[Ints, Ints, Floats]
"""A compressed matrix as compiled code takes it: its `indptr`, `indices` and `data`."""

DENSE_BLOCK_CELLS = 2_000_000
DENSE_FILL = 1 / 16


def as_rows(X: Any) -> Rows:
    """Any matrix as `Rows`, without a copy if it is in that form already."""
    if not sparse.issparse(X):
        try:
            X = np.asarray(X, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"The features must be a table of numbers: {error}") from error
    if X.ndim != 2:
        raise InputError(f"The features must be a table of rows and columns, but their shape is {X.shape}.")
    rows = X if isinstance(X, sparse.csr_array) and X.dtype == np.float64 else Rows(X, dtype=np.float64)
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    if not np.isfinite(rows.data).all():
        raise InputError("The features have missing or infinite values. Fill them in first.")
    if rows.indices.dtype != np.int32 or rows.indptr.dtype != np.int32:
        rows = Rows((rows.data, *sparse.safely_cast_index_arrays(rows, np.int32)), shape=rows.shape)
    return rows


def parts(matrix: Any) -> Parts:
    """Writable and contiguous, since Numba would compile again for any other kind of array."""
    return (
        np.require(matrix.indptr, np.int32, ["C", "W"]),
        np.require(matrix.indices, np.int32, ["C", "W"]),
        np.require(matrix.data, np.float64, ["C", "W"]),
    )


def with_values(rows: Rows, values: Floats) -> Rows:
    """The same cells, holding other values."""
    return Rows((values, rows.indices, rows.indptr), shape=rows.shape)


def entry_rows(rows: Rows) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))


def squared_lengths(rows: Rows) -> Floats:
    return np.bincount(entry_rows(rows), rows.data**2, rows.shape[0]).astype(np.float64, copy=False)


def column_ranges(rows: Rows) -> tuple[Floats, Floats]:
    """The lowest and highest value of each column, widened to take in zero."""
    lowest, highest = np.zeros((2, rows.shape[1]))
    np.minimum.at(lowest, rows.indices, rows.data)
    np.maximum.at(highest, rows.indices, rows.data)
    return lowest, highest


def identical_rows(rows: Rows) -> tuple[Ints, Ints]:
    """Group equal rows, as (one row of each group, each row's group).

    Groups are ordered by a hash of their content, so the order of the rows leaves no trace.
    """
    running = np.zeros(rows.nnz + 1, np.uint64)
    np.cumsum(mixed(rows.indices.astype(np.uint64), rows.data.view(np.uint64)), out=running[1:])
    _, examples, groups = np.unique(np.diff(running[rows.indptr]), return_index=True, return_inverse=True)
    return examples, groups


def gram(rows: Rows) -> Floats:
    """The dense matrix of all products of two rows, for a few thousand rows at most."""
    count = rows.shape[0]
    if count * rows.shape[1] <= DENSE_BLOCK_CELLS // 16:
        dense = rows.toarray()
        return dense @ dense.T
    # A sparse product pays for the square of each column's fill, so well-filled columns go to BLAS.
    columns = rows.T.tocsr()
    well_filled = np.diff(columns.indptr) > count * DENSE_FILL
    thin = columns[~well_filled]
    products = (thin.T.tocsr() @ thin).toarray()
    filled, step = np.flatnonzero(well_filled), max(1, DENSE_BLOCK_CELLS // count)
    for start in range(0, len(filled), step):
        block = columns[filled[start : start + step]].toarray()
        products += block.T @ block
    return products
