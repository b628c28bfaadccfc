"""Qualified relations: a predicate together with the type of the resource at its other end."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lodmine.arrays import Ints, spread
from lodmine.features.block import Block, Feature, Step, tally
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.hierarchy import memberships
from lodmine.graph.vocabulary import SUBCLASS, TYPE


def qualified_out(graph: Graph, entities: Ints, *, superclasses: bool) -> list[Block]:
    return [_qualified(graph, entities, "out", superclasses)]


def qualified_in(graph: Graph, entities: Ints, *, superclasses: bool) -> list[Block]:
    return [_qualified(graph, entities, "in", superclasses)]


def _qualified(graph: Graph, entities: Ints, direction: Direction, superclasses: bool) -> Block:
    def feature(names: Sequence[str], iris: Sequence[str]) -> Feature:
        path = (Step(iris[0], direction=direction), Step("", iris[1]))
        return Feature(f"{direction}: {names[0]} (some {names[1]})", (path,))

    edges = graph.edges(entities, direction)
    ends, resources = pd.factorize(edges.other)
    typed, classes = memberships(graph, resources, TYPE, SUBCLASS, np.inf if superclasses else 0)
    starts = np.searchsorted(typed, np.arange(len(resources) + 1))
    edge, membership = spread(starts[ends], starts[ends + 1])
    return tally(
        graph, len(entities), edges.owner[edge], [edges.predicate[edge], classes[membership]], feature
    )
