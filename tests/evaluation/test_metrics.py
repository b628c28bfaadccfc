import math

import numpy as np
import pytest
from sklearn import metrics as reference

from lodmine.evaluation.metrics import Outcome, metrics_for, score
from lodmine.evaluation.registry import METRICS
from lodmine.evaluation.target import Target


def macro_auc(outcome, sample_weight):
    flags = np.eye(outcome.probabilities.shape[1])[outcome.truth]
    return reference.roc_auc_score(flags, outcome.probabilities, sample_weight=sample_weight)


def plain_t1(outcome, sample_weight):
    errors = []
    for actual, predicted in zip(outcome.truth, outcome.predicted, strict=True):
        rounded = max(round(predicted), 1)
        errors.append(2 / (1 + math.exp(-abs(actual - rounded) / min(actual, rounded))) - 1)
    return np.average(errors, weights=sample_weight)


def of_predictions(function, **options):
    return lambda outcome, sample_weight: function(*outcome[:2], sample_weight=sample_weight, **options)


REFERENCES = {
    "accuracy": of_predictions(reference.accuracy_score),
    "balanced_accuracy": of_predictions(reference.balanced_accuracy_score),
    "f1": of_predictions(reference.f1_score, average="macro"),
    "auc": macro_auc,
    "rmse": of_predictions(reference.root_mean_squared_error),
    "mse": of_predictions(reference.mean_squared_error),
    "mae": of_predictions(reference.mean_absolute_error),
    "t1": plain_t1,
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", [metric.name for metric in METRICS if "clustering" not in metric.tasks])
def test_metrics_equal_their_references_with_and_without_weights(name, classes):
    metric, random = METRICS[name], np.random.default_rng(classes)
    truth = random.integers(classes, size=80)
    if "regression" in metric.tasks:
        outcome = Outcome(truth + 1.0, random.normal(truth, 2))
    else:
        tied = random.dirichlet(np.ones(classes), 80).round(1)
        outcome = Outcome(truth, tied.argmax(axis=1).astype(float), tied)
    weights = random.integers(4, size=(3, 80)).astype(float)
    assert score(metric, outcome) == pytest.approx(REFERENCES[name](outcome, None))
    assert metric.load()(outcome, weights) == pytest.approx(
        [REFERENCES[name](outcome, row) for row in weights]
    )


def test_the_auc_of_outlier_scores_equals_scikit_learns():
    random = np.random.default_rng(0)
    wrong = random.integers(2, size=50).astype(float)
    scores = random.normal(wrong).round(1)
    assert score(METRICS["auc"], Outcome(wrong, scores)) == pytest.approx(
        reference.roc_auc_score(wrong, scores)
    )


def test_a_class_that_is_absent_on_both_sides_does_not_lower_f1():
    assert score(METRICS["f1"], Outcome(np.array([0, 2]), np.array([0.0, 2.0]))) == 1


def test_an_auc_of_one_class_is_undefined():
    assert math.isnan(score(METRICS["auc"], Outcome(np.ones(3), np.arange(3.0))))


@pytest.mark.parametrize(("values", "offered"), [([1, 2, 9], True), ([0, 2, 9], False), ([1, 2.5, 9], False)])
def test_t1_is_offered_for_counts_from_one_up(values, offered):
    target = Target("regression", "y", np.arange(3), np.array(values, float))
    assert [metric.name for metric in metrics_for(target)] == ["rmse", "mse", "mae", *["t1"] * offered]
