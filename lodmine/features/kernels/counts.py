"""Columns of counts that are known by their hashes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from lodmine.arrays import Floats, Hashes, Ints
from lodmine.features.block import Block, Feature, count_matrix


class Counts(NamedTuple):
    matrix: sparse.csr_array
    keys: Hashes


def count_keys(visitors: sparse.csr_array, places: Ints, keys: Hashes) -> tuple[Counts, Ints]:
    """Count keys that lie at places, for the entities that visit them (`visitors` is places × entities).

    The columns are in the order of their keys. Also gives one position in `keys` for each column.
    """
    codes, unordered = pd.factorize(keys)
    order = np.argsort(unordered)
    ranks, examples = np.empty(len(order), np.int32), np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    columns = ranks[codes]
    examples[columns] = np.arange(len(keys))
    found_at = count_matrix(columns, places, (len(order), visitors.shape[0]))
    # Transposing the product sorts each row's columns, and in linear time.
    return Counts((found_at @ visitors).T.tocsr(), unordered[order]), examples


def side_by_side(
    parts: Sequence[Counts],
    describe: Callable[[Ints, Ints, Hashes], list[Feature]],
    weights: Floats | None = None,
) -> Block:
    """One block of several parts. `describe` gets each column's part, its place there, and its key."""
    widths = [len(part.keys) for part in parts]
    starts = np.cumsum([0, *widths])
    keys = np.concatenate([part.keys for part in parts])

    def describe_columns(columns: Ints) -> list[Feature]:
        which = np.searchsorted(starts, columns, side="right") - 1
        return describe(which, columns - starts[which], keys[columns]) if len(columns) else []

    matrix = sparse.hstack([part.matrix for part in parts], format="csr")
    return Block(
        matrix, keys, describe_columns, scale=None if weights is None else np.repeat(weights, widths)
    )
