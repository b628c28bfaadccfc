import numpy as np
import pandas as pd
import pytest

import lodmine
from lodmine.errors import InputError
from lodmine.process import apply
from lodmine.table.read import Table
from tests.process.test_pipeline import EX, PRICE, WORDS, Farm


@pytest.fixture
def farm(tmp_path):
    """The graph knows ten animals that the table does not."""
    farm = Farm(tmp_path)
    farm.write_graph("farm.ttl", farm.facts(range(70)))
    return farm


NEW = Farm.animals(range(60, 70))
BY_DIET = np.where(Farm.eats_bones(np.arange(60, 70)), "dog", "cat").tolist()


def test_new_rows_keep_their_columns_and_get_a_class_with_probabilities(farm):
    found = lodmine.predict(farm.process(), NEW[["name", "iri"]])
    assert list(found)[:6] == ["name", "iri", "prediction", "probability_cat", "probability_dog", "linked"]
    assert found["prediction"].tolist() == BY_DIET
    assert (found["probability_dog"] > 0.5).tolist() == [kind == "dog" for kind in BY_DIET]
    assert (found["probability_cat"] + found["probability_dog"]).tolist() == pytest.approx([1] * 10)


def test_a_leak_stays_out_of_the_predictions(farm):
    given = {"features": WORDS, "evaluate": {"learners": [{"name": "svm", "C": 100}]}}
    assert lodmine.predict(farm.process(**given), NEW)["prediction"].tolist() == BY_DIET
    leaking = lodmine.predict(farm.process(**given, leaks={"guard": False}), NEW)
    assert leaking["prediction"].tolist() == NEW["kind"].tolist()


def test_rows_that_do_not_link_are_marked_and_still_predicted(farm):
    process = farm.process(link=[{"column": "name"}])
    found = lodmine.predict(process, pd.DataFrame({"name": ["animal 61", "Unicorn", None]}))
    assert found["linked"].tolist() == [True, False, False]
    assert found["name_iri"][0] == EX + "a61"
    assert found["prediction"].isin(["cat", "dog"]).all()


def test_new_rows_may_bring_their_own_graph_files(farm):
    farm.write_graph("farm.ttl", farm.facts(range(60)))
    farm.write_graph("new.ttl", farm.facts(range(60, 70)))
    with pytest.raises(InputError, match="knows none of the new rows"):
        lodmine.predict(farm.process(), NEW)
    found = lodmine.predict(farm.process(), NEW, graph_files=[farm.folder / "new.ttl"])
    assert found["prediction"].tolist() == BY_DIET


def test_predictions_equal_those_of_a_fixed_split(farm):
    features = [{"set": "values+literals", "strategies": ["tfidf"]}]
    split = farm.pipeline(
        table=PRICE["table"], evaluate={"learners": ["linear"], "split": "part"}, features=features
    )
    expected = split.results().cells[-1].predictions.predicted
    trained = farm.pipeline(**PRICE, features=features, rows=farm.rows[:40])
    found = apply.predict(trained, trained.cells[-1], Table.of(farm.rows[40:].drop(columns="price")))
    assert found["prediction"].tolist() == pytest.approx(expected)


def test_a_prediction_does_not_depend_on_the_other_new_rows(farm):
    odd = NEW.assign(age=[5, *[1e6] * 9], colour=["red", *["green"] * 9])
    alone, among = (lodmine.predict(farm.process(**PRICE), rows)["prediction"][0] for rows in (odd[:1], odd))
    assert alone == pytest.approx(among)


def test_an_own_column_may_be_empty_in_the_new_rows(farm):
    found = lodmine.predict(farm.process(**PRICE), NEW.assign(age=None, colour=None))
    typical = lodmine.predict(farm.process(**PRICE), NEW.assign(age=farm.rows["age"].mean(), colour="green"))
    assert found["prediction"].tolist() == pytest.approx(typical["prediction"].tolist())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (NEW.drop(columns="iri"), 'no column "iri"'),
        (NEW.drop(columns="age"), 'no column "age"'),
        (NEW.assign(age="old"), "text in the new rows"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(farm, rows, message):
    with pytest.raises(InputError, match=message):
        lodmine.predict(farm.process(**PRICE), rows)


def test_an_own_column_of_dates_is_not_turned_into_text_by_a_new_row(farm):
    process = farm.process(table={"target": "price", "columns": ["age", "born"]}, evaluate=PRICE["evaluate"])
    with pytest.raises(InputError, match="text in the new rows"):
        lodmine.predict(process, NEW.assign(born="long ago"))


def test_under_t1_predictions_are_counts_from_one_up(farm):
    process = farm.process(
        rows=farm.rows.assign(price=farm.rows["price"].round().clip(lower=1)),
        table=PRICE["table"],
        evaluate={"learners": ["ridge"], "metric": "t1"},
    )
    predicted = lodmine.predict(process, NEW.assign(age=np.arange(-20, 10, 3)))["prediction"]
    assert (predicted % 1 == 0).all()
    assert predicted.min() == 1 < predicted.max()


def test_a_given_column_called_prediction_is_kept(farm):
    found = lodmine.predict(farm.process(), NEW.assign(prediction="mine"))
    assert (found["prediction (given)"] == "mine").all()
    assert found["prediction"].tolist() == BY_DIET


def test_rows_from_a_graph_predict_the_instances_of_another_file(farm):
    farm.write_graph("farm.ttl", farm.facts(range(60)))
    farm.write_graph("new.ttl", farm.facts(range(60, 70)))
    process = farm.process(
        table={"path": None, "instances": ":Animal", "target": ":species"},
        link=[],
        features=WORDS,
        evaluate={"learners": [{"name": "svm", "C": 100}]},
    )
    found = lodmine.predict(process, NEW[["iri"]], graph_files=[farm.folder / "new.ttl"])
    assert found["prediction"].tolist() == BY_DIET


def test_new_rows_are_scored_as_outliers_among_the_old(farm):
    farm.write_graph("farm.ttl", [*farm.facts(range(70)), ":a64 a :Tractor ; :has :wheels ."])
    process = farm.process(table={"task": "outliers", "target": None}, evaluate={"learners": ["gas"]})
    assert lodmine.predict(process, NEW)["prediction"].argmax() == 4


def test_where_nothing_beats_the_baseline_it_predicts(farm):
    rows = farm.rows.assign(kind=["cat"] * 50 + ["dog"] * 10)
    process = farm.process(rows=rows, features=[{"set": "types"}])
    assert lodmine.run(process).verdict.best.cell.is_baseline
    found = lodmine.predict(process, NEW)
    assert (found["prediction"] == "cat").all()
    assert found["probability_cat"].tolist() == pytest.approx([5 / 6] * 10)
