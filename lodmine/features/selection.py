"""Choosing features by the hierarchy. Each method goes by which training rows have a feature at all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import entr

from lodmine.arrays import Bools, Floats, Ints

SIMILARITY = 0.99


@dataclass(frozen=True)
class Evidence:
    having: Floats
    """For each feature and class, the rows that have the feature."""
    sizes: Floats
    """The rows of each class."""
    ancestors: sparse.csr_array

    @property
    def gain(self) -> Floats:
        """Information gain, in bits."""
        sides = (self.having, self.sizes - self.having)
        remaining = sum(side.sum(axis=1) * _entropy(side) for side in sides) / self.sizes.sum()
        return np.round(_entropy(self.sizes[None])[0] - remaining, 12)


def best(scores: Floats, count: int) -> Bools:
    kept = np.zeros(len(scores), bool)
    kept[np.argsort(-scores, kind="stable")[:count]] = True
    return kept


def shsel(evidence: Evidence, keep: int) -> Bools:
    """Ristoski and Paulheim 2014: drop what says no more than its parent, then the weak half of each branch."""
    gain, ancestors = evidence.gain, evidence.ancestors
    children, parents = (ancestors > ancestors @ ancestors).nonzero()
    left = np.ones(len(gain), bool)
    left[children[1 - np.abs(gain[children] - gain[parents]) >= SIMILARITY]] = False
    branches, members = _branches(ancestors, left)
    averages = np.bincount(branches, gain[members]) / np.bincount(branches)
    return np.isin(np.arange(len(gain)), members[gain[members] >= averages[branches] - 1e-12])


def tsel(evidence: Evidence, keep: int) -> Bools:
    """Jeong and Myaeng 2013: each branch's feature of the highest lift, then the best of those by chi-square."""
    having, shares = evidence.having, evidence.sizes / evidence.sizes.sum()
    rows = having.sum(axis=1, keepdims=True)
    expected = np.maximum(rows * shares, 1e-12)
    lift = np.round((having / expected).max(axis=1), 12)
    chi_square = ((having - expected) ** 2 / expected).sum(axis=1) / np.maximum(
        1 - rows[:, 0] / evidence.sizes.sum(), 1e-12
    )
    branches, members = _branches(evidence.ancestors, np.ones(len(lift), bool))
    order = np.lexsort((-rows[members, 0], -lift[members], branches))  # of equals, the more general
    standing = np.isin(np.arange(len(lift)), members[order[np.unique(branches[order], return_index=True)[1]]])
    return standing & best(np.where(standing, chi_square, -1), keep)


def top_down(evidence: Evidence, keep: int) -> Bools:
    """Lu and others 2013: take the best feature by gain ratio, strike all above and below it, and repeat."""
    rows = evidence.having.sum(axis=1)
    split = _entropy(np.column_stack([rows, evidence.sizes.sum() - rows]))
    ratio = np.divide(evidence.gain, split, out=np.zeros(len(rows)), where=split > 0)
    relatives = sparse.csr_array(evidence.ancestors + evidence.ancestors.T)
    kept = np.ones(len(rows), bool)
    related = np.flatnonzero(np.diff(relatives.indptr))
    for feature in related[np.lexsort((-rows[related], -ratio[related].round(12)))].tolist():
        if kept[feature]:
            kept[relatives.indices[relatives.indptr[feature] : relatives.indptr[feature + 1]]] = False
    return kept


BY_HIERARCHY: dict[str, Callable[[Evidence, int], Bools]] = {
    "shsel": shsel,
    "tsel": tsel,
    "top_down": top_down,
}


def _branches(ancestors: sparse.csr_array, left: Bools) -> tuple[Ints, Ints]:
    """A branch is a leaf with all above it, among the features that are left. Gives (branch, feature) pairs."""
    leaves = np.flatnonzero(left & (ancestors.T @ left.astype(float) == 0))
    branches, members = ancestors[leaves].nonzero()
    return np.r_[np.arange(len(leaves)), branches[left[members]]], np.r_[leaves, members[left[members]]]


def _entropy(counts: Floats) -> Floats:
    return np.asarray(entr(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).sum(axis=1) / np.log(2))
