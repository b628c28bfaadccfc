"""The leak guard on real graphs and tables, from files and from an endpoint."""

import re
import tomllib
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from lodmine.api import link, load_graph
from lodmine.evaluation.leaks import column_leaks, find_leaks, without_leaks
from lodmine.evaluation.target import read_target
from lodmine.examples import EXAMPLES
from lodmine.graph.names import local_name
from lodmine.graph.needs import Needs
from lodmine.sources.source import graph_around
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.write import ntriples
from lodmine.table.read import Table, read_table
from tests.servers import OXIGRAPH, StandIn, oxigraph

FILES = {
    "aifb": "graph.n3.gz",
    "mutag": "graph.owl.gz",
    "tenders": "train.ttl.gz",
    "multicontract": "train.ttl.gz",
}
AIFB_LEAKS = ["affiliation", "employs", "head", "member"]


@cache
def case(data, folder, column, table="table.csv"):
    """A data set's graph, its rows' IRIs, its target and its table."""
    table = read_table(data / folder / table)
    target = read_target(table, column, None)
    iris = [[iri] for iri in table.text["iri"].iloc[target.rows]]
    return load_graph(data / folder / FILES.get(folder, "graph.nt.gz")), iris, target, table


def names(leaks):
    return sorted(local_name(leak.predicate) for leak in leaks)


@pytest.mark.parametrize(
    ("folder", "column", "expected"),
    [
        ("aifb", "affiliation", AIFB_LEAKS),
        ("mutag", "mutagenic", ["isMutagenic"]),
        ("tenders", "numberOfTenders", ["numberOfTenders"]),
        ("multicontract", "multicontract", ["multicontract"]),
        ("cities", "label", []),
        ("cities", "rating", []),
        ("aaup", "label", []),
        ("aaup", "rating", []),
        ("films", "label", []),
        ("films", "rating", []),
    ],
)
def test_the_known_leaks_are_found_and_no_others(data, folder, column, expected):
    graph, iris, target, table = case(data, folder, column)
    assert names(find_leaks(graph, iris, target, np.arange(len(target)))) == expected
    if "split" in table.columns:
        assert (
            names(find_leaks(graph, iris, target, np.flatnonzero(table.text["split"] == "train"))) == expected
        )


def test_films_lose_their_year_categories_and_keep_the_others(data):
    graph, iris, target, _ = case(data, "films", "year", "years.csv")
    leaks = find_leaks(graph, iris, target, np.arange(len(target)))
    assert names(leaks) == ["label", "subject"]
    *leaks, titles = leaks
    assert all(re.search(r"\(\d{4} .*film\)", title) for title in titles.objects)
    left = without_leaks(graph, leaks)
    kept = set(map(local_name, left.terms.iris(left.objects[left.having([leaks[0].predicate])])))
    assert not [name for name in kept if re.fullmatch(r"\d{4} (horror )?films|\d{4}s drama films", name)]
    assert {"American films", "20th Century Fox films", "Films set in 1995"} <= kept


@pytest.mark.parametrize(("folder", "column"), [("aifb", "affiliation"), ("mutag", "mutagenic")])
def test_shuffled_targets_raise_no_alarm(data, folder, column):
    graph, iris, target, _ = case(data, folder, column)
    for seed in range(10):
        shuffled = replace(target, values=np.random.default_rng(seed).permutation(target.values))
        assert find_leaks(graph, iris, shuffled, np.arange(len(target))) == []


@pytest.mark.parametrize(
    ("folder", "column", "expected"),
    [
        ("cities", "label", ["rating"]),
        ("cities", "rating", ["label"]),
        ("aaup", "label", ["rating"]),
        ("auto-mpg", "mpg", []),
    ],
)
def test_own_columns(data, folder, column, expected):
    table = read_table(data / folder / "table.csv")
    target, others = read_target(table, column, None), [each for each in table.columns if each != column]
    assert list(column_leaks(table, others, target, np.arange(len(target)))) == expected


@pytest.mark.parametrize(
    "example",
    [each for each in EXAMPLES if each.task in ("classification", "regression")],
    ids=lambda each: each.name,
)
def test_the_examples_have_no_leak(example):
    process, folder = tomllib.loads(example.path.read_text()), example.path.parent
    graph = load_graph([folder / name for name in process["graph"][0]["files"]])
    table = read_table(folder / process["table"]["path"])
    options = {key: value for key, value in process["link"][0].items() if key != "graph"}
    iris = [
        cell.split() for cell in link(table.frame, graph, **options)[f"{options['column']}_iri"].fillna("")
    ]
    target = read_target(table, process["table"]["target"], None)
    assert sum(map(len, iris)) > 100
    assert find_leaks(graph, iris, target, np.arange(len(target))) == []


@pytest.mark.skipif(not OXIGRAPH, reason="Oxigraph is not installed")
def test_an_endpoint_has_the_leaks_of_its_file(data):
    graph, iris, target, _ = case(data, "aifb", "affiliation")
    rows = np.arange(len(target))
    with oxigraph(ntriples(graph)) as address:
        leaks = find_leaks(Endpoint(address), iris, target, rows)
        wanted = [iri for (iri,) in iris]
        counted = graph_around(Endpoint(address), wanted, Needs(degrees=frozenset(["in"])))
    assert leaks == find_leaks(graph, iris, target, rows)
    left = without_leaks(counted, leaks)
    arriving = left.terms.iris(np.unique(left.degrees(left.terms.known(wanted), "in").col))
    assert sorted(map(local_name, arriving)) == ["author", "editor", "isWorkedOnBy"]


def test_an_endpoint_has_the_leak_behind_an_observation_that_points_at_the_row():
    values = np.random.default_rng(0).normal(size=60).round(3)
    turtle = "".join(
        f"<e:o{at}> <e:area> <e:r{at}> ; <e:value> {value} .\n" for at, value in enumerate(values)
    )
    target = read_target(Table.of(pd.DataFrame({"y": values})), "y", None)
    with StandIn(turtle) as server:
        leaks = find_leaks(
            Endpoint(server.address), [[f"e:r{at}"] for at in range(60)], target, np.arange(60)
        )
    assert [leak.predicate for leak in leaks] == ["e:value"]
