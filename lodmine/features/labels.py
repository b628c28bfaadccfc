"""The training rows' target, for the few strategies and selections that learn from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lodmine.arrays import Floats, Ints

_MOST_CLASS_CODES = 20


@dataclass(frozen=True)
class Labels:
    values: Floats | Ints
    are_classes: bool

    @classmethod
    def of(cls, y: Any) -> "Labels":
        """From scikit-learn's `y`: fractions, and whole numbers with many values, are taken for numbers."""
        values = np.asarray(y).ravel()
        codes, levels = pd.factorize(values, sort=True)
        numbers = values.dtype.kind in "iuf" and (len(levels) > _MOST_CLASS_CODES or (values % 1 != 0).any())
        return cls(values.astype(float), False) if numbers else cls(codes, True)

    @property
    def classes(self) -> Floats:
        """A column of 0 and 1 for each class; numbers are cut into thirds."""
        thirds = None if self.are_classes else np.quantile(self.values, [1 / 3, 2 / 3])
        codes = self.values.astype(int) if thirds is None else np.searchsorted(thirds, self.values)
        return (codes[:, None] == np.arange(codes.max() + 1)).astype(float)

    def rows_having(self, matrix: sparse.csr_array) -> Floats:
        """For each column and class, the rows that have an entry."""
        present = sparse.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
        return np.asarray(present.T @ self.classes)


def correlations(features: sparse.csr_array, target: Floats) -> Floats:
    """Of each feature with each column of a target; 0 where either is constant."""
    centred = target - target.mean(axis=0)
    spread = np.maximum(features.power(2).sum(axis=0) - features.sum(axis=0) ** 2 / len(target), 0)
    norms = np.sqrt(np.outer(spread, (centred**2).sum(axis=0)))
    return np.divide(features.T @ centred, norms, out=np.zeros(norms.shape), where=norms > 1e-9)
