"""A run's stored predictions, and the scores that follow from them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from lodmine.arrays import Bools, Ints
from lodmine.evaluation.bootstrap import resample
from lodmine.evaluation.cells import Cell, CellResult, Predictions
from lodmine.evaluation.metrics import Outcome, metrics_for, score
from lodmine.evaluation.model import Problem
from lodmine.evaluation.registry import METRICS, Metric
from lodmine.evaluation.splits import Split
from lodmine.evaluation.target import Target
from lodmine.store import Arrays, pack_json, unpack_json

if TYPE_CHECKING:
    from lodmine.evaluation.verdict import Verdict

_SPREAD_DRAWS = 100


@dataclass(frozen=True, eq=False)
class Tested:
    """What each stored prediction is about: its row among the target's, its split and its repeat."""

    rows: Ints
    splits: Ints
    repeats: Ints

    @classmethod
    def of(cls, splits: Sequence[Split]) -> "Tested":
        numbers = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        repeats = np.array([split.repeat for split in splits])[numbers]
        return cls(np.concatenate([split.test for split in splits]), numbers, repeats)


@dataclass(frozen=True)
class Finding:
    """A leak as results keep it: what was kept out of the features, and why."""

    what: str
    evidence: str
    predicate: str = ""
    """Empty for a column of the table."""


@dataclass(frozen=True, eq=False)
class Results:
    """Whole in itself: every score and chart follows from it, with no table or graph at hand."""

    problem: Problem
    tested: Tested
    cells: tuple[CellResult, ...]
    row_names: Sequence[str]
    linked: Bools
    protocol: str
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def target(self) -> Target:
        return self.problem.target

    @property
    def metric(self) -> Metric:
        return METRICS[self.problem.metric]

    @property
    def nbytes(self) -> int:
        return sum(result.predictions.nbytes for result in self.cells if result.predictions)

    @cached_property
    def judged(self) -> Ints:
        """The predictions that are scored: those with a truth to be held against, or linked rows' clusters."""
        if self.target.task == "clustering":  # unlinked rows are all alike, and would flatter the silhouette
            return np.flatnonzero(self.linked[self.tested.rows])
        return np.flatnonzero(~np.isnan(self.target.values[self.tested.rows]))

    @cached_property
    def units(self) -> Ints:
        """For each judged prediction, the group that a bootstrap draws it with."""
        return self.problem.groups[self.tested.rows[self.judged]]

    def outcome(self, result: CellResult) -> Outcome:
        """A cell's judged predictions."""
        assert result.predictions is not None
        truth = self.target.values[self.tested.rows]
        found = result.predictions
        return Outcome(truth, found.predicted, found.probabilities, found.silhouettes).take(self.judged)

    def mean(self, result: CellResult, metric: Metric) -> float:
        """The score over all test rows of a repeat, averaged over the repeats."""
        if result.predictions is None:
            return np.nan
        return float(self._by(self.tested.repeats, self.outcome(result), metric).mean())

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each cell and metric, as in results.csv."""
        rows = [
            {
                **result.cell.names,
                "metric": metric.name,
                **self._scores(result, metric),
                "n_features": result.width,
                "error": result.error,
            }
            for result in self.cells
            for metric in metrics_for(self.target)
        ]
        frame = pd.DataFrame(rows)
        return frame[[*frame.columns.drop("error"), "error"]]

    def scores_of(self, metric: Metric) -> pd.DataFrame:
        """One metric's rows, in the order of `cells`."""
        return self.scores[self.scores["metric"] == metric.name].reset_index(drop=True)

    @cached_property
    def ranked(self) -> list[CellResult]:
        """The cells that learnt something, the best first."""
        order = np.argsort(
            -self.metric.sign * self.scores_of(self.metric)["mean"].round(12).to_numpy(), kind="stable"
        )
        return [
            self.cells[at]
            for at in order
            if self.cells[at].predictions and not self.cells[at].cell.is_baseline
        ]

    @cached_property
    def verdict(self) -> "Verdict":
        from lodmine.evaluation.verdict import judge

        return judge(self)

    @property
    def failures(self) -> list[str]:
        """Why cells failed, each reason once."""
        by_reason: dict[str, list[str]] = {}
        for result in self.cells:
            if result.error:
                by_reason.setdefault(result.error, []).append(result.cell.title)
        return [
            f"{titles[0]}{f' and {len(titles) - 1} more' * (len(titles) > 1)} failed. {reason}"
            for reason, titles in by_reason.items()
        ]

    @property
    def summary(self) -> dict[str, Any]:
        """As in summary.json."""
        return {
            "task": self.target.task,
            "target": self.target.column or None,
            "rows": len(self.target),
            "linked_rows": int(self.linked.sum()),
            "protocol": self.protocol,
            **self.verdict.summary(self.metric),
            "leaks": list(dict.fromkeys(finding.predicate for finding in self.findings if finding.predicate)),
            "kept_out": [{"what": finding.what, "evidence": finding.evidence} for finding in self.findings],
            "failed": [{**result.cell.names, "error": result.error} for result in self.cells if result.error],
            "notes": list(self.notes),
        }

    def _scores(self, result: CellResult, metric: Metric) -> dict[str, float]:
        if result.predictions is None or not len(self.judged):
            return {"mean": np.nan, "std": np.nan}
        outcome = self.outcome(result)
        scores = {"mean": self.mean(result, metric), "std": self._spread(outcome, metric)}
        if not self.linked.all():
            linked = self.linked[self.tested.rows[self.judged]]
            for name, rows in (("linked", linked), ("unlinked", ~linked)):
                scores[f"mean_{name}"] = score(metric, outcome.take(np.flatnonzero(rows)))
        return scores

    def _spread(self, outcome: Outcome, metric: Metric) -> float:
        """The standard deviation over the splits or, with only one, over bootstrap draws of its rows."""
        if self.tested.splits[-1] > 0:
            return float(self._by(self.tested.splits, outcome, metric).std())
        draws = resample(self.units, _SPREAD_DRAWS, self.problem.seed)
        return float(pd.Series(np.concatenate([metric.load()(outcome, weights) for weights in draws])).std())

    def _by(self, numbers: Ints, outcome: Outcome, metric: Metric) -> pd.Series:
        edges = np.searchsorted(numbers[self.judged], np.arange(numbers[-1] + 2))
        return pd.Series([score(metric, outcome.take(slice(*pair))) for pair in pairwise(edges)])

    def pack(self) -> Arrays:
        problem, target = self.problem, self.target
        about = {
            "problem": {"metric": problem.metric, "seed": problem.seed, "balanced": problem.balanced},
            "target": {name: getattr(target, name) for name in ("task", "column", "classes", "positive")},
            "cells": [[asdict(result.cell), result.error, result.seconds] for result in self.cells],
            "row_names": list(self.row_names),
            "protocol": self.protocol,
            "findings": list(map(asdict, self.findings)),
            "notes": self.notes,
        }
        arrays = {
            "rows": target.rows,
            "values": target.values,
            "groups": problem.groups,
            "linked": self.linked,
        }
        arrays |= {f"tested_{name}": array for name, array in vars(self.tested).items()}
        for at, result in enumerate(self.cells):
            if result.predictions:
                arrays |= {f"{name}_{at}": array for name, array in result.predictions.pack().items()}
        return {"about": pack_json(about), **arrays}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        about = unpack_json(arrays["about"])
        described = about["target"] | {"classes": tuple(about["target"]["classes"])}
        target = Target(rows=arrays["rows"], values=arrays["values"], **described)

        def predictions(at: int) -> Predictions:
            return Predictions.unpack(
                {name.rpartition("_")[0]: arrays[name] for name in arrays if name.endswith(f"_{at}")}
            )

        return cls(
            Problem(target, arrays["groups"], **about["problem"]),
            Tested(arrays["tested_rows"], arrays["tested_splits"], arrays["tested_repeats"]),
            tuple(
                CellResult(Cell.from_dict(cell), None if error else predictions(at), error, seconds)
                for at, (cell, error, seconds) in enumerate(about["cells"])
            ),
            about["row_names"],
            arrays["linked"],
            about["protocol"],
            tuple(Finding(**finding) for finding in about["findings"]),
            tuple(about["notes"]),
        )
