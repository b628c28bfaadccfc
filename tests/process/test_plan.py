from pathlib import Path

import pytest

from lodmine.errors import InputError
from lodmine.process.description import Process
from lodmine.process.file import read_process
from lodmine.process.plan import auto_features, plan
from lodmine.process.presets import PRESETS
from tests.process.test_pipeline import Farm

PROCESSES = Path(__file__).resolve().parents[2] / "benchmarks" / "processes"


def names(features, learners=(), task="classification", columns=False):
    process = Process.of({"features": features, "evaluate": {"learners": learners}})
    baseline, *cells = plan(process, task, process.features, 100, columns)
    assert baseline.name == "none / none / baseline"
    return [cell.name for cell in cells]


def auto_sets(rows, task="classification", remote=False):
    return [(spec.set, *spec.options.get("depth", ())) for spec in auto_features(task, rows, remote, bool)]


def test_by_default_a_set_gets_its_strategies_and_the_papers_learners():
    assert names([{"set": "types"}], task="regression") == [
        f"types / {strategy} / {learner}"
        for strategy in ("binary", "relative", "tfidf")
        for learner in ("linear", "m5rules", "knn")
    ]
    assert names([{"set": "wl"}]) == ["wl / count / svm"]
    assert names([{"set": "literals", "strategies": ["binary", "tfidf"]}], ["knn"]) == [
        "literals / none / knn"
    ]


def test_names_show_what_is_swept_and_nothing_else():
    features = [{"set": "wl", "iterations": [4], "depth": [1, 2], "words": False}]
    assert names(features, [{"name": "knn", "k": [1, 5]}]) == [
        f"wl(depth={depth}, iterations=4) / count / knn(k={k})" for depth in (1, 2) for k in (1, 5)
    ]


def test_entries_that_would_share_a_name_show_their_options_and_equal_ones_run_once():
    features = [{"set": "wl"}, {"set": "wl", "words": False}, {"set": "wl"}]
    assert names(features) == ["wl / count / svm", "wl(words=false) / count / svm"]


def test_a_swept_option_is_not_mistaken_for_a_stated_one():
    features = [{"set": "wl"}, {"set": "wl", "depth": 1}, {"set": "wl", "depth": [1], "words": False}]
    assert len(names(features)) == 3


def test_learners_that_differ_only_within_a_long_list_are_both_run():
    learners = [{"name": "svm", "bins": [1, middle, 7, 9]} for middle in (3, 4)]
    assert len(names([{"set": "wl"}], learners, "regression")) == 2


def test_one_set_named_twice_runs_the_strategies_of_both_entries():
    features = [{"set": "types", "strategies": ["binary"]}, {"set": "types", "strategies": ["tfidf"]}]
    assert names(features, ["knn"]) == ["types / binary / knn", "types / tfidf / knn"]


def test_own_columns_come_alone_and_beside_each_set():
    assert names([{"set": "wl"}], ["knn"], columns=True) == [
        "columns / none / knn",
        "wl / count / knn",
        "wl+columns / count / knn",
    ]


@pytest.mark.parametrize(
    ("features", "learners", "message"),
    [
        ([{"set": "types"}], ["m5rules"], "not for classification"),
        (
            [{"set": "rel_in", "min_frequency": [*range(1, 50)]}],
            [{"name": "knn", "k": [*range(1, 50)]}],
            "limit",
        ),
    ],
)
def test_an_impossible_grid_is_refused_before_it_runs(features, learners, message):
    with pytest.raises(InputError, match=message):
        names(features, learners)


def test_auto_shrinks_with_more_rows_and_for_endpoints():
    assert auto_sets(300)[-3:] == [("paths", 2), ("wl", 2), ("wl", 3)]
    assert auto_sets(3_000)[-2:] == [("paths", 2), ("wl", 2)]
    assert auto_sets(300, remote=True)[-2:] == [("paths", 1), ("wl", 1)]
    assert auto_sets(30_000) == auto_sets(300, "outliers") == auto_sets(300)[:-3]


def test_auto_runs_only_the_sets_that_tell_the_rows_apart(tmp_path):
    results = Farm(tmp_path).pipeline(features=[], evaluate={"learners": []}).results()
    sets = [result.cell.features.choice.set for result in results.cells[1:]]
    assert list(dict.fromkeys(sets)) == ["literals", "values", "paths", "wl"]
    assert not results.failures
    assert results.verdict.score == pytest.approx(0.8, abs=0.02)


def test_auto_says_when_the_graph_has_nothing_to_tell(tmp_path):
    farm = Farm(tmp_path)
    farm.write_graph("farm.ttl", [f":a{at} a :Animal ." for at in range(60)])
    with pytest.raises(InputError, match="tells the linked rows apart"):
        farm.pipeline(features=[]).results()


@pytest.mark.parametrize(
    ("name", "preset", "task"),
    [("tenders", "kernels-counts", "regression"), ("multicontract", "kernels-classes", "classification")],
)
def test_the_second_papers_process_files_equal_its_presets(name, preset, task):
    process = read_process(PROCESSES / f"{name}.toml")
    bare = process.changed(table=process.table.changed(min_count=None), features=None, evaluate=None)
    assert PRESETS[preset].applied(bare, task) == process
    assert process.table.from_graph


@pytest.mark.parametrize("path", sorted(PROCESSES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_benchmarks_name_files_that_exist(data, path):
    process = read_process(path)
    for name in filter(
        None, [process.table.path, *(name for graph in process.graph for name in graph.files)]
    ):
        assert process.path(name).resolve(strict=True).is_relative_to(data)
