"""Every learner on 100,000 rows with 100,000 sparse features."""

import numpy as np
from scipy import sparse

from benchmarks.growth import cost_or_refusal, fit_and_predict
from benchmarks.measuring import Cost, Setting, alone, judged, show
from lodmine.learners.registry import LEARNERS
from lodmine.options import Task

SIDE, ENTRIES_A_ROW = 100_000, 30
MOST_MEGABYTES = 4_000


def problem(side: int, task: Task, seed: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Binary features, a few common and most rare, and a noisy target that many of them bear on."""
    random = np.random.default_rng(seed)
    columns = (side ** random.random(side * ENTRIES_A_ROW)).astype(np.int32) - 1
    rows = np.arange(side, dtype=np.int32).repeat(ENTRIES_A_ROW)
    features = sparse.coo_array((np.ones(len(rows)), (rows, columns)), (side, side)).tocsr().sign()
    number = features @ random.normal(size=side) + random.normal(0, 2, side)
    return features, number if task == "regression" else np.digitize(
        number, np.quantile(number, [1 / 3, 2 / 3])
    )


def cost_of(name: str, task: Task, seed: int) -> Cost | str:
    fit_and_predict(name, task, *problem(200, task, seed))  # imports and compiling do not count
    given = problem(SIDE, task, seed)
    return cost_or_refusal(lambda: fit_and_predict(name, task, *given))


def wide_part(setting: Setting) -> None:
    """One fit and prediction of each learner on 100,000 × 100,000."""

    def row(name: str, task: Task) -> list[object]:
        cost = alone(cost_of, name, task, setting.seed)
        fits = "" if isinstance(cost, str) else judged("4 GB", cost.megabytes < MOST_MEGABYTES)
        return [f"`{name}`", task, cost, fits]

    show(
        ["Learner", "Task", "Cost", "Target"],
        (row(part.name, task) for part in LEARNERS for task in part.tasks),
    )
