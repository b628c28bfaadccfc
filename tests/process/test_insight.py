"""What the pages show beyond scores: one row's weights, explanations, and the exports."""

import math

import numpy as np
import pytest
import rdflib

from lodmine.charts import explanations
from lodmine.charts.predictions import close_look
from lodmine.charts.scores import score_bars, sweep_map
from lodmine.evaluation import views
from lodmine.export.report import report
from lodmine.export.same_as import same_as
from lodmine.export.score_table import ScoreTable
from lodmine.features.choice import Choice
from lodmine.process import insight
from lodmine.process.description import Process
from lodmine.process.pipeline import Pipeline
from tests import villages

KINDS = {"type: Coastal", "type: Inland"}


@pytest.fixture
def pipeline_of(tmp_path):
    return lambda **changes: Pipeline(Process.of(villages.described(villages.write(tmp_path), **changes)))


def explainer(pipeline, name):
    return insight.Explainer(pipeline, next(cell for cell in pipeline.cells if cell.name == name))


def test_a_rows_weights_follow_from_the_numbers_shown_beside_them(pipeline_of):
    weights = insight.row_weights(pipeline_of(), Choice("types"), ["relative", "tfidf"], 2).set_index("name")
    coastal = weights.loc["type: Coastal"]
    assert coastal[["c", "T", "df", "N"]].tolist() == [1, 2, 30, 61]
    assert coastal[["relative", "tfidf"]].tolist() == pytest.approx([0.5, 0.5 * math.log(61 / 30)])


@pytest.mark.parametrize("learner", ["naive_bayes", "c45"])
def test_the_feature_that_carries_the_target_comes_first(pipeline_of, learner):
    pipeline = pipeline_of(features=[{"set": "values"}])
    first = explainer(pipeline, f"values / binary / {learner}").important_features()[0]
    assert (first.feature.iris[-1], first.remark) in {
        (villages.EX + "Coastal", 'goes with "fishing"'),
        (villages.EX + "Inland", 'goes with "farming"'),
    }


def test_a_rows_reasons_lead_to_its_triples_and_never_to_a_leak(pipeline_of):
    pipeline = pipeline_of()
    reason = explainer(pipeline, "types / binary / naive_bayes").reasons(2)[0]
    assert (reason.feature.name, reason.size > 0) == ("type: Coastal", True)
    [nodes] = insight.surroundings(pipeline, 2, Choice("types"), [reason.feature]).values()
    assert [(node.predicate, node.name) for node in nodes if node.marked] == [("type", "Coastal")]
    assert "livesOn" not in {node.predicate for node in nodes}
    assert "Coastal" in str(explanations.neighbourhood(nodes).data)


def test_a_tree_explains_a_row_by_what_it_has_or_lacks(pipeline_of):
    tree = explainer(pipeline_of(), "types / binary / c45")
    learner, names = tree.readable_model()
    [tested] = names.values()
    assert tested in KINDS
    assert {tree.reasons(row)[0].feature.name for row in (1, 2)} == {tested, f"lacks {tested}"}
    assert len(explanations.tree(learner.nodes_, names, ("farming", "fishing")).layout.annotations) == 4


def test_kernel_features_lead_to_their_paths(pipeline_of):
    pipeline, choice = pipeline_of(), Choice("paths", {"depth": 2, "words": False})
    features = insight.row_weights(pipeline, choice, ["count"], 2)["feature"]
    deep = next(feature for feature in features if len(feature.paths[0]) == 2)
    [nodes] = insight.surroundings(pipeline, 2, choice, [deep]).values()
    assert any(node.marked and node.parent > 0 for node in nodes)


def test_an_outlier_differs_from_its_neighbours_in_what_it_lacks(pipeline_of):
    table = {"path": "table.csv", "task": "outliers"}
    pipeline = pipeline_of(table=table, features=[{"set": "types"}], evaluate={"learners": ["gas"]})
    results = pipeline.results()
    assert views.best_outliers(results)["name"].iloc[0] == villages.UNKNOWN
    gaps, nearest = explainer(pipeline, "types / binary / gas").differences(60)
    assert {gap.feature.name: gap.size for gap in gaps}["type: Village"] == pytest.approx(-1)
    assert 60 not in nearest
    assert villages.UNKNOWN in report(pipeline, results, "Villages")


def test_the_map_parts_the_kinds_of_village(pipeline_of):
    rows, places = explainer(pipeline_of(), "types / binary / c45").map("binary")
    sides = np.sign(places[:60, 0])
    assert len(set(sides[rows[:60] % 2 == 0])) == len(set(sides[rows[:60] % 2 == 1])) == 1
    assert sides[0] != sides[1]


def test_views_agree_with_the_scores(pipeline_of):
    results = pipeline_of().results()
    best = results.verdict.best
    assert results.ranked[0] is best
    assert np.trace(views.confusion(results, best)) / 61 == pytest.approx(results.verdict.score)
    wrong = views.predictions(results, best).eval("actual != predicted").to_numpy()
    assert wrong[: wrong.sum()].all()
    assert 1 - wrong.mean() == pytest.approx(results.verdict.score)
    drawn = sorted(
        x for trace in score_bars(results, results.metric).data if trace.type == "bar" for x in trace.x
    )
    assert drawn == sorted(views.grid(results, results.metric)["mean"])
    assert list(close_look(results, best)) == ["ROC curves", "Precision and recall", "Confusion matrix"]


def test_a_sweep_becomes_a_map_of_its_two_options(pipeline_of):
    features = [{"set": "wl", "depth": [1, 2], "iterations": [0, 2, 4]}]
    results = pipeline_of(features=features, evaluate={"learners": ["knn"]}).results()
    [sweep] = views.sweeps(results, results.metric)
    scores = results.scores_of(results.metric).set_index("features")["mean"]
    assert sweep.scores.loc["2", "4"] == scores["wl(depth=2, iterations=4)"]
    assert sweep_map(sweep, results.metric).data[0].z.shape == (2, 3)


def test_exports_keep_a_persons_text_as_text(pipeline_of):
    pipeline = pipeline_of(table={"path": "table.csv", "target": "rain"}, evaluate={"learners": ["knn"]})
    results = pipeline.results()
    page = report(pipeline, results, "<i>title</i>")
    assert "<i>title" not in page
    assert "<b>Odd" not in page.replace("\\u003c", "<").replace("\\u003e", ">")
    assert ScoreTable(["a_b"], {"50%": {}}, "R&D").latex().count("\\_") == 1

    graph = rdflib.Graph().parse(data=same_as(pipeline), format="turtle")
    assert len(list(graph.subject_objects(rdflib.OWL.sameAs))) == 60
    row = graph.value(None, rdflib.OWL.sameAs, rdflib.URIRef(villages.EX + "v0"))
    assert str(graph.value(row, rdflib.RDFS.label)) == villages.ODD_NAME
