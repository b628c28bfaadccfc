"""The part of an endpoint's graph that the guard reads."""

import numpy as np

from lodmine.arrays import Ints
from lodmine.evaluation.leaks.answers import Stated
from lodmine.evaluation.leaks.routes import direct_routes, one_for_each_row, one_row_for_each
from lodmine.features.counting import RowIris
from lodmine.graph.graph import Graph
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.vocabulary import BROADER, CATEGORY, SUBCLASS, TYPE
from lodmine.progress import Progress
from lodmine.sources.source import Source, graph_around

GUARD_NEEDS = (
    Needs.along(Hop())
    | Needs.along(Hop(via=TYPE + CATEGORY), Hop(via=SUBCLASS + BROADER))
    | Needs(degrees=frozenset(["in"]))
)
"""What the guard reads of any graph. What else it reads depends on what this shows."""

_MOST_FOR_EACH_ENTITY = 20


def graph_to_search(source: Source, iris: RowIris, progress: Progress) -> Graph:
    """A graph as it is; of an endpoint, the rows' surroundings, less the crowds that point at them."""
    if isinstance(source, Graph):
        return source
    # All rows are fetched, since those that may not be read must lose their leaks too.
    wanted = sorted({iri for row in iris for iri in row})
    near = graph_around(source, wanted, GUARD_NEEDS, progress)
    entities = near.terms.known(wanted)
    needs = GUARD_NEEDS
    if arriving := _arriving_in_few(near, entities):
        needs |= Needs.along(Hop(("in",), via=arriving), Hop())
    if leading_on := _leading_on(near, entities):
        needs |= Needs.along(Hop(via=leading_on), Hop())
    return graph_around(source, wanted, needs, progress)


def _arriving_in_few(graph: Graph, entities: Ints) -> tuple[str, ...]:
    degrees = graph.degrees(entities, "in").tocsc()
    reached = np.diff(degrees.indptr)
    few = (reached > 0) & (degrees.sum(axis=0) <= _MOST_FOR_EACH_ENTITY * reached)
    return tuple(graph.terms.iris(np.flatnonzero(few)))


def _leading_on(graph: Graph, entities: Ints) -> tuple[str, ...]:
    """The predicates that lead to a few nodes which speak for the entity."""
    predicates: list[int] = []
    for route in direct_routes(graph, Stated(np.arange(len(entities)), entities)):
        nodes = route.stated.where(~graph.terms.is_literal(route.stated.keys))
        few = 0 < len(nodes.rows) <= _MOST_FOR_EACH_ENTITY * len(nodes.firsts)
        if few and route.direction == "out" and (one_for_each_row(nodes) or one_row_for_each(nodes)):
            predicates += route.predicates
    return tuple(graph.terms.iris(np.array(predicates, np.int64)))
