"""Tables with a flaw or two, from reading to what is written."""

import numpy as np
import pandas as pd
import pytest

import lodmine
from lodmine.errors import InputError
from lodmine.features.choice import Choice
from lodmine.process import apply
from lodmine.process.insight import Explainer
from lodmine.table.read import Table, read_table
from tests.process.test_pipeline import Farm

BY_AGE = {"table": {"target": "price", "columns": ["age"]}, "evaluate": {"learners": ["m5rules"]}}


@pytest.fixture
def farm(tmp_path):
    return Farm(tmp_path)


def with_cell(rows, column, cell):
    return rows.assign(**{column: rows[column].astype(str).mask(rows.index == 6, cell)})


@pytest.mark.parametrize("stray", ["ca. 8", "n.a.", "7.6*", "unknown", "7,6", "080"])
def test_a_stray_cell_in_an_own_column_counts_as_an_empty_one(farm, stray):
    empty = farm.pipeline(rows=with_cell(farm.rows, "age", ""), **BY_AGE).results()
    pipeline = farm.pipeline(rows=with_cell(farm.rows, "age", stray), **BY_AGE)
    results = pipeline.results()
    assert results.scores["mean"].equals(empty.scores["mean"])
    assert f'"age" holds numbers, but row 7 has "{stray}"' in " ".join(results.notes)
    assert len(lodmine.predict(pipeline.process, farm.folder / "animals.csv")) == 60


@pytest.mark.parametrize("stray", ["n/a", "unknown", "1966", "01.05.1966"])
def test_so_does_one_among_dates(farm, stray):
    given = {"table": {"target": "price", "columns": ["born"]}, "evaluate": {"learners": ["ridge"]}}
    empty = farm.pipeline(rows=with_cell(farm.rows, "born", ""), **given).results()
    pipeline = farm.pipeline(rows=with_cell(farm.rows, "born", stray), **given)
    assert pipeline.results().scores["mean"].equals(empty.scores["mean"])
    assert f'holds dates, but row 7 has "{stray}"' in pipeline.own_table.notes[0]
    assert len(apply.predict(pipeline, pipeline.cells[1], pipeline.table)) == 60


def test_a_column_of_text_that_never_repeats_is_noted(farm):
    [note] = farm.pipeline(table={"columns": ["name", "colour"]}).own_table.notes
    assert note.startswith('"name" is text with another value in most rows')


def test_new_rows_must_write_booleans_as_booleans(farm):
    rows = farm.rows.assign(age=farm.rows["age"] > 6)
    pipeline = farm.pipeline(rows=rows, **BY_AGE)
    with pytest.raises(InputError, match='row 7 has "yes"'):
        apply.predict(pipeline, pipeline.cells[1], Table.of(with_cell(rows, "age", "yes")))


def test_codes_with_a_leading_zero_stay_text(farm):
    rows = with_cell(farm.rows.assign(age=np.arange(60) + 10_000), "age", "01234")
    assert not farm.pipeline(rows=rows, **BY_AGE).own_table.is_numeric("age")


def test_a_stray_cell_among_unclear_numbers_is_refused(farm):
    rows = with_cell(farm.rows.assign(age=[f"1,{at + 100}" for at in range(60)]), "age", "many")
    with pytest.raises(InputError, match='row 7 has "many", and the decimal mark is unclear'):
        farm.pipeline(rows=rows, **BY_AGE).results()


def test_a_stray_cell_in_new_rows_is_named(farm):
    with pytest.raises(InputError, match='row 7 has "sixty"'):
        lodmine.predict(farm.process(**BY_AGE), with_cell(farm.rows, "age", "sixty"))


@pytest.mark.parametrize(("target", "learner"), [("price", "m5rules"), ("grown", "c45")])
def test_trees_and_rules_are_shown_in_the_columns_own_units(farm, target, learner):
    rows = farm.rows.assign(grown=np.where(farm.rows["age"] > 8, "old", "young"))
    table = {"target": target, "columns": ["age"]}
    pipeline = farm.pipeline(rows=rows, table=table, evaluate={"learners": [learner]}, leaks={"guard": False})
    explainer = Explainer(pipeline, pipeline.cells[1])
    fitted, (shown, _) = explainer.fitted(), explainer.readable_model()
    expected = fitted.model.learner.predict(fitted.features(np.arange(60)))
    assert len(set(expected)) > 1
    assert shown.predict(rows[["age"]] - 1e-9) == pytest.approx(expected)


def test_files_joined_end_to_end_lose_the_second_header_with_its_mark(tmp_path):
    (tmp_path / "both.csv").write_bytes('"name",size\r\na,1\r\n'.encode("utf-8-sig") * 2)
    assert read_table(tmp_path / "both.csv").frame.to_dict("list") == {"name": ["a", "a"], "size": [1, 1]}


def test_the_enriched_table_has_the_classes_that_were_learnt(farm):
    pipeline = farm.pipeline(rows=with_cell(farm.rows, "kind", "CAT"))
    assert set(apply.enriched_table(pipeline, Choice("values")).frame["kind"]) == {"cat", "dog"}


def test_names_that_look_like_numbers_and_clashing_columns_are_kept(farm):
    farm.write_graph("farm.ttl", [':a rdfs:label "1E5" .', ':b rdfs:label "1.50" .'])
    rows = pd.DataFrame({"name": ["1E5", "1.50"], "name_iri": ["mine", "too"]})
    pipeline = farm.pipeline(rows=rows, table={"target": None}, link=[{"column": "name"}])
    table = lodmine.read_table(farm.folder / "animals.csv", text="name")
    in_python = lodmine.link(table, lodmine.load_graph(farm.folder / "farm.ttl"), "name")
    for linked in (apply.linked_table(pipeline), in_python):
        assert linked["name"].tolist() == ["1E5", "1.50"]
        assert linked["name_iri"].str[-1].tolist() == ["a", "b"]
        assert linked["name_iri (given)"].tolist() == ["mine", "too"]
