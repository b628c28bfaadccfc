"""The formulas from counts to weights."""

from dataclasses import dataclass

import numpy as np

from lodmine.arrays import Floats, Ints

_K1, _B = 1.2, 0.75


@dataclass(frozen=True)
class Seen:
    """What the training rows showed of the kept features. Nothing else about other rows reaches a formula."""

    rows: int
    frequency: Ints
    """For each feature, the rows that have it."""
    mean_total: float
    trait: Floats
    """For each feature, the number that the strategy's entry asks for; zeros if it asks for none."""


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


def bm25(entries: Entries, seen: Seen) -> Floats:
    rarity = np.log1p((seen.rows - seen.frequency + 0.5) / (seen.frequency + 0.5))
    damping = _K1 * (1 - _B + _B * entries.total / seen.mean_total)
    return rarity[entries.feature] * entries.count * (_K1 + 1) / (entries.count + damping)


def hierarchy(entries: Entries, seen: Seen) -> Floats:
    return tfidf(entries, seen) * (1 + seen.trait[entries.feature])


def by_fan(entries: Entries, seen: Seen) -> Floats:
    return relative(entries, seen) / np.log(np.e + seen.trait)[entries.feature]


def tfrf(entries: Entries, seen: Seen) -> Floats:
    """Lan, Tan, Su and Lu 2009."""
    return relative(entries, seen) * np.log2(2 + seen.trait)[entries.feature]
