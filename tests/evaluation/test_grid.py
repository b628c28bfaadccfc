from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from lodmine import learners
from lodmine.errors import Cancelled, InputError
from lodmine.evaluation.cells import BASELINE, Cell, LearnerChoice, Variant
from lodmine.evaluation.grid import run_cells
from lodmine.evaluation.model import Problem, baseline
from lodmine.evaluation.splits import Split, cross_validation
from lodmine.evaluation.target import Target
from lodmine.features.block import Block
from lodmine.features.choice import Choice
from lodmine.learners.registry import LEARNERS
from lodmine.progress import silent

ROWS = np.arange(60)
COUNTS = np.random.default_rng(0).poisson(0.8, (60, 12)).astype(float)
NUMBERS = COUNTS[:, :3] @ [3, -2, 1] + np.random.default_rng(1).normal(size=60)
TARGETS = {
    "regression": Target("regression", "y", ROWS, NUMBERS),
    "classification": Target("classification", "y", ROWS, np.digitize(NUMBERS, [0, 3]), ("a", "b", "c")),
}
FOLDS = cross_validation(TARGETS["regression"], ROWS, 4, 1, 0)


def cell(learner, strategy="tfidf", features="rel_out", **options):
    return Cell(Variant(features, Choice(features)), strategy, LearnerChoice(learner, learner, options))


def block(matrix, kind="counts"):
    return Block(sparse.csr_array(matrix), np.arange(matrix.shape[1], dtype=np.uint64), list, kind)


def run(cells, target=TARGETS["regression"], splits=FOLDS, count=lambda _: [block(COUNTS)], progress=silent):
    problem = Problem(target, ROWS, "accuracy" if target.classes else "rmse", 0)
    return list(run_cells(problem, splits, cells, lambda variant: [count(variant)] * len(splits), progress))


def test_a_cell_equals_weighting_and_fitting_each_fold_by_hand():
    shares, expected = COUNTS / COUNTS.sum(axis=1, keepdims=True), []
    for train, test, _ in FOLDS:
        weights = shares * np.log(len(train) / (COUNTS[train] > 0).sum(axis=0))
        expected += [*learners.Ridge().fit(weights[train], NUMBERS[train]).predict(weights[test])]
    (result,) = run([cell("ridge")])
    assert result.predictions.predicted == pytest.approx(expected)


@pytest.mark.parametrize("task", TARGETS)
def test_a_prediction_rests_on_no_test_target_and_no_other_test_row(task):
    cells = [BASELINE, *(cell(learner.name) for learner in LEARNERS if task in learner.tasks)]
    split, target = Split(ROWS[:40], ROWS[40:]), TARGETS[task]

    def predictions(target, counts):
        blocks = [block(counts), block(counts[:, :2] * 7, "values")]
        return [each.predictions.predicted for each in run(cells, target, [split], lambda _: blocks)]

    other_counts, other_values = COUNTS.copy(), target.values.copy()
    other_counts[45:] = 100 * COUNTS[:15, ::-1]
    other_values[40:] = 0
    before, after = (
        predictions(target, COUNTS),
        predictions(replace(target, values=other_values), other_counts),
    )
    np.testing.assert_allclose(np.array(before)[:, :5], np.array(after)[:, :5])
    assert not np.allclose(before, after)


def test_a_class_missing_from_training_gets_probability_zero():
    target = TARGETS["classification"]
    split = Split(ROWS[target.values != 1], ROWS[target.values == 1])
    for result in run([cell("naive_bayes"), cell("svm")], target, [split]):
        assert not result.predictions.probabilities[:, 1].any()
        assert result.predictions.probabilities.sum(axis=1) == pytest.approx(1)


def test_a_failed_cell_gives_its_reason_and_the_others_go_on(monkeypatch):
    def count(variant):
        if variant.label == "paths":
            raise InputError("Too many paths.")
        return [block(COUNTS * (variant.label != "categories"))]

    monkeypatch.setattr(learners.M5Rules, "fit", lambda *_: 1 / 0)
    monkeypatch.setattr(learners.Linear, "predict", lambda _, rows: np.full(rows.shape[0], np.nan))
    failing = [
        cell("knn", features="paths"),
        cell("knn", features="categories"),
        cell("m5rules"),
        cell("linear"),
    ]
    *failed, last = run([*failing, cell("knn")], count=count)
    reasons = ["Too many paths.", "gives no features", "ZeroDivisionError", "not numbers"]
    for result, reason in zip(failed, reasons, strict=True):
        assert result.predictions is None
        assert reason in result.error
    assert len(last.predictions.predicted) == len(ROWS)


def test_a_set_too_large_for_the_memory_fails_alone():
    def count(variant):
        if variant.label == "paths":
            raise MemoryError
        return [block(COUNTS)]

    failed, last = run([cell("knn", features="paths"), cell("knn")], count=count)
    assert "memory" in failed.error
    assert last.predictions


def test_progress_rises_to_its_total():
    told = []
    run(
        [BASELINE, cell("knn"), cell("ridge"), cell("knn", "binary")],
        progress=lambda *step: told.append(step),
    )
    done = [each[1] for each in told]
    assert done == sorted(done)
    assert told[-1][1:] == (16, 16)


@pytest.mark.filterwarnings("ignore::UserWarning:joblib")
def test_cancel_stops_before_the_next_set_is_counted():
    counted = []

    def count(variant):
        counted.append(variant.label)
        return [block(COUNTS)]

    def cancel(_step, done, _total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        run([cell("knn"), cell("knn", features="types")], count=count, progress=cancel)
    assert counted == ["rel_out"]


@pytest.mark.parametrize(("metric", "constant"), [("rmse", 20), ("mae", 5), ("t1", 1)])
def test_the_baseline_is_the_best_constant_for_the_metric(metric, constant):
    target = Target("regression", "y", ROWS[:6], np.array([1, 1, 5, 23, 70, 7777.0]))
    assert baseline(Problem(target, ROWS[:6], metric, 0), ROWS[:5], 1).predicted == pytest.approx([constant])
