"""Array types and the few array idioms that the graph, features and learners share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]


def spread(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges `starts[i]:stops[i]`, as (the i that it belongs to, the position)."""
    sizes = (stops - starts).astype(np.int64)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(sizes) - sizes))[owners]


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The sorted distinct values. On large integer arrays, several times as fast as `np.unique`'s hashing."""
    ordered = np.sort(values)
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)]]


def positions_in(ordered: NDArray[Any], values: NDArray[Any]) -> Ints:
    """Where each value stands in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    found = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[found] == values, found, -1)


def mixed(first: Hashes, second: Hashes | np.uint64) -> Hashes:
    """One well-scrambled hash for each ordered pair of hashes (the finaliser is SplitMix64's)."""
    value = first * np.uint64(0x9E3779B97F4A7C15) + second
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))
