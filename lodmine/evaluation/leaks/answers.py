"""The target as the guard sees it: the answers of the rows that it may read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from lodmine.arrays import Floats, Ints
from lodmine.evaluation.target import Target
from lodmine.graph.names import local_name

_TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
MOST_ROWS = 10_000
"""Of the rows that have a predicate, no more are read: further ones would change no verdict."""


def shuffled(rows: Ints) -> Ints:
    """The rows in a fixed random order, so that any first part of them is a fair sample."""
    return np.random.default_rng(0).permutation(np.sort(np.asarray(rows, np.int64)))


def numbers_in(texts: Iterable[str]) -> Floats:
    """Each text as a number, with 1 for true and 0 for false; NaN for any other."""
    folded = pd.Series([_TRUTHS.get(text.casefold(), text) for text in texts], dtype=object)
    return pd.to_numeric(folded, errors="coerce").to_numpy(float)


@dataclass(frozen=True, eq=False)
class Answers:
    """Throughout the guard, a row is a position in `values`."""

    column: str
    values: Floats
    """Numbers, also for classes that are all numbers or truth values; else the classes' positions."""
    classes: dict[float, str]
    """Each class by its value. Empty for regression."""
    numeric: bool
    name_of_row: Callable[[int], str]

    @classmethod
    def of(cls, target: Target, rows: Ints, name_of_row: Callable[[int], str]) -> "Answers":
        values = target.values[rows]
        if not target.classes:
            return cls(target.column, values.astype(float), {}, True, name_of_row)
        numbers = numbers_in(target.classes)
        numeric = bool(np.isfinite(numbers).all()) and len(set(numbers)) == len(numbers)
        levels = numbers if numeric else np.arange(len(numbers), dtype=float)
        classes = dict(zip(levels.tolist(), target.classes, strict=True))
        return cls(target.column, levels[values.astype(int)], classes, numeric, name_of_row)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def yes_or_no(self) -> bool:
        return self.numeric and set(self.classes) == {0.0, 1.0}

    @cached_property
    def codes(self) -> Ints:
        """Each row's rank among the distinct values."""
        return np.unique(self.values, return_inverse=True)[1]

    @cached_property
    def _ordered(self) -> Floats:
        return np.sort(self.values)

    def share_within(self, low: Floats, high: Floats) -> Floats:
        """How likely it is that a row drawn at random has its answer in each closed range."""
        within = np.searchsorted(self._ordered, high, "right") - np.searchsorted(self._ordered, low, "left")
        return within / len(self)

    def shown(self, row: int) -> str:
        value = float(self.values[row])
        return f'"{class_name(self.classes[value])}"' if self.classes else f"{value:.10g}"


def class_name(text: str) -> str:
    """A class as words: of an IRI, its last part."""
    return local_name(text.strip("<>")) if "://" in text else text


class Stated(NamedTuple):
    """What one predicate or column says of some rows, in the order of the rows, each pair once."""

    rows: Ints
    keys: Ints
    """A number for each distinct term or cell."""

    def where(self, keep: np.ndarray | slice) -> "Stated":
        return Stated(self.rows[keep], self.keys[keep])

    @property
    def firsts(self) -> Ints:
        """Where each row's statements begin."""
        return np.flatnonzero(np.diff(self.rows, prepend=-1))
