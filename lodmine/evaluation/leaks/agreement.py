"""When agreement with the target is close enough, and unlikely enough by chance, to be a restatement."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from lodmine.arrays import Bools, Floats, Ints
from lodmine.evaluation.leaks.answers import Answers, Stated

FALSE_ALARMS = 0.001
"""The chance that a rule raises any alarm for a shuffled target, over all that it is tried on."""
DIRTY = 0.06
"""The share of rows that may disagree."""
FEWEST_ROWS = 4
"""Fewer rows prove nothing by themselves."""

_DIRTY_IF_EXACT = 0.2  # sources differ on a year or a count, yet no mere predictor hits it exactly
_HARD_TO_GUESS = 0.1
_OF_GUESSING_MISSES = 1 / 3  # or any constant would restate a target with one large class


class Match(NamedTuple):
    """A restatement, with one statement as its example."""

    verb: str
    hits: int
    rows: int
    row: int
    key: int

    @classmethod
    def of(cls, verb: str, stated: Stated, hit: Bools) -> "Match":
        first = int(np.argmax(hit))
        hits, rows = len(stated.where(hit).firsts), len(stated.firsts)
        return cls(verb, hits, rows, int(stated.rows[first]), int(stated.keys[first]))

    def sentence(self, subject: str, value: str, answers: Answers) -> str:
        count = f"all {self.rows:,}" if self.hits == self.rows else f"{self.hits:,} of the {self.rows:,}"
        return (
            f'{subject} {self.verb} "{answers.column}" in {count} rows compared: for example, '
            f"{answers.name_of_row(self.row)} has {value} and the target {answers.shown(self.row)}."
        )


def log_factorial(count: Ints | Floats | int) -> Floats:
    return gammaln(np.asarray(count) + 1)


def _close(rows: Ints | int, misses: Ints | int, guessing_misses: Floats, dirty: Floats | float) -> Bools:
    # One dirty value is allowed from ten rows on, where the share alone would allow none.
    allowed = np.maximum(dirty * rows, np.logical_and(np.asarray(rows) >= 10, np.asarray(dirty) > 0))
    return (misses <= allowed) & (misses <= _OF_GUESSING_MISSES * guessing_misses) & (guessing_misses > 0)


def _unlikely(rows: Ints | int, misses: Ints | int, log_chance: Floats | float, trials: float) -> Bools:
    """Whether hits with this chance remain unlikely when any rows might have been the misses."""
    log_choices = log_factorial(rows) - log_factorial(misses) - log_factorial(rows - misses)
    return (log_chance + log_choices + log(trials) < log(FALSE_ALARMS)) & (rows >= FEWEST_ROWS)


def table_holds(
    first: Ints, second: Ints, hit: Bools, *, log_ways: float, trials: float, dirty: float = DIRTY
) -> bool:
    """Whether the hits of two coded variables fit a pattern too well for chance.

    The chance is that of their contingency table given its margins, times the number of patterns that would
    have served as well. For an identifier, which fits any target, that comes to more than 1.
    """
    rows, misses = len(hit), int((~hit).sum())
    uncommon = rows - max(np.bincount(first).max(), np.bincount(second).max())
    if uncommon < FEWEST_ROWS or not _close(rows, misses, uncommon, dirty):
        return False
    first, second = first[hit], second[hit]
    cells = np.unique(first * (second.max() + 1) + second, return_counts=True)[1]
    margins = log_factorial(np.bincount(first)).sum() + log_factorial(np.bincount(second)).sum()
    log_chance = margins - log_factorial(len(first)) - log_factorial(cells).sum()
    return bool(_unlikely(rows, misses, log_chance + log_ways, trials))


@dataclass(frozen=True)
class Tally:
    """How some groups of guesses at the rows' answers fared. A row may guess twice; one hit is enough."""

    hit: Bools
    """Beside the guesses; all else is beside the groups."""
    rows: Ints
    misses: Ints
    guessing_misses: Floats
    """The misses to expect for a shuffled target."""
    log_chance: Floats
    numeric: bool

    @classmethod
    def of(cls, groups: Ints, rows: Ints, low: Floats, high: Floats, answers: Answers) -> "Tally":
        """Each guess says that a row's answer lies in a closed range."""
        hit = (low <= answers.values[rows]) & (answers.values[rows] <= high)
        pairs, pair = np.unique(groups.astype(np.int64) * len(answers) + rows, return_inverse=True)
        group = pairs // len(answers)
        chance = np.minimum(np.bincount(pair, answers.share_within(low, high)), 1)
        missed = np.bincount(pair, hit) == 0
        return cls(
            hit,
            np.bincount(group),
            np.bincount(group, missed).astype(int),
            np.bincount(group, 1 - chance).astype(float),
            np.bincount(group, np.log(np.where(missed, 1, chance))).astype(float),
            answers.numeric,
        )

    @property
    def close(self) -> Bools:
        exact = self.numeric & (self.guessing_misses >= (1 - _HARD_TO_GUESS) * self.rows)
        return _close(self.rows, self.misses, self.guessing_misses, np.where(exact, _DIRTY_IF_EXACT, DIRTY))

    def proven(self, trials: float) -> Bools:
        return self.close & _unlikely(self.rows, self.misses, self.log_chance, trials)
