"""Dividing rows into training and test parts, which all cells of a grid share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.evaluation.target import Target

_SIDES = {"train": False, "training": False, "test": True, "testing": True}
_REGRESSION_STRATA = 10


class Split(NamedTuple):
    train: Ints
    test: Ints
    repeat: int = 0


def group_rows(size: int, keys: Sequence[Ints]) -> Ints:
    """Number the groups that form when rows with an equal key stay together. A key of -1 ties nothing."""
    groups = np.arange(size)
    for key in keys:
        tied = np.flatnonzero(key >= 0)
        shape = (size + key.max(initial=0) + 1,) * 2
        ties = sparse.coo_array((np.ones(len(tied)), (groups[tied], size + key[tied])), shape)
        groups = pd.factorize(connected_components(ties, directed=False)[1][groups])[0]
    return groups


def cross_validation(target: Target, groups: Ints, folds: int, repeats: int, seed: int) -> list[Split]:
    """Stratified folds that keep each group whole."""
    _require_groups(groups, folds, f"{folds} folds", "Use fewer folds")
    dealt = (_deal(target, groups, [1.0] * folds, seed, repeat) for repeat in range(repeats))
    return [_split(parts == fold, repeat) for repeat, parts in enumerate(dealt) for fold in range(folds)]


def holdout(target: Target, groups: Ints, share: float, repeats: int, seed: int) -> list[Split]:
    """Stratified holdouts that keep each group whole."""
    _require_groups(groups, 2, "a holdout", "Add rows")
    dealt = (_deal(target, groups, [1 - share, share], seed, repeat) for repeat in range(repeats))
    return [_split(parts == 1, repeat) for repeat, parts in enumerate(dealt)]


def fixed(cells: pd.Series) -> list[Split]:
    """The split that a column of "train" and "test" states. A row with an empty cell is in neither part."""
    sides = cells.str.lower()
    odd = sides[~sides.isin([*_SIDES, ""])]
    if len(odd):
        raise InputError(
            f'The split column "{cells.name}" must say "train" or "test". '
            f'Row {odd.index[0] + 1} has "{odd.iloc[0]}".'
        )
    tested = sides.map(_SIDES).to_numpy(float)
    return [checked(Split(np.flatnonzero(tested == 0), np.flatnonzero(tested == 1)))]


def ordered(times: Floats, folds: int, share: float | None) -> list[Split]:
    """Learn from the past and test on what follows: the last `share`, or else each of `folds` periods."""
    marks = [1 - share] if share else np.arange(1, folds + 1) / (folds + 1)
    starts = np.unique(np.quantile(times, marks, method="higher"))
    starts = starts[starts > times.min()]  # rows of one time stay on one side
    if not len(starts):
        raise InputError("Too many rows share the earliest time to split them by it. Choose another order.")
    return [
        Split(np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < stop)))
        for start, stop in zip(starts, [*starts[1:], np.inf], strict=True)
    ]


def apart(split: Split, groups: Ints) -> Split:
    """The split without the training rows whose group is also tested."""
    return checked(split._replace(train=split.train[~np.isin(groups[split.train], groups[split.test])]))


def checked(split: Split) -> Split:
    if not len(split.train) or not len(split.test):
        side = "test" if len(split.train) else "training"
        raise InputError(f"This protocol leaves no {side} rows. Change its split, holdout share or group.")
    return split


def _split(tested: np.ndarray, repeat: int) -> Split:
    return checked(Split(np.flatnonzero(~tested), np.flatnonzero(tested), repeat))


def _require_groups(groups: Ints, least: int, protocol: str, way_out: str) -> None:
    count = int(groups.max()) + 1
    if count >= least:
        return
    if count == len(groups):
        raise InputError(
            f"There are {plural(count, 'row')} with a target, too few for {protocol}. {way_out}."
        )
    raise InputError(
        f"Rows of one entity or group stay together, which leaves {plural(count, 'group')}: too few for "
        f'{protocol}. {way_out}, or let rows part by changing "group" or "entities_together".'
    )


def _deal(target: Target, groups: Ints, shares: Sequence[float], seed: int, repeat: int) -> Ints:
    """Each row's part. A group goes to the emptiest of the parts that still lack rows of its stratum.

    Large groups go first. Then one stratum follows another, so what one leaves uneven the next evens out.
    """
    sizes = np.bincount(groups)
    strata = _strata(target, groups, sizes, len(shares))
    order = np.lexsort((np.random.default_rng([seed, repeat]).permutation(len(sizes)), strata, -sizes))
    lacking = np.outer(np.bincount(strata, sizes), np.divide(shares, sum(shares))).round(9).tolist()
    totals = [0] * len(shares)
    parts = np.empty(len(sizes), np.int64)
    for group, size, stratum in zip(
        order.tolist(), sizes[order].tolist(), strata[order].tolist(), strict=True
    ):
        lacks = lacking[stratum]
        _, part = min(((totals[at] + 0.5) / share, at) for at, share in enumerate(shares) if lacks[at] > 0)
        lacks[part] -= size
        totals[part] += size
        parts[group] = part
    return parts[groups]


def _strata(target: Target, groups: Ints, sizes: Ints, parts: int) -> Ints:
    """For each group, its commonest class, or the quantile of its mean."""
    if target.classes:
        votes = sparse.coo_array((np.ones(len(groups)), (groups, target.values))).tocsr()
        return np.asarray(votes.argmax(axis=1))
    means = np.bincount(groups, target.values) / sizes
    count = int(np.clip(len(sizes) // (5 * parts), 1, _REGRESSION_STRATA))
    return np.searchsorted(np.quantile(means, np.arange(1, count) / count), means)
