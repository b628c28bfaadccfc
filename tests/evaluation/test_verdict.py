import json

import numpy as np
import pytest

from lodmine.evaluation import results as stored
from lodmine.evaluation.bootstrap import resample
from lodmine.evaluation.cells import BASELINE, Cell, CellResult, LearnerChoice, Predictions, Variant
from lodmine.evaluation.model import Problem
from lodmine.evaluation.splits import cross_validation
from lodmine.evaluation.target import Target
from lodmine.features.choice import Choice

ROWS = 200
GRAPH, OWN = Variant("types", Choice("types")), Variant("columns", None, True)


def results_with(accuracies, seed=0, own=(), repeats=1, rows=ROWS):
    """Cells that are right by chance, each at its own rate, on a target with two equal classes."""
    random = np.random.default_rng(seed)
    target = Target("classification", "y", np.arange(rows), np.arange(rows) % 2, ("a", "b"))
    problem = Problem(target, np.arange(rows), "accuracy", seed)
    tested = stored.Tested.of(cross_validation(target, problem.groups, 2, repeats, seed))

    def result(cell, predicted):
        predicted = predicted[tested.rows]
        return CellResult(cell, Predictions(predicted.astype(float), np.eye(2)[predicted]))

    cells = [result(BASELINE, np.zeros(rows, int))]
    for variant, rates in ((OWN, own), (GRAPH, accuracies)):
        for at, rate in enumerate(rates):
            cell = Cell(variant, "binary", LearnerChoice(f"knn(k={at + 1})", "knn"))
            cells.append(result(cell, target.values ^ (random.random(rows) > rate)))
    return stored.Results(problem, tested, tuple(cells), [""] * rows, np.ones(rows, bool), "2 folds")


def test_among_guesses_the_best_cell_is_optimistic_and_the_estimate_is_not():
    verdicts = [results_with([0.5] * 40, seed).verdict for seed in range(20)]
    assert np.mean([verdict.score for verdict in verdicts]) > 0.56
    assert np.mean([verdict.estimate for verdict in verdicts]) == pytest.approx(0.5, abs=0.02)
    assert sum(verdict.beats_baseline for verdict in verdicts) <= 1


def test_a_clear_winner_keeps_its_score_and_its_lead_is_called_real():
    verdict = results_with([0.6, 0.92, 0.55]).verdict
    assert verdict.best.cell.learner.label == "knn(k=2)"
    assert verdict.estimate == pytest.approx(verdict.score, abs=0.01)
    assert verdict.interval[0] < verdict.estimate < verdict.interval[1]
    assert verdict.sentence.startswith("Use k-NN (k=2) on Types")
    assert "lead is real" in verdict.details[0]
    assert not verdict.level


def test_near_equals_cannot_be_told_from_the_best():
    verdict = results_with([0.85, 0.85, 0.55]).verdict
    assert {each.cell.learner.label for each in (verdict.best, *verdict.level)} == {"knn(k=1)", "knn(k=2)"}
    assert "may be luck" in verdict.details[0]


def test_the_baseline_is_recommended_when_nothing_beats_it():
    results = results_with([0.3, 0.4])
    assert results.summary["recommended"]["learner"] == "baseline"
    assert results.verdict.sentence.startswith("Nothing beats the baseline")


def test_a_recommended_baseline_is_expected_to_keep_its_score():
    verdict = results_with([0.44] * 12, seed=1).verdict
    assert verdict.best.cell.is_baseline
    assert verdict.estimate == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize(("with_graph", "helps"), [(0.95, True), (0.75, False)])
def test_the_graph_helps_only_if_it_beats_the_own_columns(with_graph, helps):
    verdict = results_with([with_graph], own=[0.75]).verdict
    assert verdict.beats_baseline
    assert verdict.graph_helps == helps
    assert verdict.details[-1].startswith("The graph helps" if helps else "The graph adds nothing")


def test_repeating_the_same_predictions_does_not_narrow_the_interval():
    once, often = (np.ptp(results_with([0.8], repeats=repeats).verdict.interval) for repeats in (1, 10))
    assert often == pytest.approx(once, rel=0.2)


def test_draws_take_whole_units():
    units = np.array([5, 5, 2, 9, 2, 5])
    (weights,) = resample(units, 30, 0)
    assert (weights[:, [0, 0, 2]] == weights[:, [1, 5, 4]]).all()
    assert (weights[:, [0, 2, 3]].sum(axis=1) == 3).all()
    assert len(np.unique(weights, axis=0)) > 3


def test_packed_results_give_the_same_scores_and_summary():
    results = results_with([0.6, 0.8], own=[0.7], repeats=2)
    again = stored.Results.unpack(results.pack())
    assert again.scores.equals(results.scores)
    assert json.dumps(again.summary, allow_nan=False) == json.dumps(results.summary)


def test_the_graph_never_helps_where_nothing_beats_the_baseline():
    verdicts = [results_with([0.66], seed, own=[0.5] * 30, rows=100).verdict for seed in range(40)]
    assert {verdict.beats_baseline for verdict in verdicts} == {True, False}
    assert not any(verdict.graph_helps and not verdict.beats_baseline for verdict in verdicts)
