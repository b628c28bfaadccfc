"""From a process's [evaluate] keys to the splits that its cells share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, listing, plural
from lodmine.evaluation import splits
from lodmine.evaluation.metrics import metrics_for, usual_metric
from lodmine.evaluation.model import Problem
from lodmine.evaluation.target import Target
from lodmine.features.columns import as_numbers
from lodmine.linking.links import Links
from lodmine.options import UNSUPERVISED
from lodmine.process.description import EvaluateSpec
from lodmine.table.read import Table

LEAST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Protocol:
    problem: Problem
    splits: Sequence[splits.Split]
    title: str
    guard_sees_all: bool
    """Under cross-validation the leak guard runs once, on all rows; otherwise on each training part."""
    notes: tuple[str, ...] = ()

    @property
    def nbytes(self) -> int:
        return 8 * len(self.problem.target) * len(self.splits)


def make_protocol(spec: EvaluateSpec, table: Table, target: Target, links: Sequence[Links]) -> Protocol:
    if len(target) < LEAST_ROWS:
        which = "" if target.task in UNSUPERVISED else " with a target"
        raise InputError(
            f"The table has {plural(len(target), 'row')}{which}, too few to learn from. "
            f"It needs at least {LEAST_ROWS} rows."
        )
    entities = _entities(links, target.rows) if spec.entities_together else np.full(len(target), -1)
    stated = _codes(table.text[table.column(spec.group)].iloc[target.rows]) if spec.group else None
    groups = splits.group_rows(len(target), [entities] if stated is None else [entities, stated])
    problem = Problem(target, groups, _metric(spec, target), spec.seed, spec.class_weights)

    if target.task in UNSUPERVISED:
        everything = np.arange(len(target))
        judged = "the linked rows" if target.task == "clustering" else "the rows with a verdict"
        title = "all rows" if target.task == "outliers" and not target.column else judged
        return Protocol(problem, [splits.Split(everything, everything)], title, True)

    if spec.split or spec.order:
        parts, title, notes = _stated_splits(spec, table, target)
        if stated is not None:
            parts = [splits.apart(part, splits.group_rows(len(target), [stated])) for part in parts]
        if twice := sum(int(np.isin(groups[part.test], groups[part.train]).sum()) for part in parts):
            notes += (
                f"{plural(twice, 'test row')} of this split have an entity that training rows have too.",
            )
        return Protocol(problem, parts, title, False, notes)

    times = f", {spec.repeats} times" if spec.repeats > 1 else ""
    if spec.holdout:
        parts = splits.holdout(target, groups, spec.holdout, spec.repeats, spec.seed)
        return Protocol(problem, parts, f"{spec.holdout:.0%} holdout{times}", False)
    parts = splits.cross_validation(target, groups, spec.folds, spec.repeats, spec.seed)
    return Protocol(problem, parts, f"{spec.folds}-fold cross-validation{times}", True)


def _stated_splits(
    spec: EvaluateSpec, table: Table, target: Target
) -> tuple[list[splits.Split], str, tuple[str, ...]]:
    if spec.split:
        column = table.column(spec.split)
        return splits.fixed(table.text[column].iloc[target.rows]), f'the split in "{column}"', ()
    column = table.column(spec.order or "")
    parts = splits.ordered(_times(table, column, target.rows), spec.folds, spec.holdout)
    note = "Today's graph may know what came after a row's date, so these scores can still be optimistic."
    return parts, f'{plural(len(parts), "period")} in the order of "{column}"', (note,)


def _times(table: Table, column: str, rows: Ints) -> Floats:
    numbers = as_numbers(table, column)
    if numbers is None or np.isnan(numbers[rows]).any():
        raise InputError(
            f'To order rows by "{column}", each must have a number there, or a date such as 2024-12-31.'
        )
    return numbers[rows]


def _metric(spec: EvaluateSpec, target: Target) -> str:
    suitable = [metric.name for metric in metrics_for(target)]
    if spec.metric and spec.metric not in suitable:
        needs = {"t1": "is for counts from 1 up", "ari": "is for clustering with a target"}
        why = needs.get(spec.metric, f"is not for {target.task}")
        raise InputError(f'The metric "{spec.metric}" {why}. Choose from {listing(suitable)}.')
    return spec.metric or usual_metric(target)


def _entities(links: Sequence[Links], rows: Ints) -> Ints:
    """One number for rows that link to the same entities, and so have the same features; -1 if to none."""
    each = [
        "\n".join(" ".join(sorted(iris)) for iris in row).strip()
        for row in zip(*(of.iris for of in links), strict=True)
    ]
    return _codes(pd.Series(each, dtype="str").iloc[rows], fold_case=False)


def _codes(cells: pd.Series, *, fold_case: bool = True) -> Ints:
    return pd.factorize((cells.str.casefold() if fold_case else cells).where(cells != ""))[0]
