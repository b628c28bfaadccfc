"""Names and steps for the edges and vertices of patterns."""

from collections.abc import Iterable

import numpy as np

from lodmine.arrays import Ints, distinct
from lodmine.features.block import Step
from lodmine.features.kernels.walk import BLANK, LITERAL, NOTHING, ROOT
from lodmine.graph.graph import Graph
from lodmine.graph.names import labels

ARROW = " → "

Hop = tuple[int, int]
"""A relation, and what it leads to: an IRI's number, ROOT, LITERAL, BLANK or NOTHING."""


class Wording:
    """Looks up, in one go, the names of all terms in some hops."""

    def __init__(self, graph: Graph, hops: Iterable[Hop], root: str) -> None:
        relations, ends = np.array(list(set(hops)), np.int64).reshape(-1, 2).T
        terms: Ints = distinct(np.r_[relations // 2, ends[ends >= 0]])
        self._iris = dict(zip(terms.tolist(), graph.terms.iris(terms), strict=True))
        self._names = dict(zip(terms.tolist(), labels(graph, terms), strict=True))
        self._names |= {ROOT: root, LITERAL: "(literal)", BLANK: "(unnamed)"}

    def names(self, hops: Iterable[Hop]) -> list[str]:
        """The names of the edges and vertices on a path."""
        names = []
        for relation, end in hops:
            names.append(("inverse of " if relation % 2 else "") + self._names[relation // 2])
            if end != NOTHING:
                names.append(self._names[end])
        return names

    def steps(self, hops: Iterable[Hop]) -> tuple[Step, ...]:
        return tuple(
            Step(self._iris[relation // 2], self._iris.get(end, ""), "in" if relation % 2 else "out")
            for relation, end in hops
        )
