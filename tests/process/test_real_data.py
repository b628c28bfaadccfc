"""The first paper's experiments, from the process files behind docs/results.md."""

import pytest

import lodmine
from lodmine.process.file import read_process
from tests.process.test_plan import PROCESSES

pytestmark = pytest.mark.usefixtures("data")


def means(results):
    return results.scores_of(results.metric).set_index(["features", "strategy", "learner"])["mean"]


def test_the_graph_tells_the_quality_of_living_in_classes():
    results = lodmine.run(PROCESSES / "cities-classes.toml")
    assert means(results).max() >= 0.66
    assert results.verdict.baseline == pytest.approx(0.5)
    assert results.summary["leaks"] == results.summary["failed"] == []


def test_the_graph_tells_the_rating_and_no_cell_is_absurd():
    results = lodmine.run(PROCESSES / "cities-rating.toml")
    assert means(results).min() <= 16.5
    assert (means(results) < 1.2 * results.verdict.baseline).all()
    assert results.summary["leaks"] == []


def test_wrong_links_are_found_as_by_a_plain_script():
    process = read_process(PROCESSES / "wrong-links.toml")
    auc = means(
        lodmine.run(process.changed(features=[{"set": "rel_in_out", "strategies": ["relative", "count"]}]))
    )
    for strategy, expected in {"relative": [0.81, 0.90, 0.91], "count": [0.61, 0.72, 0.73]}.items():
        found = [auc["rel_in_out", strategy, learner] for learner in ("gas", "lof", "loop")]
        assert found == pytest.approx(expected, abs=0.02)
