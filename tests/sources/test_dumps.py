"""A graph that is streamed to disk gives all that it gives in memory."""

import pickle
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lodmine
from lodmine import Choice, InputError, memory
from lodmine.errors import Cancelled
from lodmine.features.needs import needs_of
from lodmine.features.registry import FEATURE_SETS
from lodmine.graph.dump import Dump
from lodmine.graph.names import excluding
from lodmine.linking.link import link_column
from lodmine.linking.review import describe, search
from lodmine.paged import Paged
from lodmine.process import apply
from lodmine.process.description import Process
from lodmine.process.pipeline import Pipeline
from lodmine.process.project_file import graph_bytes, needed_part
from lodmine.sources.files import read_files, stored_graph
from lodmine.sources.rows import rows_of_class, rows_of_query
from lodmine.sources.source import graph_around, summarise
from lodmine.sources.write import ntriples
from lodmine.store import Store
from lodmine.table.read import Table
from tests.sources.test_endpoint_features import EX, HEAD, ROWS, assert_same, choices, tangle


@contextmanager
def room_of(size):
    """A limit far below what the program itself takes, so that small graphs are cut into many pieces."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "room", lambda: size)
        yield


def streamed(*paths):
    graph = read_files(paths)
    assert isinstance(graph, Dump)
    return graph


@pytest.fixture
def tangled(tmp_path):
    (tmp_path / "graph.ttl").write_text(tangle(0))
    return tmp_path / "graph.ttl"


@given(st.lists(st.integers(-5, 40)), st.lists(st.integers(-9, 50)))
def test_a_paged_array_reads_like_an_array(values, sought):
    array, wanted = np.sort(np.array(values, np.int32)), np.array(sought, int)
    places = wanted[(wanted >= 0) & (wanted < len(array))]
    with room_of(600):
        paged = Paged.of(array)
        assert paged[places].tolist() == array[places].tolist()
        assert paged[2:9].tolist() == array[2:9].tolist()
        for side in ("left", "right"):
            assert np.array_equal(np.searchsorted(paged, wanted, side), np.searchsorted(array, wanted, side))


def test_a_dump_has_the_same_terms_and_triples_in_the_same_order(data):
    path = data / "aaup" / "graph.nt.gz"
    whole = read_files([path])
    nodes = np.arange(len(whole.terms))[::-1]
    with room_of(4_000_000):
        dump = streamed(path)
        assert ntriples(dump) == ntriples(whole)
        assert summarise(dump) == summarise(whole)
        for graph, expected in ((dump, whole), [excluding(each, ["rdf:type"]) for each in (dump, whole)]):
            for direction in ("out", "in"):
                assert np.array_equal(graph.edges(nodes, direction), expected.edges(nodes, direction))
    assert dump.notes[1:] == whole.notes
    assert "streamed" in dump.notes[0]


def test_blank_nodes_and_repeated_triples_are_one_across_pieces(tmp_path):
    filler = "".join(f"ex:s{number} ex:p ex:o{number} .\n" for number in range(3000))
    twice = "ex:a ex:has _:b . _:b ex:size 1 .\n"
    paths = [tmp_path / "one.ttl", tmp_path / "two.ttl"]
    paths[0].write_text(HEAD + twice + filler + twice + "_:b ex:colour 2 .")
    paths[1].write_text(HEAD + twice + filler)
    with room_of(200_000):
        dump = streamed(*paths)
        blanks = dump.edges(dump.terms.find([EX + "a"])).other
        assert len(dump) == 3005
        assert sorted(dump.counts(blanks, "out")) == [1, 2]


def test_all_options_on_a_tangled_graph(tangled):
    whole = read_files([tangled])
    with room_of(20_000):
        dump = streamed(tangled)
        for choice in choices():
            assert_same(dump, whole, ROWS, choice, names=True)


def test_every_set_on_aifb(data):
    path, iris = data / "aifb" / "graph.n3.gz", list(pd.read_csv(data / "aifb" / "table.csv")["iri"][:40])
    whole = read_files([path])
    iris = list(lodmine.link(pd.DataFrame({"who": iris}), whole, "who", "iri")["who_iri"])
    with room_of(2_000_000):
        dump = streamed(path)
        for name in FEATURE_SETS.names:
            assert_same(dump, whole, iris, Choice(name), names=True)


def test_every_way_of_linking(data):
    path, frame = data / "aaup" / "graph.nt.gz", pd.read_csv(data / "aaup" / "table.csv")[::5]
    table = Table.of(
        frame.assign(title=frame["iri"].str.rpartition("/")[2], prose="At " + frame["College_name"])
    )
    ways = [
        ("iri", "iri", {}),
        ("title", "pattern", {}),
        ("College_name", "label", {}),
        ("College_name", "label", {"context": ["State"], "type": "dbo:University"}),
        ("prose", "text", {}),
    ]

    def found(graph):
        links = [link_column(table, graph, *way) for way in ways]
        assert all(each.linked.sum() > 50 for each in links)
        return (
            [each.matches for each in links],
            search(graph, "Harvrd"),
            describe(graph, list(frame["iri"][:5])),
        )

    expected = found(read_files([path]))
    with room_of(8_000_000):
        assert found(streamed(path)) == expected


def test_rows_come_from_a_class_or_a_query(tangled):
    def rows(graph):
        query = "SELECT ?s ?v { ?s ex:v0 ?v }"
        return [
            each.table.text.to_csv() for each in (rows_of_class(graph, "ex:C1"), rows_of_query(graph, query))
        ]

    expected = rows(read_files([tangled]))
    with room_of(20_000):
        assert rows(streamed(tangled)) == expected


def test_a_process_gives_the_same_leaks_scores_predictions_and_saved_part(data, tmp_path):
    process = Process(
        table={"path": str(data / "aifb" / "table.csv"), "target": "affiliation"},
        graph=[{"files": [str(data / "aifb" / "graph.n3.gz")], "exclude": ["phone"]}],
        link=[{"column": "iri", "method": "iri"}],
        features=[
            {"set": "wl", "strategies": ["binary"]},
            {"set": "qualified_out", "strategies": ["count", "hierarchy"]},
        ],
        evaluate={"learners": ["naive_bayes"], "folds": 3},
    )

    def outcome(name, kind):
        pipeline = Pipeline(process, Store(tmp_path / name))
        assert isinstance(pipeline.source(pipeline.home), Dump) == kind
        results, new = pipeline.results(), Table.of(pipeline.table.frame[:9])
        assert results.findings
        assert not results.failures
        predicted = apply.predict(pipeline, apply.recommended(results), new)
        part = needed_part(pipeline, pipeline.home)
        assert graph_bytes(part)
        return (
            results.findings,
            list(results.scores_of(results.metric)["mean"]),
            predicted.to_csv(),
            len(part),
        )

    expected = outcome("whole", False)
    with room_of(4_000_000):
        assert outcome("streamed", True) == expected


def test_a_dump_is_opened_again_without_reading_its_files(tangled, tmp_path):
    def opened():
        steps = []
        graph = stored_graph([tangled], Store(tmp_path / "cache").remember, lambda *told: steps.append(told))
        return graph, steps

    assert not isinstance(opened()[0], Dump)
    with room_of(20_000):
        (first, read), (again, reread) = opened(), opened()
        assert read
        assert not reread
        assert isinstance(again, Dump)
        assert ntriples(again) == ntriples(first) == ntriples(pickle.loads(pickle.dumps(again)))


def test_sorting_can_be_cancelled(tangled):
    def stop(step, done, total):
        if step.startswith("Sorting") and done > total / 2:
            raise Cancelled

    with room_of(20_000), pytest.raises(Cancelled):
        read_files([tangled], stop)


def test_what_cannot_fit_is_refused_with_the_way_out(tangled, monkeypatch):
    monkeypatch.setattr(memory, "LEAST_ROOM", 0)
    with room_of(5_000):
        dump = streamed(tangled)
        with pytest.raises(InputError, match=r"whole graph.*try 301 MB"):
            graph_around(dump, ROWS, needs_of(Choice("wl", {"incoming": True, "inference": True})))
        with pytest.raises(InputError, match="Take fewer rows"):
            graph_around(dump, ROWS, needs_of(Choice("wl", {"depth": 3})))
        with pytest.raises(InputError, match="Name each predicate"):
            rows_of_query(dump, "SELECT ?s { ?s ?p ?o }")


def test_auto_tells_of_a_set_that_does_not_fit(data, tmp_path, monkeypatch):
    process = Process(
        table={"path": str(data / "aifb" / "table.csv"), "target": "affiliation"},
        graph=[{"files": [str(data / "aifb" / "graph.n3.gz")]}],
        link=[{"column": "iri", "method": "iri"}],
        evaluate={"learners": ["naive_bayes"], "folds": 2},
    )
    monkeypatch.setattr(memory, "LEAST_ROOM", 0)
    with room_of(1_500_000):
        assert "memory limit" in " ".join(Pipeline(process, Store(tmp_path)).results().failures)


def test_a_cache_that_cannot_be_written_is_named(tangled, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tangled))
    with room_of(20_000), pytest.raises(InputError, match="cannot be written"):
        read_files([tangled])


@pytest.mark.parametrize(("text", "size"), [("500MB", 5e8), ("2 GB", 2e9), ("1.5gb", 1.5e9), ("1GiB", 2**30)])
def test_sizes(text, size):
    assert memory.memory_bytes(text) == size


@pytest.mark.parametrize("text", ["", "500", "much", "-1GB", "2,5 GB", "50MB", "5 parsecs", "9" * 400 + "GB"])
def test_what_is_no_limit_is_refused(text):
    with pytest.raises(InputError, match="500MB"):
        memory.memory_bytes(text)


def test_the_limit_is_read_from_the_environment(monkeypatch):
    monkeypatch.setenv("LODMINE_MEMORY", "500 MB")
    assert memory.room() == 500_000_000 - memory.PROGRAM_BYTES


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/pod/app", {"pod/app/memory.max": "max\n", "pod/memory.max": "700\n"}),
        ("5:cpu:/\n4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": "700\n"}),
    ],
)
def test_a_containers_limit_is_found(tmp_path, groups, files):
    for name, text in {
        "proc/self/cgroup": groups,
        **{f"sys/fs/cgroup/{n}": t for n, t in files.items()},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(memory.container_limits(tmp_path)) == [700]
