"""What the graph says about the resources behind a block's features: their hierarchy and their fan."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lodmine.arrays import Floats, Ints, distinct
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.hierarchy import closure
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.vocabulary import BROADER, SUBCLASS, iris

Around = Callable[[Sequence[str], Needs], Graph]
"""Gives a graph that has what is needed around some IRIs."""

UPWARDS = Hop(via=SUBCLASS + BROADER, times=math.inf)
EQUIVALENT = iris("owl:equivalentProperty")


@dataclass(frozen=True, eq=False)
class Traits:
    """Each is looked up when first asked for, so an endpoint is asked only if a strategy needs it."""

    resources: Callable[[], tuple[Ints, Sequence[str]]]
    """For each column: a number that columns of one predicate share, and the IRI that it is about."""
    around: Around

    @cached_property
    def depth(self) -> Floats:
        """The longest way up the hierarchy. The members of a cycle count as one."""
        graph, ids = self._found(Needs.along(UPWARDS))
        _, nodes = closure(graph, np.zeros((ids >= 0).sum(), int), ids[ids >= 0], SUBCLASS + BROADER)
        edges = graph.edges(nodes, via=SUBCLASS + BROADER)
        edges = edges.where(graph.terms.is_iri(edges.other))
        above = np.searchsorted(nodes, edges.other)
        ties = sparse.coo_array((np.ones(len(above)), (edges.owner, above)), (len(nodes),) * 2)
        count, cycle = connected_components(ties, connection="strong")
        between = cycle[edges.owner] != cycle[above]
        children, parents = cycle[edges.owner][between], cycle[above][between]
        depths = np.zeros(count)
        while (too_low := depths[children] <= depths[parents]).any():
            np.maximum.at(depths, children[too_low], depths[parents[too_low]] + 1)
        return _for_known(ids, depths[cycle[np.searchsorted(nodes, ids[ids >= 0])]])

    @cached_property
    def fan_in(self) -> Floats:
        return self._fan("in")

    @cached_property
    def fan_out(self) -> Floats:
        return self._fan("out")

    @cached_property
    def ancestors(self) -> sparse.csr_array:
        """For each column, the columns of the same predicate that lie above it and not also below."""
        graph, ids = self._found(Needs.along(UPWARDS))
        groups, known = self.resources()[0], np.flatnonzero(ids >= 0)
        below, nodes = closure(graph, known, ids[known], SUBCLASS + BROADER)
        columns = pd.MultiIndex.from_arrays([groups[known], ids[known]])
        above = columns.get_indexer(pd.MultiIndex.from_arrays([groups[below], nodes]))
        pairs = below[above >= 0], known[above[above >= 0]]
        reach = sparse.coo_array((np.ones(len(pairs[0])), pairs), (len(ids),) * 2).tocsr()
        return sparse.csr_array(reach > reach.T, dtype=float)

    def equivalents(self, predicates: Sequence[str]) -> set[frozenset[str]]:
        """The pairs of properties that the graph declares equivalent, of which one is among these."""
        graph = self.around(predicates, Needs.along(Hop(("out", "in"), via=EQUIVALENT, named=False)))
        stated = graph.having(EQUIVALENT)
        ends = (graph.terms.iris(end[stated]) for end in (graph.subjects, graph.objects))
        return set(map(frozenset, zip(*ends, strict=True)))

    def _fan(self, direction: Direction) -> Floats:
        graph, ids = self._found(Needs(degrees=frozenset([direction])))
        nodes = distinct(ids[ids >= 0])
        degrees = graph.degrees(nodes, direction)
        totals = np.bincount(degrees.row, degrees.data, len(nodes))
        return _for_known(ids, totals[np.searchsorted(nodes, ids[ids >= 0])])

    def _found(self, needs: Needs) -> tuple[Graph, Ints]:
        _, names = self.resources()
        graph = self.around(list(filter(None, names)), needs)
        return graph, graph.terms.find(names)


def _for_known(ids: Ints, values: Floats | Ints) -> Floats:
    spread = np.zeros(len(ids))
    spread[ids >= 0] = values
    return spread
