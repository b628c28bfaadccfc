"""The metrics."""

import math
from dataclasses import dataclass

from lodmine.options import Part, Registry, Task


@dataclass(frozen=True, kw_only=True)
class Metric(Part):
    """Its code takes an outcome and a matrix of row weights, and gives a score for each row of weights."""

    tasks: tuple[Task, ...]
    higher_is_better: bool

    @property
    def sign(self) -> int:
        """Times this, a higher score is always the better one."""
        return 1 if self.higher_is_better else -1

    def text(self, score: float, like: float | None = None) -> str:
        """A score with as many digits as mean something, or as the score `like` gets."""
        size = abs(score if like is None else like)
        if math.isnan(score):
            return "–"
        if self.higher_is_better or not size:
            return f"{score:.3f}"
        return f"{score:,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def _metric(name: str, title: str, help: str, *tasks: Task) -> Metric:
    code = f"lodmine.evaluation.metrics:{name}"
    return Metric(
        name=name, title=title, help=help, code=code, tasks=tasks, higher_is_better="regression" not in tasks
    )


METRICS = Registry(
    "metric",
    _metric("accuracy", "Accuracy", "The share of rows that get the right class.", "classification"),
    _metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The share of each class that is found, averaged over the classes.",
        "classification",
    ),
    _metric("f1", "Macro F1", "Precision and recall in one, averaged over the classes.", "classification"),
    _metric(
        "auc",
        "AUC",
        "The chance that a positive row is ranked above a negative one; 0.5 is guessing.",
        "classification",
        "outliers",
    ),
    _metric(
        "rmse", "RMSE", "The typical error, in the target's unit; large errors weigh more.", "regression"
    ),
    _metric("mse", "MSE", "The mean squared error.", "regression"),
    _metric("mae", "MAE", "The mean size of an error, in the target's unit.", "regression"),
    _metric("t1", "T1", "The relative error of a count, from 0 (exact) to 1.", "regression"),
    _metric(
        "silhouette",
        "Silhouette",
        "How much nearer rows are to their own cluster than to the next, from -1 to 1. It favours few features.",
        "clustering",
    ),
    _metric(
        "ari",
        "ARI",
        "How well the clusters agree with the known classes: 1 fully, 0 by chance.",
        "clustering",
    ),
)

USUAL_METRIC: dict[Task, str] = {
    "classification": "accuracy",
    "regression": "rmse",
    "outliers": "auc",
    "clustering": "silhouette",
}
