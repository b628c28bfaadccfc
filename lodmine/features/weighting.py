"""The step that is fitted on training rows: vocabulary, strategy, and the scaling of values."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy import sparse

from lodmine.arrays import Floats, Ints
from lodmine.features.block import Block, Feature
from lodmine.features.registry import STRATEGIES
from lodmine.features.strategies import Entries, Seen


class Weighting:
    """Turns blocks into one feature matrix, knowing only the training rows that it was made from."""

    def __init__(self, training: Sequence[Block], strategy: str, *, min_frequency: int = 1) -> None:
        self.parts = [BlockWeighting(block, strategy, min_frequency) for block in training]

    @property
    def width(self) -> int:
        return sum(len(part.kept) for part in self.parts)

    def transform(self, blocks: Sequence[Block], *, standardise: bool = True) -> sparse.csr_array:
        """The features of any rows. Without `standardise`, values stay as stated, and missing ones absent."""
        parts = [part.transform(block, standardise) for part, block in zip(self.parts, blocks, strict=True)]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")

    def describe(self, training: Sequence[Block], columns: Ints | None = None) -> list[Feature]:
        """What some columns of the matrix, or all, stand for."""
        wanted = np.arange(self.width) if columns is None else np.asarray(columns)
        features = np.empty(len(wanted), object)
        starts = accumulate((len(part.kept) for part in self.parts), initial=0)
        for part, block, start in zip(self.parts, training, starts, strict=False):
            inside = (wanted >= start) & (wanted < start + len(part.kept))
            features[inside] = block.describe(part.kept[wanted[inside] - start])
        return list(features)


class BlockWeighting:
    """What is learnt about one block."""

    def __init__(self, training: Block, strategy: str, min_frequency: int) -> None:
        matrix = training.matrix
        frequency = np.bincount(matrix.indices, minlength=matrix.shape[1])
        self.kind = training.kind
        self.kept = np.flatnonzero(frequency >= min_frequency)
        self.seen = Seen(matrix.shape[0], frequency[self.kept])
        chosen = STRATEGIES[strategy]  # a wrong name is refused even where it would not be used
        self._formula = (chosen if self.kind == "counts" else STRATEGIES["count"]).load()
        self._keys = training.keys
        self._scale = None if training.scale is None else training.scale[self.kept]
        self._places = np.full(matrix.shape[1], -1, np.int32)
        self._places[self.kept] = np.arange(len(self.kept))
        if self.kind == "values":
            self._mean, self._deviation = (each[self.kept] for each in _moments(matrix, frequency))

    def transform(self, block: Block, standardise: bool) -> sparse.csr_array:
        matrix = block.matrix
        features = self._places_of(block)[matrix.indices]
        known = features >= 0
        features = features[known]
        totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
        weights = self._formula(Entries(matrix.data[known], totals[known], features), self.seen)
        if self.kind == "values" and standardise:  # an absent entry then stands for the mean
            weights = (weights - self._mean[features]) / self._deviation[features]
        if self._scale is not None:
            weights = weights * self._scale[features]
        starts = np.r_[0, np.cumsum(known)][matrix.indptr].astype(np.int32)
        weighted = sparse.csr_array((weights, features, starts), (matrix.shape[0], len(self.kept)))
        weighted.sort_indices()
        if self.kind != "values":
            weighted.eliminate_zeros()
        return weighted

    def _places_of(self, block: Block) -> Ints:
        """For each column of a block, its column among the kept features, or -1."""
        if block.keys is self._keys:
            return self._places
        return np.r_[self._places, np.int32(-1)][pd.Index(self._keys).get_indexer(block.keys)]


def _moments(matrix: sparse.csr_array, frequency: Ints) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation over its stated values. A constant column gets 1."""

    def average(values: Floats) -> Floats:
        return np.bincount(matrix.indices, values, len(frequency)) / np.maximum(frequency, 1)

    mean = average(matrix.data)
    deviation = np.sqrt(average((matrix.data - mean[matrix.indices]) ** 2))
    return mean, np.where(deviation > 1e-12 * np.abs(mean), deviation, 1.0)
