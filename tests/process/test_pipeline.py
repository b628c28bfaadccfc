"""A process from its table to its results, on a small farm whose facts are known."""

import numpy as np
import pandas as pd
import pytest

from lodmine.errors import Cancelled, InputError
from lodmine.evaluation import views
from lodmine.evaluation.model import Fitted
from lodmine.process import pipeline as pipeline_module
from lodmine.process.description import Process
from lodmine.process.pipeline import Pipeline
from lodmine.store import Store

EX = "http://example.org/"
PREFIXES = f"@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"


class Farm:
    """Sixty animals. Four in five eat what their kind likes, and `:species` states the kind outright."""

    def __init__(self, folder):
        self.folder = folder
        self.rows = self.animals(range(60))
        self.rows.to_csv(folder / "animals.csv", index=False)
        self.write_graph("farm.ttl", self.facts(range(60)))

    @staticmethod
    def animals(numbers):
        at = np.array(numbers)
        random = np.random.default_rng(0)
        return pd.DataFrame(
            {
                "name": [f"Animal {each}" for each in at],
                "iri": [f"{EX}a{each}" for each in at],
                "kind": np.where(at % 2, "dog", "cat"),
                "age": (age := random.uniform(1, 12, len(at)).round(1)),
                "price": (2 * age + 12 * Farm.eats_bones(at) + random.normal(0, 3, len(at))).round(2),
                "colour": random.choice(["black", "white", "red"], len(at)),
                "barn": at // 6,
                "part": np.where(at < 40, "train", "test"),
                "born": [f"{1960 + each}-05-01" for each in at],
            }
        )

    @staticmethod
    def eats_bones(at):
        return (at % 2 == 1) != (at % 5 == 0)

    @classmethod
    def facts(cls, numbers):
        return [
            f':a{at} a :Animal ; rdfs:label "Animal {at}" ; :species "{"dog" if at % 2 else "cat"}" ; '
            f":eats {':bones' if cls.eats_bones(at) else ':fish'} ; :weight {at * 7 % 11} ."
            for at in numbers
        ]

    def write_graph(self, name, lines):
        (self.folder / name).write_text(PREFIXES + "\n".join(lines))

    def process(self, table=None, evaluate=None, rows=None, **sections):
        if rows is not None:
            rows.to_csv(self.folder / "animals.csv", index=False)
        return Process.of(
            {
                "table": {"path": "animals.csv", "target": "kind", **(table or {})},
                "graph": [{"files": ["farm.ttl"]}],
                "link": [{"column": "iri", "method": "iri"}],
                "features": [{"set": "values", "strategies": ["binary"]}],
                "evaluate": {"learners": ["naive_bayes"], "folds": 3, **(evaluate or {})},
                "folder": self.folder,
                **sections,
            }
        )

    def pipeline(self, **changes):
        """With a store that starts as a new process's would: empty in memory, but not on disk."""
        return Pipeline(self.process(**changes), Store(self.folder / "store"))


@pytest.fixture
def farm(tmp_path):
    return Farm(tmp_path)


@pytest.fixture
def computed(monkeypatch):
    """The names of the cells that are handed to the grid."""
    names, run_cells = [], pipeline_module.run_cells

    def watched(problem, splits, cells, *rest):
        names.extend(cell.name for cell in cells)
        return run_cells(problem, splits, cells, *rest)

    monkeypatch.setattr(pipeline_module, "run_cells", watched)
    return names


def means(results):
    scores = results.scores_of(results.metric)
    return dict(zip(scores["features"], scores["mean"], strict=True))


def feature_names(pipeline, split=0):
    cell = pipeline.cells[-1]
    blocks = pipeline.split_blocks(cell.features)[split]
    fitted = Fitted.on(pipeline.protocol.problem, cell, blocks, pipeline.protocol.splits[split].train)
    return [feature.name for feature in fitted.describe(np.arange(fitted.weighting.width))]


WORDS = [{"set": "paths", "depth": 1}]
PRICE = {"table": {"target": "price", "columns": ["age", "colour"]}, "evaluate": {"learners": ["linear"]}}


def test_a_run_learns_what_the_graph_says_and_scores_the_baseline(farm):
    assert means(farm.pipeline().results()) == pytest.approx({"none": 0.5, "values": 0.8})


def test_results_depend_on_the_seed_alone(farm, tmp_path):
    def predicted(seed, store):
        process = farm.process(table=PRICE["table"], evaluate={"learners": ["random_forest"], "seed": seed})
        return Pipeline(process, Store(tmp_path / store)).results().cells[-1].predictions.predicted.tolist()

    assert predicted(1, "first") == predicted(1, "second") != predicted(2, "first")


def test_own_columns_are_scored_alone_and_joined_with_the_graph(farm):
    pipeline = farm.pipeline(**PRICE)
    results = pipeline.results()
    rmse = means(results)
    assert list(rmse) == ["none", "columns", "values", "values+columns"]
    assert rmse["values+columns"] < 4 < min(rmse["values"], rmse["columns"])
    assert results.summary["graph_helps"]
    assert feature_names(pipeline)[-4:] == ["age", "colour = black", "colour = red", "colour = white"]


def test_an_own_column_that_restates_the_target_is_kept_out_unless_allowed(farm):
    rows = farm.rows.assign(sound=farm.rows["kind"].map({"cat": "miaow", "dog": "woof"}))
    given = {"rows": rows, "table": {"columns": ["sound"]}}
    guarded = farm.pipeline(**given).results()
    assert list(means(guarded)) == ["none", "values"]
    assert 'the column "sound"' in [each["what"] for each in guarded.summary["kept_out"]]
    assert means(farm.pipeline(**given, leaks={"allow": ["sound"]}).results())["columns"] == 1


def test_several_links_and_graphs_stand_side_by_side(farm):
    farm.write_graph("barns.ttl", [f":b{at} :roof :{'tin' if at % 2 else 'straw'} ." for at in range(10)])
    pipeline = farm.pipeline(
        graph=[{"name": "farm", "files": ["farm.ttl"]}, {"name": "barns", "files": ["barns.ttl"]}],
        link=[
            {"column": "name", "graph": "farm"},
            {"column": "barn", "graph": "barns", "method": "pattern", "pattern": EX + "b{}"},
        ],
    )
    names = feature_names(pipeline)
    assert {"name · eats → fish", "barn · roof → tin"} <= set(names)
    assert not [name for name in names if name.startswith(("name · roof", "barn · eats"))]
    assert pipeline.results().row_names[7] == "Animal 7 ↔ 1"


def test_unlinked_rows_stay_in_and_are_scored_apart(farm):
    rows = farm.rows.assign(iri=farm.rows["iri"].where(farm.rows.index >= 10, EX + "nobody"))
    pipeline = farm.pipeline(rows=rows)
    results = pipeline.results()
    scores = results.scores_of(results.metric).iloc[-1]
    assert (results.summary["rows"], results.summary["linked_rows"]) == (60, 50)
    assert scores["mean"] == pytest.approx((50 * scores["mean_linked"] + 10 * scores["mean_unlinked"]) / 60)
    assert "50 of 60 rows" in results.notes[0]
    assert len(set(pipeline.protocol.problem.groups)) == 60


def test_rows_without_a_target_do_not_shift_the_others(farm):
    rows = farm.rows.assign(kind=farm.rows["kind"].mask(farm.rows.index < 5))
    results = farm.pipeline(rows=rows).results()
    assert means(results)["values"] == pytest.approx(0.8)
    assert results.row_names[0] == "Animal 5"


def parted(pipeline, keys):
    return any(set(keys[split.train]) & set(keys[split.test]) for split in pipeline.protocol.splits)


@pytest.mark.parametrize("protocol", [{"repeats": 2}, {"holdout": 0.3}])
def test_rows_of_one_entity_stay_together_by_default(farm, protocol):
    rows = pd.concat([farm.rows] * 2, ignore_index=True)
    iris = rows["iri"].to_numpy()
    assert not parted(farm.pipeline(rows=rows, evaluate=protocol), iris)
    assert parted(farm.pipeline(evaluate=protocol | {"entities_together": False}), iris)


@pytest.mark.parametrize("protocol", [{}, {"holdout": 0.3}, {"split": "part"}, {"order": "born"}])
def test_groups_stay_together_under_every_protocol(farm, protocol):
    barns = farm.rows["barn"].to_numpy()
    assert parted(farm.pipeline(evaluate=protocol), barns)
    assert not parted(farm.pipeline(evaluate=protocol | {"group": "barn"}), barns)


def test_a_fixed_split_scores_its_test_rows_and_warns_of_shared_entities(farm):
    rows = pd.concat([farm.rows, farm.rows[:1].assign(part="test")])
    results = farm.pipeline(rows=rows, evaluate={"split": "part"}).results()
    assert results.tested.rows.tolist() == list(range(40, 61))
    assert "1 test row" in results.notes[-1]


def test_an_order_by_dates_tests_the_latest_rows_and_says_what_it_cannot_know(farm):
    results = farm.pipeline(rows=farm.rows[::-1], evaluate={"order": "born", "holdout": 0.25}).results()
    assert results.tested.rows.tolist() == list(range(15))
    assert "came after" in results.notes[-1]


@pytest.mark.parametrize(
    "table",
    [
        {"instances": ":Animal", "target": ":weight"},
        {"query": f"SELECT ?animal ?weight {{ ?animal <{EX}weight> ?weight }}", "target": "weight"},
    ],
)
def test_rows_from_the_graph_lose_the_target_triples_while_equal_values_stay(farm, table):
    farm.write_graph("farm.ttl", [*farm.facts(range(60)), *(f":a{at} :legs 4 ." for at in range(60))])
    pipeline = farm.pipeline(
        table={"path": None, **table},
        link=[],
        features=WORDS,
        evaluate={"learners": ["knn"]},
        leaks={"guard": False, "allow": [":weight"]},
    )
    names = feature_names(pipeline)
    assert 4 in pipeline.target.values
    assert 'legs → "4"' in names
    assert not [name for name in names if "weight" in name]
    assert pipeline.results().summary["leaks"] == [EX + "weight"]


@pytest.mark.parametrize(
    ("changes", "leaks", "perfect"),
    [
        ({}, [EX + "species"], False),
        ({"leaks": {"allow": [":species"]}}, [], True),
        ({"leaks": {"allow": [EX + "species"]}}, [], True),
        ({"leaks": {"guard": False}}, [], True),
        ({"leaks": {"guard": False}, "graph": [{"files": ["farm.ttl"], "exclude": [":species"]}]}, [], False),
    ],
)
def test_the_guard_keeps_a_leak_out_unless_told_otherwise(farm, changes, leaks, perfect):
    given = {"features": WORDS, "evaluate": {"learners": [{"name": "svm", "C": 100}]}}
    farm.pipeline(
        **given
    ).results()  # what the store holds of the guarded run must not be taken for the others
    results = farm.pipeline(**given, **changes).results()
    assert results.summary["leaks"] == leaks
    assert (means(results)["paths"] == 1) == perfect


def test_what_the_guard_found_is_there_for_the_next_command(farm, monkeypatch):
    found = farm.pipeline().leaks()
    monkeypatch.delattr("lodmine.process.featuring.find_leaks")
    again = farm.pipeline().leaks()
    assert again == found
    assert again.findings == found.findings != []


def test_an_allowed_name_that_fits_no_leak_is_noted_with_the_nearest(farm):
    results = farm.pipeline(leaks={"allow": [":speces"]}).results()
    assert results.summary["leaks"] == [EX + "species"]
    assert 'no leak ":speces". Did you mean ":species"?' in " ".join(results.notes)
    assert "allow" not in " ".join(farm.pipeline(leaks={"allow": [":species"]}).results().notes)


@pytest.mark.parametrize("protocol", [{"holdout": 0.3}, {"split": "part"}, {"order": "born", "holdout": 0.3}])
def test_without_folds_the_guard_sees_only_training_rows(farm, protocol):
    (split,) = farm.pipeline(evaluate=protocol).protocol.splits

    def leaks(revealing, evaluate):
        facts = [fact.replace(":species", ":alias") for fact in farm.facts(revealing)]
        farm.write_graph("farm.ttl", [*facts, *(f":a{at} a :Animal ." for at in range(60))])
        return [finding.predicate for finding in farm.pipeline(evaluate=evaluate).results().findings]

    assert leaks(split.train, protocol) == leaks(split.test, {}) == [EX + "alias"]
    assert leaks(split.test, protocol) == []


def test_only_new_cells_are_computed(farm, computed):
    first = farm.pipeline().results()
    computed.clear()
    second = farm.pipeline(evaluate={"learners": ["naive_bayes", "knn"]}).results()
    assert computed == ["values / binary / knn"]
    assert second.scores[: len(first.scores)].equals(first.scores)


def test_another_metric_computes_only_the_cells_that_tune_for_it(farm, computed):
    learners = {"learners": ["knn", "svm"]}
    farm.pipeline(evaluate=learners).results()
    computed.clear()
    farm.pipeline(evaluate=learners | {"metric": "f1"}).results()
    assert computed == ["none / none / baseline", "values / binary / svm"]


@pytest.mark.parametrize("change", ["table", "graph", "seed", "option", "weights"])
def test_whatever_a_cell_rests_on_makes_it_new(farm, computed, change):
    farm.pipeline().results()
    computed.clear()
    if change == "graph":
        farm.write_graph("farm.ttl", farm.facts(range(59)))
    changes = {
        "table": {"rows": farm.rows.assign(kind=farm.rows["kind"][::-1].tolist())},
        "seed": {"evaluate": {"seed": 1}},
        "option": {"features": [{"set": "values", "strategies": ["binary"], "min_frequency": 2}]},
        "weights": {"evaluate": {"class_weights": True}},
    }
    farm.pipeline(**changes.get(change, {})).results()
    assert "values / binary / naive_bayes" in computed


@pytest.mark.filterwarnings("ignore::UserWarning:joblib")
def test_a_cancelled_run_keeps_its_finished_cells(farm, computed):
    def cancel_after_two(results):
        if len(results.cells) == 2:
            raise Cancelled

    features = [{"set": "values"}]
    with pytest.raises(Cancelled):
        farm.pipeline(features=features).results(cancel_after_two)
    computed.clear()
    assert len(farm.pipeline(features=features).results().cells) == 4
    assert computed == ["values / relative / naive_bayes", "values / tfidf / naive_bayes"]


def test_a_set_without_features_is_reported_while_the_others_are_scored(farm):
    results = farm.pipeline(features=[{"set": "categories"}, {"set": "values"}]).results()
    assert [each["features"] for each in results.summary["failed"]] == ["categories"] * 3
    assert "gives no features" in results.failures[0]
    assert np.isnan(means(results)["categories"])
    assert results.summary["recommended"]["features"] == "values"


def test_a_run_in_which_every_cell_fails_is_refused(farm):
    with pytest.raises(InputError, match="gives no features"):
        farm.pipeline(features=[{"set": "categories"}]).results()


def test_a_link_that_reads_the_target_is_refused(farm):
    with pytest.raises(InputError, match="give the answer away"):
        farm.pipeline(link=[{"column": "name", "context": ["kind"]}]).results()


@pytest.mark.parametrize("target", ["wrong", None])
def test_outliers_are_ranked_with_or_without_verdicts(farm, target):
    farm.write_graph("farm.ttl", [*farm.facts(range(60)), ":a7 a :Tractor ; :has :wheels, :engine ."])
    results = farm.pipeline(
        rows=farm.rows.assign(wrong=[0] * 7 + [1] + [""] * 52),
        table={"task": "outliers", "target": target},
        evaluate={"learners": [{"name": "gas", "k": 5}]},
    ).results()
    ranking = views.best_outliers(results)
    assert (len(ranking), ranking["name"].iloc[0]) == (60, "Animal 7")
    assert results.summary["leaks"] == []
    if target:
        assert means(results) == {"none": 0.5, "values": 1}
    else:
        assert results.summary["recommended"] is None
        assert results.scores["mean"].isna().all()


def test_labels_that_go_down_are_declared_transductive(farm):
    notes = farm.pipeline(features=[{"set": "wl", "direction": "down"}]).results().notes
    assert "transductive" in notes[-1]
    assert not farm.pipeline(features=[{"set": "wl"}]).results().notes
