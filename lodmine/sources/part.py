"""Cutting out the part of a graph that some needs ask for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from lodmine import memory
from lodmine.arrays import Ints, distinct
from lodmine.graph.builder import sorted_triples
from lodmine.graph.dump import check_part
from lodmine.graph.graph import DIRECTIONS, Direction, Edges, Graph, Triples, Unfetched
from lodmine.graph.names import label_bearers, resolve_predicate
from lodmine.graph.needs import Needs
from lodmine.graph.terms import Terms
from lodmine.graph.vocabulary import SHOWN_NAME
from lodmine.progress import Progress
from lodmine.sources.walk import Walked, valued_predicates, walk

_TRIPLE_COST = 100
"""The bytes that a triple in memory takes, with its share of the terms and of the work on it."""


def part_around(graph: Graph, iris: Iterable[str], needs: Needs, progress: Progress) -> Graph:
    """The needed triples, in memory. Those that only count, at entities and hubs, are in the table of degrees."""
    if needs.whole:
        _check_whole(graph)
        return _in_memory(graph, Triples.joined(graph.pieces()), np.arange(len(graph.terms)))[0]
    entities = distinct(graph.terms.known(list(iris)))
    cut = _Cut(graph, progress)
    walked = cut.follow(entities, needs)
    hubs = distinct(_array(walked.hubs))
    counted = {
        each: distinct(np.r_[hubs, entities]) if each in needs.degrees else hubs for each in DIRECTIONS
    }
    degrees = {each: graph.degrees(nodes, each).tocsr() for each, nodes in counted.items()}
    predicates = np.concatenate([table.indices for table in degrees.values()])
    cut.name(walked.named | set(distinct(predicates).tolist()))
    part, used = _in_memory(graph, cut.triples(), np.r_[entities, predicates])

    def beyond(direction: Direction) -> Unfetched:
        nodes, whole = np.searchsorted(used, counted[direction]), degrees[direction].tocoo()
        columns, counts = np.searchsorted(used, whole.col), whole.data
        if len(counts):
            counts = counts - part.degrees(nodes, direction).tocsr()[whole.row, columns]
        return Unfetched(
            nodes[whole.row][counts > 0], columns[counts > 0], counts[counts > 0].astype(np.int64)
        )

    return replace(part, unfetched={direction: beyond(direction) for direction in DIRECTIONS})


def plain_part(graph: Graph, iris: Iterable[str], needs: Needs, progress: Progress) -> Graph:
    """Triples alone, from which the same features come out."""
    if needs.whole:
        _check_whole(graph)
        return graph
    entities = graph.terms.known(list(iris))
    cut = _Cut(graph, progress)
    walked = cut.follow(entities, needs.as_triples())
    for hub, limit in walked.hubs.items():
        cut.exceed(hub, limit)
    cut.name(walked.named)
    triples = cut.triples()
    for entity in np.setdiff1d(entities, np.r_[triples.subjects, triples.objects]):
        cut.exceed(entity, 0)
    return _in_memory(graph, cut.triples(), entities[:0])[0]


def part_stating(graph: Graph, predicates: Sequence[str] | None) -> Graph:
    """The triples of some predicates, or of all, for a query. Its engine needs them in memory."""
    if predicates is None:
        part = graph
    else:
        wanted = graph.terms.marked(graph.terms.known(predicates))
        part = graph.dropping(lambda triples: ~wanted[triples.predicates])
    memory.check_room(
        4 * _TRIPLE_COST * len(part),
        f"A query over {len(part):,} triples",
        "Name each predicate in it, take the rows from a class",
    )
    return part


class _Cut:
    """Keeps the triples that it is led along."""

    def __init__(self, graph: Graph, progress: Progress) -> None:
        self.graph = graph
        self.progress = progress
        self._kept: list[Triples] = []
        self._size = 0

    def follow(self, entities: Ints, needs: Needs) -> Walked[int]:
        graph = self.graph
        needs = needs.resolved(lambda name: resolve_predicate(graph, name))
        walked = walk(self, set(entities.tolist()), needs)
        for piece in graph.stating(valued_predicates(graph, entities)) if needs.typings else ():
            self._keep(piece.where(graph.terms.is_literal(piece.objects)))
        for predicate in needs.predicates:
            pieces = graph.stating(graph.terms.known([predicate]))
            self._keep(next(piece for piece in pieces if len(piece.subjects)).where(slice(1)))
        return walked

    def name(self, nodes: set[int]) -> None:
        """Keep the labels of some nodes, and of all predicates that were met."""
        named = distinct(np.r_[_array(nodes), self.triples().predicates])
        self.step(set(label_bearers(self.graph, named).tolist()), "out", SHOWN_NAME)

    def triples(self) -> Triples:
        self._kept = [sorted_triples(*Triples.joined(self._kept), len(self.graph.terms))]
        self._size = len(self._kept[0].subjects)
        return self._kept[0]

    def nodes(self, iris: Sequence[str]) -> set[int]:
        return set(self.graph.terms.known(iris).tolist())

    def step(self, nodes: set[int], direction: Direction, via: tuple[str, ...] | None) -> set[int]:
        self.progress("Collecting triples", 0, 0)
        ids = _array(nodes)
        edges = self.graph.edges(ids, direction, via)
        self._keep(_as_triples(ids, edges, direction))
        return set(distinct(edges.other[~self.graph.terms.is_literal(edges.other)]).tolist())

    def predicates_at(self, nodes: set[int]) -> set[int]:
        graph, ids = self.graph, _array(nodes)
        edges = graph.edges(ids, "in")
        _, firsts = np.unique(edges.owner * len(graph.terms) + edges.predicate, return_index=True)
        self._keep(_as_triples(ids, edges, "in").where(firsts))
        return set(distinct(np.r_[edges.predicate[firsts], graph.edges(ids).predicate]).tolist())

    def hubs(self, nodes: set[int], limit: int) -> set[int]:
        ids = _array(nodes)
        return set(ids[self.graph.counts(ids, "out") + self.graph.counts(ids, "in") > limit].tolist())

    def exceed(self, node: int, limit: int) -> None:
        """Keep just enough of a node's triples for it to stay above a limit."""
        ids = np.array([node])
        around = Triples.joined(_as_triples(ids, self.graph.edges(ids, each), each) for each in DIRECTIONS)
        # A loop is on both sides, and counts twice in a degree too.
        self._keep(around.where(np.arange(min(limit + 1, len(around.subjects)))))

    def _keep(self, triples: Triples) -> None:
        self._kept.append(triples)
        self._size += len(triples.subjects)
        if _TRIPLE_COST * self._size > memory.room():  # but some may have been kept twice
            check_part(_TRIPLE_COST * len(self.triples().subjects))


def _check_whole(graph: Graph) -> None:
    memory.check_room(
        _TRIPLE_COST * len(graph),
        'Features that read the whole graph, as with "incoming" together with "inference",',
        "Choose others",
    )


def _as_triples(nodes: Ints, edges: Edges, direction: Direction) -> Triples:
    near = nodes.astype(np.int32)[edges.owner]
    return Triples(near, *edges[1:]) if direction == "out" else Triples(edges.other, edges.predicate, near)


def _array(nodes: Iterable[int]) -> Ints:
    return np.sort(np.fromiter(nodes, np.int64))


def _in_memory(graph: Graph, triples: Triples, more_terms: Ints) -> tuple[Graph, Ints]:
    """The graph of some of the triples, with only their terms and some more; and those terms' old numbers."""
    used = distinct(np.concatenate([*map(distinct, triples), more_terms]))
    s, p, o = (np.searchsorted(used, column).astype(np.int32) for column in triples)
    return Graph(Terms(graph.terms.texts.take(used)), s, p, o, graph.prefixes), used
