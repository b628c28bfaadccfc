"""A leak, and a graph without it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lodmine.arrays import Bools
from lodmine.graph.graph import Graph, Triples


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
    partly = [
        (graph.terms.find([leak.predicate])[0], graph.terms.find_texts(leak.objects))
        for leak in leaks
        if leak.objects
    ]

    def leaking(triples: Triples) -> Bools:
        dropped = np.zeros(len(triples.subjects), bool)
        for predicate, objects in partly:
            dropped |= (triples.predicates == predicate) & np.isin(triples.objects, objects)
        return dropped

    return graph.dropping(leaking) if partly else graph
