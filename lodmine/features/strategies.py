"""The formulas from counts to weights."""

from dataclasses import dataclass

import numpy as np

from lodmine.arrays import Floats, Ints


@dataclass(frozen=True)
class Seen:
    """What the training rows showed of the kept features. Nothing else about other rows reaches a formula."""

    rows: int
    frequency: Ints
    """For each feature, the rows that have it."""


@dataclass(frozen=True)
class Entries:
    """The counts above zero of some rows."""

    count: Floats
    total: Floats
    """The sum of the counts in the entry's row, taken before any feature was dropped."""
    feature: Ints


def binary(entries: Entries, seen: Seen) -> Floats:
    return np.ones_like(entries.count)


def count(entries: Entries, seen: Seen) -> Floats:
    return entries.count


def relative(entries: Entries, seen: Seen) -> Floats:
    return entries.count / entries.total


def tfidf(entries: Entries, seen: Seen) -> Floats:
    return relative(entries, seen) * np.log(seen.rows / seen.frequency)[entries.feature]
