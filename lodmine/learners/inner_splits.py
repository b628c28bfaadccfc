"""Splits of a training part, on which a learner tunes itself."""

from typing import Any

import numpy as np

from lodmine.arrays import Bools, Ints
from lodmine.errors import InputError, plural


def held_out_rows(strata: Ints, groups: Any, *, folds: int, holdout: float | None, seed: int) -> list[Bools]:
    """For each split, which rows are held out. Groups stay whole, and strata are spread evenly.

    With a single group there is no split.
    """
    if groups is None:
        groups = np.arange(len(strata))
    if np.shape(groups) != strata.shape:
        raise InputError(f"There must be one group for each of {plural(len(strata), 'row')}.")
    _, examples, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        return []
    # Groups are lined up by stratum and size, and otherwise at random. Dealing them out then evens out both.
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    places = np.argsort(np.lexsort((shuffled, -sizes, strata[examples])))[group_of]
    if holdout is None:
        return [places % folds == fold for fold in range(min(folds, len(sizes)))]
    share = np.clip(holdout, 1 / len(sizes), 1 - 1 / len(sizes))
    return [np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)]
