"""Choosing a linear model's settings on splits of its training part."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lodmine.arrays import Bools, Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.learners.liblinear import Compressed, Planes
from lodmine.learners.matrices import Rows

Settings = tuple[float, ...]
"""The cost C, then any others."""

MANY_ROWS = 5_000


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


class Tuning:
    """Tries settings on the splits, and fits the chosen ones on all rows.

    `train(rows, which they are, *settings)` gives planes. `loss(scores, for which rows)` judges the held-out
    rows of all splits together, since one small fold may lack a class.
    """

    def __init__(
        self,
        rows: Rows,
        splits: list[Bools],
        train: Callable[..., Planes],
        loss: Callable[[Floats, Bools], float],
    ) -> None:
        self._compressed = Compressed(rows, splits[0] if splits else None)
        self._train, self._loss = train, loss
        # Once many rows have been held out, further folds would hardly change the choice.
        enough = np.searchsorted(np.cumsum([out.sum() for out in splits]), MANY_ROWS) + 1
        small = self._compressed.rows
        self._splits = [(out, small[~out], small[out]) for out in splits[:enough]]
        self._losses: dict[Settings, float] = {}

    def best(self, candidates: list[Settings], otherwise: Settings) -> Settings:
        """The first candidate with the lowest loss, unless there is no split or no loss to go by."""
        losses = [self._held_out_loss(settings) for settings in candidates] if self._splits else []
        return candidates[np.nanargmin(losses)] if not np.isnan(losses).all() else otherwise

    def worthwhile(self, rising: list[Settings], middle: float) -> list[Settings]:
        """The candidates, by rising cost, up to where costs above `middle` have begun to overfit.

        The highest costs take by far the longest. Losses are noisy on few rows, so there it takes two
        worse ones in a row to stop.
        """
        patience = 2 if self._compressed.rows.shape[0] < MANY_ROWS else 1
        lowest, worse = np.inf, 0
        for position, settings in enumerate(rising if self._splits else []):
            loss = self._held_out_loss(settings)
            worse = worse + 1 if loss > lowest and settings[0] > middle else 0
            lowest = min(lowest, loss)
            if worse == patience:
                return rising[: position + 1]
        return rising

    def final(self, *settings: float) -> Planes:
        rows = self._compressed.rows
        return self._compressed.expanded(self._train(rows, np.ones(rows.shape[0], bool), *settings))

    def _held_out_loss(self, settings: Settings) -> float:
        if settings not in self._losses:
            scores = [self._train(train, ~out, *settings).scores(test) for out, train, test in self._splits]
            order = np.argsort(np.concatenate([np.flatnonzero(out) for out, _, _ in self._splits]))
            judged = np.logical_or.reduce([out for out, _, _ in self._splits])
            self._losses[settings] = self._loss(np.concatenate(scores)[order], judged)
        return self._losses[settings]
