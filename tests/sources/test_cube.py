"""The observations of an RDF Data Cube as rows, from files and endpoints."""

import pandas as pd
import pytest

import lodmine
from lodmine import InputError
from lodmine.sources.cube import QB, cubes_of, rows_of_cube
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.write import ntriples
from tests import servers

EX = "http://example.org/"
HEAD = f"PREFIX : <{EX}> PREFIX qb: <{QB}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
CUBES = """
:life a qb:DataSet ; rdfs:label "Life expectancy" ; :unit :years ; qb:slice :early, [
    :refPeriod :y2021 ; :sex :male ; qb:observation :o3, [ :area :north ; :age 79.5 ; :people 12, 13 ] ] ;
  qb:structure [ qb:component
    [ qb:measure :age ], [ qb:measure :people ], [ qb:attribute :unit ], [ qb:attribute :unused ],
    [ qb:dimension :sex ; qb:order 10 ], [ qb:dimension :refPeriod ; qb:order 2 ],
    [ qb:componentProperty :area ; qb:order 1 ] ] .
:area a qb:DimensionProperty ; rdfs:label "Area" . :age rdfs:label "Age at death" .
:early :refPeriod :y2020 ; :sex :female ; qb:observation :o1, :o2 .
:o1 qb:dataSet :life ; :area :north ; :age 82.5 ; :people 10 ; :remark "no component" .
:o2 qb:dataSet :life ; :area :south ; :age 81.5 .
:o3 :area :south ; :age 940.5 ; :unit :months .
[] qb:dataSet :life ; :area :south ; :refPeriod :y2022 ; :sex :all ; :age 80.5 .
:north :coast true . :south :coast false ; rdfs:label "South" .
:female rdfs:label "Women" . :male rdfs:label "Men" . :all a :Code .
:y2020 rdfs:label "2020" ; :next :y2021 . :y2021 rdfs:label "2021" ; :next :y2022 .
:y2022 rdfs:label "2022" ; :next :y2023 .

:trade qb:structure [ qb:component [ qb:dimension :port ], [ qb:dimension qb:measureType ],
  [ qb:attribute :unit ], [ qb:measure :bought ], [ qb:measure :sold ] ] .
:bought :unit :tonnes . :sold :unit :euros .
[] qb:dataSet :trade ; :port :north ; qb:measureType :bought ; :bought 1 .
[] qb:dataSet :trade ; :port :north ; qb:measureType :sold ; :sold 2 .

:bare a qb:DataSet . [] a qb:Observation ; qb:dataSet :bare ; :place :north ; :rain 7 .
:empty a qb:DataSet .
:flat a qb:DataSet . [] qb:dataSet :flat ; :rain 7 .
"""


def read(folder, turtle):
    (folder / "graph.ttl").write_text(turtle)
    return lodmine.load_graph(folder / "graph.ttl")


@pytest.fixture(scope="module", params=["file", "oxigraph"])
def source(request, tmp_path_factory):
    if request.param == "file":
        yield read(tmp_path_factory.mktemp("cubes"), HEAD + CUBES)
        return
    if not servers.OXIGRAPH:
        pytest.skip("oxigraph is not installed")
    with servers.oxigraph((HEAD + CUBES).encode()) as address:
        yield Endpoint(address)


def cells(rows):
    return [list(rows.table.text.columns), *rows.table.text.to_numpy().tolist()]


def test_the_data_sets_are_listed_with_their_labels(source):
    names = {"bare": "bare", "empty": "empty", "flat": "flat", "life": "Life expectancy", "trade": "trade"}
    assert cubes_of(source) == [(EX + name, label) for name, label in names.items()]


def test_slices_and_the_data_set_fill_in_what_observations_leave_out(source):
    rows = rows_of_cube(source, EX + "life", EX + "age")
    assert cells(rows) == [
        ["Area", "refPeriod", "sex", "unit", "Age at death", "people"],
        [EX + "north", "2020", "Women", "years", "82.5", "10"],
        [EX + "north", "2021", "Men", "years", "79.5", ""],
        [EX + "south", "2020", "Women", "years", "81.5", ""],
        [EX + "south", "2021", "Men", "months", "940.5", ""],
        [EX + "south", "2022", "all", "years", "80.5", ""],
    ]
    assert (rows.entity_column, rows.target_column) == ("Area", "Age at death")
    assert rows.target_predicates == (EX + "age",)
    assert rows.table.is_numeric("Age at death")
    assert rows.notes == ('"people" is empty for 1 observation with several values of it.',)


@pytest.mark.parametrize(("cube", "target"), [("life", "age"), ("Life expectancy", "Age at death")])
def test_last_names_and_labels_will_do(source, cube, target):
    assert rows_of_cube(source, cube, target).target_predicates == (EX + "age",)


def test_a_measure_dimension_with_units_on_the_measures(source):
    rows = rows_of_cube(source, "trade")
    assert cells(rows) == [
        ["port", "measureType", "unit", "bought", "sold"],
        [EX + "north", "bought", "tonnes", "1", ""],
        [EX + "north", "sold", "euros", "", "2"],
    ]
    assert (rows.entity_column, rows.target_column, rows.target_predicates) == ("port", None, ())


def test_without_a_structure_the_observations_tell(source):
    assert cells(rows_of_cube(source, "bare", "rain")) == [["place", "rain"], [EX + "north", "7"]]


@pytest.mark.parametrize(
    ("cube", "target", "message"),
    [
        ("trad", None, 'Did you mean "trade"'),
        ("life", "peple", 'Did you mean "people"'),
        ("empty", None, "no observations"),
        ("flat", None, "link to nothing"),
    ],
)
def test_mistakes_are_named(source, cube, target, message):
    with pytest.raises(InputError, match=message):
        rows_of_cube(source, cube, target)


def test_a_graph_without_cubes(tmp_path):
    graph = read(tmp_path, HEAD + ":a :p :b .")
    assert cubes_of(graph) == []
    with pytest.raises(InputError, match="no RDF Data Cube"):
        rows_of_cube(graph, "life")


def test_a_real_table_comes_back_from_a_cube_beside_its_graph(data, tmp_path):
    table = pd.read_csv(data / "aaup" / "table.csv")
    observations = "".join(
        f":o{at} qb:dataSet :pay ; :serial :s{at} ; :college <{iri}> ; :rating {rating} .\n"
        for at, (iri, rating) in enumerate(zip(table["iri"], table["rating"], strict=True))
    )
    described = ntriples(lodmine.load_graph(data / "aaup" / "graph.nt.gz")).decode()
    rows = rows_of_cube(
        read(tmp_path, f"{HEAD} :pay a qb:DataSet . {observations}{described}"), "pay", "rating"
    )
    assert rows.entity_column == "college"  # the serial numbers are more, but nothing is said of them
    found = rows.table.frame[["college", "rating"]].to_numpy().tolist()
    assert sorted(found) == sorted(table[["iri", "rating"]].to_numpy().tolist())
