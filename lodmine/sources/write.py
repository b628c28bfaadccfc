"""Cutting out the part of a source that some features need, and writing a graph as RDF."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Ints, distinct
from lodmine.graph.graph import DIRECTIONS, Direction, Graph
from lodmine.graph.names import resolve_predicate
from lodmine.graph.needs import Needs
from lodmine.graph.terms import Terms
from lodmine.graph.vocabulary import SHOWN_NAME
from lodmine.progress import Progress, silent
from lodmine.sources.source import Source
from lodmine.sources.sparql.around import fetch_plain
from lodmine.sources.walk import valued_predicates, walk

_PIECE_TRIPLES = 100_000


def ntriples(graph: Graph) -> bytes:
    return b"".join(ntriples_pieces(graph))


def ntriples_pieces(graph: Graph) -> Iterator[bytes]:
    """The graph's triples as N-Triples, some whole lines at a time."""
    space, end, nothing = (pa.scalar(text, pa.large_string()) for text in (" ", ".\n", ""))
    for start in range(0, len(graph), _PIECE_TRIPLES):
        columns = (graph.subjects, graph.predicates, graph.objects)
        s, p, o = (graph.terms.texts.take(column[start : start + _PIECE_TRIPLES]) for column in columns)
        lines = pc.binary_join_element_wise(
            s, p, pc.replace_substring_regex(o, r"^_:<<\(", "<<("), end, space
        )
        yield (
            pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)[0]
            .as_buffer()
            .to_pybytes()
        )


def neighbourhood(source: Source, iris: Iterable[str], needs: Needs, progress: Progress = silent) -> Graph:
    """Just the triples, labels included, that give these entities the same features as the source does."""
    if not isinstance(source, Graph):
        return fetch_plain(source, sorted(set(iris)), needs, progress)
    if needs.whole:
        return source
    needs = needs.resolved(lambda name: resolve_predicate(source, name)).as_triples()
    reader = _GraphReader(source, progress)
    entities = source.terms.known(list(iris))
    walked = walk(reader, set(entities.tolist()), needs)
    for hub, limit in walked.hubs.items():
        reader.exceed(hub, limit)
    if needs.typings:
        valued = np.isin(source.predicates, valued_predicates(source, entities))
        reader.kept |= valued & source.terms.is_literal(source.objects)
    for predicate in needs.predicates:
        reader.kept[np.argmax(source.having([predicate]))] = True
    reader.step(walked.named | set(distinct(source.predicates[reader.kept]).tolist()), "out", SHOWN_NAME)
    for entity in np.setdiff1d(entities, np.r_[source.subjects[reader.kept], source.objects[reader.kept]]):
        reader.exceed(entity, 0)
    return _compacted(source.without(~reader.kept))


class _GraphReader:
    """Marks the triples that it is led along."""

    def __init__(self, graph: Graph, progress: Progress) -> None:
        self.graph = graph
        self.progress = progress
        self.kept = np.zeros(len(graph), bool)

    def nodes(self, iris: Sequence[str]) -> set[int]:
        return set(self.graph.terms.known(iris).tolist())

    def step(self, nodes: set[int], direction: Direction, via: tuple[str, ...] | None) -> set[int]:
        self.progress("Collecting triples", 0, 0)
        graph = self.graph
        _, triples = graph.triples_at(_array(nodes), direction)
        if via is not None:
            triples = triples[np.isin(graph.predicates[triples], graph.terms.known(via))]
        self.kept[triples] = True
        far_ends = distinct((graph.objects if direction == "out" else graph.subjects)[triples])
        return set(far_ends[~graph.terms.is_literal(far_ends)].tolist())

    def predicates_at(self, nodes: set[int]) -> set[int]:
        graph, ids = self.graph, _array(nodes)
        owners, triples = graph.triples_at(ids, "in")
        _, firsts = np.unique(owners * len(graph.terms) + graph.predicates[triples], return_index=True)
        self.kept[triples[firsts]] = True
        return set(distinct(np.r_[graph.predicates[triples[firsts]], graph.edges(ids).predicate]).tolist())

    def hubs(self, nodes: set[int], limit: int) -> set[int]:
        ids = _array(nodes)
        return set(ids[self.graph.total_degrees[ids] > limit].tolist())

    def exceed(self, node: int, limit: int) -> None:
        """Keep just enough of a node's triples for it to stay above a limit."""
        around = [self.graph.triples_at(np.array([node]), direction)[1] for direction in DIRECTIONS]
        # A loop is on both sides, and counts twice in a degree too.
        self.kept[np.concatenate(around)[: limit + 1]] = True


def _array(nodes: set[int]) -> Ints:
    return np.fromiter(nodes, np.int64, len(nodes))


def _compacted(graph: Graph) -> Graph:
    """The graph without the terms that none of its triples has."""
    columns = (graph.subjects, graph.predicates, graph.objects)
    used = distinct(np.concatenate(columns))
    s, p, o = (np.searchsorted(used, column).astype(np.int32) for column in columns)
    return Graph(Terms(graph.terms.texts.take(used)), s, p, o, graph.prefixes)
