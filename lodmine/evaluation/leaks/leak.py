"""A leak, and a graph without it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lodmine.graph.graph import Graph


@dataclass(frozen=True)
class Leak:
    """Triples that restate the target."""

    predicate: str
    objects: tuple[str, ...] = ()
    """Terms in N-Triples syntax. Without any, it is every triple of the predicate."""
    what: str = field(default="", compare=False)
    evidence: str = field(default="", compare=False)


def without_leaks(graph: Graph, leaks: Iterable[Leak]) -> Graph:
    """The graph less the leaks' triples, whatever their subject. Leaks that it lacks change nothing."""
    leaks = list(leaks)
    whole = [leak.predicate for leak in leaks if not leak.objects]
    graph = graph.without_predicates(whole) if whole else graph
    dropped = np.zeros(len(graph), bool)
    for leak in leaks:
        if leak.objects:
            objects = graph.terms.find_texts(leak.objects)
            dropped |= graph.having([leak.predicate]) & np.isin(graph.objects, objects)
    return graph.without(dropped)
