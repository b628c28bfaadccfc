"""What a graph says of the rows, route by route: through one predicate, or through two and a node between."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lodmine.arrays import Ints, distinct
from lodmine.evaluation.leaks.agreement import FEWEST_ROWS
from lodmine.evaluation.leaks.answers import MOST_ROWS, Stated
from lodmine.graph.graph import DIRECTIONS, Direction, Edges, Graph
from lodmine.graph.vocabulary import BROADER, SUBCLASS

_MOST_STATEMENTS = 200_000
_MOST_KINDS = 50
_NEARLY_ONE = 1.2


@dataclass(frozen=True, eq=False)
class Route:
    predicates: tuple[int, ...]
    direction: Direction
    """Of the first step. A second one always leaves the node between."""
    stated: Stated
    """The terms at its end."""
    witnesses: Stated
    """Those of the statements that are independent evidence: rows that share the node between count once."""
    private: bool = False
    """Whether each row has one node between, which is its own."""

    @property
    def arrives(self) -> bool:
        """Whether the terms at its end are the subjects of their triples."""
        return self.direction == "in" and len(self.predicates) == 1


def one_for_each_row(stated: Stated) -> bool:
    return len(stated.rows) <= _NEARLY_ONE * len(stated.firsts)


def one_row_for_each(stated: Stated) -> bool:
    return len(stated.keys) <= _NEARLY_ONE * len(distinct(stated.keys))


def direct_routes(graph: Graph, entities: Stated) -> list[Route]:
    """A route for each predicate that leaves or reaches the rows' entities."""
    return [
        Route((predicate,), direction, stated, stated)
        for direction in DIRECTIONS
        for predicate, stated in _by_predicate(graph, entities, graph.edges(entities.keys, direction))
    ]


def routes_behind(graph: Graph, first: Route) -> Iterator[Route]:
    """The routes that go on from the nodes of a direct one, where those speak for the row.

    A row's own node does (an observation), its only one (its country), and a class or category for those
    above it. One of many that it shares with other rows (a project, a neighbour) merely predicts.
    """
    degrees = graph.counts(first.stated.keys, "out")
    between = _first_rows(first.stated.where(degrees > 0), degrees[degrees > 0])
    if len(between.firsts) < FEWEST_ROWS:
        return
    _, earliest = np.unique(between.keys, return_index=True)
    own, single = one_row_for_each(between), one_for_each_row(between)
    if not own and first.direction == "in":
        return
    edges = graph.edges(between.keys, via=None if own or single else SUBCLASS + BROADER)
    independent = np.zeros(first.stated.rows[-1] + 1, bool)
    independent[between.rows[earliest] if single else between.rows if own else []] = True
    for some in [edges, *(_of_one_kind(graph, between, edges) if own and not single else ())]:
        for predicate, stated in _by_predicate(graph, between, some):
            # All that points at a row is rarely about it: the people born in a town are of many countries.
            if len(stated.rows) >= FEWEST_ROWS and (first.direction == "out" or one_for_each_row(stated)):
                witnesses = stated.where(independent[stated.rows])
                yield Route(
                    (*first.predicates, predicate), first.direction, stated, witnesses, own and single
                )


def _of_one_kind(graph: Graph, between: Stated, edges: Edges) -> Iterator[Edges]:
    """The edges of each kind of node of which most rows have one, such as an indicator's observations."""
    marks, mark, counts = np.unique(
        edges.predicate.astype(np.int64) * len(graph.terms) + edges.other,
        return_inverse=True,
        return_counts=True,
    )
    rows = len(between.firsts)
    fitting = np.flatnonzero((counts >= max(rows / 2, FEWEST_ROWS)) & (counts <= _NEARLY_ONE * rows))
    for kind in fitting[:_MOST_KINDS]:
        nodes = edges.owner[mark == kind]
        if one_for_each_row(between.where(nodes)):
            chosen = np.zeros(len(between.rows), bool)
            chosen[nodes] = True
            yield edges.where(chosen[edges.owner] & (edges.predicate != marks[kind] // len(graph.terms)))


def _by_predicate(graph: Graph, near: Stated, edges: Edges) -> Iterator[tuple[int, Stated]]:
    order = np.argsort(edges.predicate, kind="stable")
    starts = np.flatnonzero(np.diff(edges.predicate[order], prepend=-1))
    size = len(graph.terms)
    for part in np.split(order, starts)[1:]:
        stated = _first_rows(Stated(near.rows[edges.owner[part]], edges.other[part]), np.ones(len(part), int))
        pairs = distinct(stated.rows.astype(np.int64) * size + stated.keys)
        yield int(edges.predicate[part[0]]), Stated(pairs // size, pairs % size)


def _first_rows(stated: Stated, costs: Ints) -> Stated:
    """The statements of as many whole rows as can be read quickly."""
    if len(costs) <= MOST_ROWS and costs.sum() <= _MOST_STATEMENTS:
        return stated
    ends = np.r_[stated.firsts[1:], len(costs)][:MOST_ROWS]
    affordable = np.searchsorted(np.cumsum(costs)[ends - 1], _MOST_STATEMENTS, "right")
    return stated.where(slice(ends[max(affordable - 1, 0)]))
