"""The kernels give what their definitions give, whatever the graph's blank nodes and the other rows are."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import lodmine
from lodmine.features.block import Step
from lodmine.features.choice import Choice
from lodmine.features.registry import FEATURE_SETS
from tests.features import kernel_reference as reference
from tests.features.kernel_reference import graph_of, triples_of

LITERALS = ['"Red fox"', '"red, RED hen"@en-GB', '"roter Fuchs"@de', '"-1.5"', '""', '"fox"@mul', '"a\\nb"']
KERNELS = [("wl", {"direction": "up"}), ("wl", {"direction": "down"}), ("paths", {})]
each_kernel = pytest.mark.parametrize(("kernel", "fixed"), KERNELS, ids=["up", "down", "paths"])


def random_case(seed):
    """Triples with cycles, loops, blank nodes and repeated literals, and some entities among them."""
    chance = random.Random(seed)
    named = [f"<http://e/n{number}>" for number in range(chance.randint(2, 8))]
    nodes = named + [f"_:b{number}" for number in range(chance.randint(0, 4))]
    triples = [
        (
            chance.choice(nodes),
            f"<http://e/p{chance.randrange(3)}>",
            chance.choice(chance.choice([nodes, nodes, LITERALS])),
        )
        for _ in range(chance.randint(3, 35))
    ]
    triples.append((named[0], "<http://e/p0>", named[1]))
    present = sorted({term for triple in triples for term in triple} & set(named))
    return triples, sorted(chance.sample(present, chance.randint(1, len(present))))


def random_options(seed, kernel):
    chance = random.Random(seed)
    options = {
        "depth": chance.randint(1, 4),
        "words": chance.random() < 0.8,
        "language": chance.choice([None, "en"]),
        "incoming": chance.random() < 0.3,
        "max_degree": chance.choice([None, None, 3, 6]),
    }
    return options | ({"iterations": chance.randint(0, 5)} if kernel == "wl" else {})


def blocks(graph, entities, kernel, **options):
    [(member, settings)] = Choice(kernel, options).counted()
    return member.load()(graph, graph.terms.find_texts(entities), **settings)


def columns(block):
    """Each column as its rows and weighted counts, which does not depend on how it is named."""
    matrix = block.matrix.tocsc()
    scale = np.ones(len(block.keys)) if block.scale is None else block.scale
    rows, values = (
        matrix.indices.tolist(),
        (matrix.data * np.repeat(scale, np.diff(matrix.indptr))).round(6).tolist(),
    )
    bounds = zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True)
    return Counter(tuple(zip(rows[start:stop], values[start:stop], strict=True)) for start, stop in bounds)


def reference_columns(rows):
    found = {}
    for number, row in enumerate(rows):
        for feature, value in row.items():
            found.setdefault(feature, []).append((number, round(value, 6)))
    return Counter(map(tuple, found.values()))


def keyed_row(block, row):
    picked = block.matrix[[row]]
    return dict(zip(block.keys[picked.indices].tolist(), picked.data.tolist(), strict=True))


def features(block):
    return block.describe(np.arange(len(block.keys)))


def assert_as_defined(graph, triples, entities, kernel, options):
    expected = getattr(reference, kernel)(triples, entities, **options)
    found = blocks(graph, entities, kernel, **options)
    assert list(map(columns, found)) == list(map(reference_columns, expected)), options
    for block in found:
        assert len(set(block.keys)) == len(block.keys)
        assert block.matrix.has_canonical_format
        assert block.matrix.indices.dtype == block.matrix.indptr.dtype == np.int32


@each_kernel
@pytest.mark.parametrize("seed", range(30))
def test_random_graphs_give_the_definitions_counts(kernel, fixed, seed):
    triples, entities = random_case(seed)
    graph = graph_of(triples)
    for attempt in range(3):  # on one graph, so that work remembered under the wrong key would show
        assert_as_defined(
            graph, triples, entities, kernel, random_options(3 * seed + attempt, kernel) | fixed
        )


@each_kernel
@pytest.mark.parametrize(("folder", "file"), [("aifb", "graph.n3.gz"), ("mutag", "graph.owl.gz")])
def test_real_graphs_give_the_definitions_counts(data, folder, file, kernel, fixed):
    graph = lodmine.load_graph(data / folder / file)
    entities = sorted(f"<{iri}>" for iri in pd.read_csv(data / folder / "table.csv")["iri"][::20])
    # The reference cuts only plain text into words, and AIFB's abstracts are full of escapes.
    options = {"depth": 2, "words": folder == "mutag"} | ({"iterations": 3} if kernel == "wl" else {})
    assert_as_defined(graph, triples_of(graph), entities, kernel, options | fixed)


@each_kernel
@pytest.mark.parametrize("seed", range(10))
def test_names_of_blank_nodes_and_unreached_triples_change_nothing(kernel, fixed, seed):
    triples, entities = random_case(seed)
    renamed = [
        tuple(f"_:c{9 - int(term[3:])}" if term[0] == "_" else term for term in triple) for triple in triples
    ]
    renamed += [("<http://a/x>", "<http://a/y>", '"Another"')]
    options = random_options(seed, kernel) | fixed
    first, second = (blocks(graph_of(each), entities, kernel, **options) for each in (triples, renamed))
    for one, other in zip(first, second, strict=True):
        assert one.keys.tolist() == other.keys.tolist()
        assert (one.matrix != other.matrix).nnz == 0
        assert features(one) == features(other)
        assert all(feature.name for feature in features(one))


@each_kernel
def test_rows_depend_on_each_other_only_where_the_registry_says_so(kernel, fixed):
    differs = False
    for seed in range(10):
        triples, entities = random_case(seed)
        graph = graph_of(triples)
        together, alone = (
            blocks(graph, rows, kernel, depth=3, **fixed) for rows in (entities, entities[-1:])
        )
        differs |= [keyed_row(block, -1) for block in together] != [keyed_row(block, 0) for block in alone]
    assert differs == FEATURE_SETS[kernel].transductive(fixed)


@each_kernel
@pytest.mark.parametrize("entities", [[], ["<e:leaf>"]])
def test_entities_without_triples_are_no_fault(kernel, fixed, entities):
    labels, words = blocks(graph_of([("<e:a>", "<e:p>", "<e:leaf>")]), entities, kernel, **fixed)
    assert words.matrix.shape == (len(entities), 0)
    assert len(features(labels)) == (5 if kernel == "wl" and entities else 0)


LIBRARY = [
    ("<http://e/Ann>", "<http://e/publication>", "<http://e/Paper>"),
    ("<http://e/Paper>", "<http://e/isAbout>", "<http://e/t1>"),
    ("<http://e/Paper>", "<http://e/author>", "<http://e/Ann>"),
    ("<http://e/Paper>", "<http://e/title>", '"Ｇraph Kernels, हिन्दी"'),
    ("<http://e/t1>", "<http://www.w3.org/2000/01/rdf-schema#label>", '"Semantic Web"'),
]


def named(kernel, **options):
    found = blocks(graph_of(LIBRARY), ["<http://e/Ann>"], kernel, **options)
    return {feature.name: feature.paths for block in found for feature in features(block)}


def test_paths_are_named_by_their_steps():
    found = named("paths")
    assert set(found) == {
        "publication → Paper",
        "publication → Paper → author → (itself)",
        "publication → Paper → isAbout → Semantic Web",
        "publication → Paper → title → (literal)",
        *(f'publication → Paper → title → "{word}"' for word in ("graph", "kernels", "हिन्दी")),
    }
    assert found["publication → Paper → isAbout → Semantic Web"] == (
        (Step("http://e/publication", "http://e/Paper"), Step("http://e/isAbout", "http://e/t1")),
    )
    assert named("paths", depth=1, incoming=True)["inverse of author → Paper"] == (
        (Step("http://e/author", "http://e/Paper", "in"),),
    )


def test_labels_are_named_by_their_route_and_pattern():
    up = named("wl", iterations=1)
    assert up["publication → isAbout → Semantic Web"] == (
        (Step("http://e/publication"), Step("http://e/isAbout", "http://e/t1")),
    )
    assert {"(itself)", "publication → Paper (edge, round 1)", 'publication → title → "graph"'} < set(up)
    [fork] = [name for name in up if name.startswith("publication → Paper → {")]
    assert {path[-1].predicate for path in up[fork]} == {
        "http://e/author",
        "http://e/isAbout",
        "http://e/title",
    }
    down = named("wl", iterations=2, direction="down")
    assert 'publication → Paper → title → "graph" (vertex, round 2)' in down


@each_kernel
def test_any_columns_are_described_as_among_all(kernel, fixed):
    for block in blocks(graph_of(LIBRARY), ["<http://e/Ann>", "<http://e/Paper>"], kernel, depth=3, **fixed):
        wanted = np.array([len(block.keys) - 1, 0, len(block.keys) // 2, 0])
        assert block.describe(wanted) == [features(block)[at] for at in wanted]
