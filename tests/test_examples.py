"""The bundled examples: their data is what the script builds, and each one shows what it promises."""

import gzip
import tomllib
from functools import cache
from typing import get_args

import pandas as pd
import pytest
from rdflib import RDF, RDFS, Graph, Namespace, URIRef

import lodmine
from lodmine.examples import EXAMPLES, FOLDER
from lodmine.options import Task
from scripts.build_examples.files import build

GN = Namespace("http://www.geonames.org/ontology#")
CLDR = Namespace("http://example.org/cldr/ontology/")


def content(path):
    """Compressed files are compared unpacked, since zlib builds differ in their output."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


@cache
def graph(name):
    return Graph().parse(data=content(FOLDER / "graphs" / f"{name}.ttl.gz"), format="turtle")


def scores(name, metric):
    """The baseline's score, and those of the other cells."""
    table = lodmine.run(EXAMPLES[name].path).scores
    table = table[table["metric"] == metric]
    is_baseline = table["learner"] == "baseline"
    cells = table[~is_baseline]
    assert cells["mean"].notna().all()
    assert cells["features"].nunique() == 4
    assert cells["learner"].nunique() == 3
    return table.loc[is_baseline, "mean"].mean(), cells


def widest_gap_between_strategies(cells):
    means = cells.groupby(["features", "learner"])["mean"]
    return (means.max() - means.min()).max()


def test_each_task_has_an_example():
    assert {example.task for example in EXAMPLES} == set(get_args(Task))


@pytest.mark.parametrize("name", EXAMPLES.names)
def test_the_card_names_the_task_of_the_process(name):
    process = tomllib.loads(EXAMPLES[name].path.read_text("utf-8"))
    assert process["table"]["task"] == EXAMPLES[name].task


def test_all_examples_fit_in_three_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) < 3_000_000


def test_the_committed_files_are_what_the_script_builds(tmp_path):
    built = {path.relative_to(tmp_path) for path in build(tmp_path)}
    committed = {path.relative_to(FOLDER) for path in [*FOLDER.glob("graphs/*"), *FOLDER.glob("*/*.csv")]}
    assert built == committed
    stale = [name for name in sorted(built) if content(tmp_path / name) != content(FOLDER / name)]
    assert not stale, "run `python -m scripts.build_examples`"


@pytest.mark.parametrize("name", ["geonames", "cldr"])
def test_every_resource_predicate_and_class_has_one_label(name):
    iris = {term for triple in graph(name) for term in triple if isinstance(term, URIRef)}
    assert [iri for iri in iris if len(list(graph(name).objects(iri, RDFS.label))) != 1] == []


def test_places_have_every_superclass_of_their_types():
    places = graph("geonames")
    implied = {
        (place, RDF.type, parent)
        for child, parent in places.subject_objects(RDFS.subClassOf)
        for place in places.subjects(RDF.type, child)
    }
    assert implied
    assert implied <= set(places)


def test_verdicts_follow_the_codes_in_the_two_graphs():
    links = pd.read_csv(FOLDER / "wrong-links" / "table.csv")
    places = graph("geonames")
    for link in links.itertuples():
        code = graph("cldr").value(URIRef(link.cldr), CLDR.code)
        place = URIRef(link.geonames)
        country = places.value(place, GN.parentCountry, default=place)
        if places.value(country, GN.countryCode) != code:
            assert link.wrong == 1, link
        elif country == place:
            assert link.wrong == 0, link
        else:
            assert pd.isna(link.wrong), link
    assert {"Georgia", "Lebanon"} <= set(links.loc[links["wrong"] == 1, "name"])
    assert links["wrong"].mean() < 0.1


def test_the_graph_cuts_the_error_in_life_expectancy():
    baseline, cells = scores("countries", "rmse")
    assert baseline == pytest.approx(12.1, abs=0.2)
    assert cells["mean"].min() < 7
    assert widest_gap_between_strategies(cells) > 1


def test_the_graph_tells_income_bands_apart_without_giving_them_away():
    baseline, cells = scores("income", "accuracy")
    assert baseline + 0.25 < cells["mean"].max() < 0.9
    assert widest_gap_between_strategies(cells) > 0.1


def test_wrong_links_stand_out_as_outliers():
    _, cells = scores("wrong-links", "auc")
    assert (cells.groupby("learner")["mean"].max() > 0.9).all()
    assert widest_gap_between_strategies(cells) > 0.2
