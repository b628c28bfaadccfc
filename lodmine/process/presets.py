"""The papers' experiments, as settings that any table and graph can be run under."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lodmine.learners.registry import PAPER_LEARNERS
from lodmine.options import Part, Registry, Task
from lodmine.process.description import Process

TENDER_BINS = [*(edge + 0.5 for edge in range(10)), 12.5, 15.5, 18.5, 23.5]

_KERNELS = [
    {"set": "wl", "depth": [1, 2, 3], "iterations": [0, 2, 4], "direction": "down"},
    {"set": "paths", "depth": [1, 2, 3]},
]


@dataclass(frozen=True, kw_only=True)
class Preset(Part):
    features: list[dict[str, Any]]
    evaluate: Mapping[Task, dict[str, Any]]
    """For each task that it suits."""
    min_count: int | None = None

    def applied(self, process: Process, task: Task) -> Process:
        """The process with these features and this protocol. What keeps rows together stays."""
        kept = process.evaluate.model_dump(include={"seed", "group", "entities_together"})
        table = process.table.changed(min_count=self.min_count) if self.min_count else process.table
        return process.changed(table=table, features=self.features, evaluate=kept | self.evaluate[task])


PRESETS = Registry(
    "preset",
    Preset(
        name="strategies",
        title="Strategies (Ristoski and Paulheim)",
        help="Types, categories and relations, under every strategy, with three learners in 10 folds.",
        features=[{"set": name} for name in ("types", "categories", "rel_in", "rel_out", "rel_in_out")],
        evaluate={task: {"learners": learners} for task, learners in PAPER_LEARNERS.items()},
    ),
    Preset(
        name="kernels-counts",
        title="Kernels for counts (de Vries and de Rooij, task 1)",
        help="Both kernels at three depths, with SVMs on the value and on bins, in ten 80/20 holdouts, by T1.",
        features=_KERNELS,
        evaluate={
            "regression": {
                "learners": [
                    {"name": "svm", "inner_holdout": 0.2},
                    {"name": "svm", "inner_holdout": 0.2, "bins": TENDER_BINS},
                ],
                "holdout": 0.2,
                "repeats": 10,
                "metric": "t1",
            }
        },
        min_count=5,
    ),
    Preset(
        name="kernels-classes",
        title="Kernels for classes (de Vries and de Rooij, task 2)",
        help="Both kernels at three depths, with an SVM tuned in 10 inner folds, in 10 folds, 10 times.",
        features=_KERNELS,
        evaluate={"classification": {"learners": [{"name": "svm", "inner_folds": 10}], "repeats": 10}},
    ),
)
