"""Types and categories, with what lies above them."""

from collections.abc import Sequence

import numpy as np

from lodmine.arrays import Ints, distinct, positions_in
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.names import resolve
from lodmine.graph.vocabulary import SUBCLASS, TYPE


def closure(
    graph: Graph,
    owners: Ints,
    nodes: Ints,
    via: Sequence[str],
    *,
    steps: float = np.inf,
    direction: Direction = "out",
) -> tuple[Ints, Ints]:
    """The distinct (owner, node) pairs, with every IRI that `via` reaches in some steps. Cycles are safe."""
    size = max(len(graph.terms), 1)
    seen = fresh = distinct(owners.astype(np.int64) * size + nodes)
    while len(fresh) and steps > 0:
        edges = graph.edges(fresh % size, direction, via)
        edges = edges.where(graph.terms.is_iri(edges.other))
        fresh = distinct(fresh[edges.owner] // size * size + edges.other)
        fresh = fresh[positions_in(seen, fresh) < 0]
        seen = np.sort(np.r_[seen, fresh])
        steps -= 1
    return seen // size, seen % size


def memberships(
    graph: Graph, nodes: Ints, via: Sequence[str], above: Sequence[str], steps: float
) -> tuple[Ints, Ints]:
    """Each node's types or categories, and those up to `steps` above them, as (owner, IRI) pairs."""
    edges = graph.edges(nodes, via=via)
    edges = edges.where(graph.terms.is_iri(edges.other))
    return closure(graph, edges.owner, edges.other, above, steps=steps)


def classes_of(graph: Graph) -> Ints:
    """The numbers of all IRIs that are a type or a superclass of something."""

    def find() -> Ints:
        found = graph.ends(graph.terms.known(TYPE + SUBCLASS))
        return found[graph.terms.is_iri(found)]

    return graph.derived("classes", find)


def instances_of(graph: Graph, class_name: str) -> Ints:
    """The sorted numbers of all that has a class, or one of its subclasses, as its type."""
    top = graph.terms.find([resolve(graph, class_name, "class", classes_of(graph))])
    _, classes = closure(graph, np.zeros(1, np.int64), top, SUBCLASS, direction="in")
    return distinct(graph.edges(classes, "in", TYPE).other)
