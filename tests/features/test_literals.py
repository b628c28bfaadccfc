"""Literals become values by stated rules, and a missing value is never a zero."""

import gzip
import math

import numpy as np
import pandas as pd
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

import lodmine
from lodmine.features.literals import PropertyCounts, Typing, literal_counts, literals
from lodmine.graph.values import ValueKind, literal_values
from tests.features.kernel_reference import graph_of

NUMBER, DATE, BOOLEAN, TEXT = ValueKind


def xsd(text, datatype):
    return f'"{text}"^^<http://www.w3.org/2001/XMLSchema#{datatype}>'


def unit(text, name):
    return f'"{text}"^^<http://dbpedia.org/datatype/{name}>'


def value_of(term):
    graph = graph_of([("<e:a>", "<e:p>", term)])
    return literal_values(graph, graph.objects)


def property_with(*cells):
    """A graph in which the i-th entity has the i-th cell's terms."""
    triples = [(f"<e:r{row}>", "<http://e/size>", term) for row, cell in enumerate(cells) for term in cell]
    graph = graph_of(triples + [(f"<e:r{row}>", "<e:name>", '"row"') for row in range(len(cells))])
    return graph, graph.terms.find([f"e:r{row}" for row in range(len(cells))])


def stored(graph, entities):
    """The stated values, by feature and row."""
    [block] = literals(graph, entities)
    entries = block.matrix.tocoo()
    named = zip(block.describe(entries.col), entries.row.tolist(), entries.data.tolist(), strict=True)
    return {(feature.name, row): value for feature, row, value in named}


@pytest.mark.parametrize(
    ("term", "kind", "value"),
    [
        (xsd("+007", "integer"), NUMBER, 7),
        (xsd(" 1.5E3 ", "double"), NUMBER, 1500),
        (xsd("about 40", "integer"), NUMBER, math.nan),
        (xsd("INF", "double"), NUMBER, math.nan),
        (xsd("1e999", "double"), NUMBER, math.nan),
        (xsd("1,5", "decimal"), NUMBER, math.nan),
        (xsd("-0207", "gYear"), DATE, -207),
        (xsd("2012-05-01", "gYear"), DATE, 2012),
        (xsd("2012-05:00", "gYear"), DATE, 2012),
        (xsd("2012-07", "gYearMonth"), DATE, 2012 + 182 / 366),
        (xsd("2013-07-02T12:00:00Z", "dateTime"), DATE, 2013.5),
        (xsd("+1952-00-00T00:00:00Z", "dateTime"), DATE, 1952),
        (xsd("2013-02-29", "date"), DATE, math.nan),
        (xsd("2013-13-01", "date"), DATE, math.nan),
        (xsd("0", "boolean"), BOOLEAN, 0),
        (xsd("maybe", "boolean"), BOOLEAN, math.nan),
        ('"−1,234.5"@en', NUMBER, -1234.5),
        (xsd("12", "string"), NUMBER, 12),
        ('"2012-07-02"', DATE, 2012.5),
        ('"True"', BOOLEAN, 1),
        ('"01234"', TEXT, math.nan),
        ('""', TEXT, math.nan),
        (xsd("--05-01", "gMonthDay"), TEXT, math.nan),
        (unit("V8", "engineConfiguration"), TEXT, math.nan),
        ("<e:12>", TEXT, math.nan),
    ],
)
def test_forms_of_literals(term, kind, value):
    found = value_of(term)
    assert found.kind[0] == kind
    assert found.value[0] == pytest.approx(value, nan_ok=True, abs=1e-9)
    assert found.malformed[0] == (kind != TEXT and math.isnan(value))


@pytest.mark.parametrize(
    ("stated", "name", "value", "converted"),
    [
        (4500, "millimetre", 4.5, "metre"),
        (1, "squareMile", 2_589_988.11, "squareMetre"),
        (1600, "cubicCentimetre", 0.0016, "cubicMetre"),
        (1, "stone", 6.35029318, "kilogram"),
        (90, "minute", 5400, "second"),
        (212, "degreeFahrenheit", 373.15, "kelvin"),
        (259, "inhabitantsPerSquareMile", 100.00046, "inhabitantsPerSquareKilometre"),
        (5, "euro", 5, "euro"),
    ],
)
def test_units_are_converted(stated, name, value, converted):
    found = value_of(unit(stated, name))
    assert (found.stated[0], found.value[0], found.unit[0]) == (stated, pytest.approx(value), converted)


@given(st.datetimes(), st.floats(-1e100, 1e100))
def test_written_values_are_read_back(moment, number):
    start = moment.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    days = start.replace(month=12, day=31).timetuple().tm_yday
    year = moment.year + (moment - start).total_seconds() / 86400 / days
    assert value_of(xsd(moment.isoformat(), "dateTime")).value[0] == pytest.approx(year, abs=1e-9)
    assert value_of(xsd(repr(number), "double")).value[0] == number


def test_zero_is_stored_and_missing_is_not():
    graph, entities = property_with(
        ['"0"'], [], ['"-2"', '"2"'], [xsd("about 40", "integer")], ['"1"', '"4"']
    )
    assert stored(graph, entities) == {("size", 0): 0, ("size", 2): 0, ("size", 4): 2.5}
    assert literal_counts(graph, entities) == [PropertyCounts("http://e/size", Typing(NUMBER), 5, 1, 0)]
    weighted = lodmine.GraphFeatures(graph, "literals").fit_transform(["e:r0", "e:r1", "e:r4"])
    assert weighted.toarray().ravel().tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("terms", "name", "values"),
    [
        ([xsd(12, "integer"), '"tall"', xsd("2012-01-01", "date")], "size", {0: 12}),
        (['"1984"', '"Emma"', '"Ulysses"'], "size", {}),
        (
            [xsd(1990, "gYear"), xsd(1991, "gYear"), '"2000-01-01"', '"1984"', '"12"'],
            "size (year)",
            {0: 1990, 1: 1991, 2: 2000, 3: 1984},
        ),
        (['"true"', '"false"', xsd(1, "boolean"), '"0"', '"7"'], "size", {0: 1, 1: 0, 2: 1, 3: 0}),
        (
            [unit(2, "kilometre"), unit(5, "metre"), unit(5, "kilogram"), '"3"'],
            "size (metre)",
            {0: 2000, 1: 5},
        ),
        ([unit(2, "usDollar"), unit(3, "usDollar"), unit(4, "euro")], "size (usDollar)", {0: 2, 1: 3}),
    ],
)
def test_a_mixed_property_takes_its_commonest_kind_and_unit(terms, name, values):
    graph, entities = property_with(*([term] for term in terms))
    assert stored(graph, entities) == {(name, row): value for row, value in values.items()}
    unfitting = [counts.unfitting for counts in literal_counts(graph, entities)]
    assert unfitting == ([len(terms) - len(values)] if values else [])


def test_a_rows_values_do_not_depend_on_the_other_rows():
    graph, entities = property_with(['"1"'], ['"2"'], [xsd("2012-01-01", "date")])
    assert stored(graph, entities[2:]) == stored(graph, entities[:0]) == {}
    assert literals(graph, entities[:1])[0].keys == literals(graph, entities)[0].keys


def test_a_graph_less_some_triples_is_typed_anew():
    graph, entities = property_with(['"1"'], ['"a"', '"b"'])
    assert stored(graph, entities) == {}
    assert stored(graph.without(graph.subjects == entities[1]), entities) == {("size", 0): 1}


def test_real_values_agree_with_rdflib(data):
    source = rdflib.Graph().parse(data=gzip.decompress((data / "esbm/graph.nt.gz").read_bytes()), format="nt")
    graph = lodmine.load_graph(data / "esbm/graph.nt.gz")
    entities = np.sort(graph.terms.known(pd.read_csv(data / "esbm/table.csv")["iri"].unique()))
    [block] = literals(graph, entities)
    entries, compared = block.matrix.tocoo(), 0
    subjects = graph.terms.iris(entities[entries.row])
    for subject, feature, value in zip(subjects, block.describe(entries.col), entries.data, strict=True):
        stated = list(source.objects(rdflib.URIRef(subject), rdflib.URIRef(feature.iris[0])))
        if all(isinstance(each.toPython(), int | float) for each in stated):
            assert value == pytest.approx(np.mean([each.toPython() for each in stated]))
            compared += 1
    assert compared > 50
