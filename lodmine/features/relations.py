"""The first paper's feature sets: types, categories, values and relations."""

from collections.abc import Sequence

import numpy as np

from lodmine.arrays import Ints
from lodmine.features.block import Block, Feature, Step, tally
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.hierarchy import memberships
from lodmine.graph.names import resolve_predicate
from lodmine.graph.vocabulary import BROADER, CATEGORY, SUBCLASS, TYPE


def types(graph: Graph, entities: Ints, *, superclasses: bool) -> list[Block]:
    return [_members(graph, entities, "type", TYPE, SUBCLASS, np.inf if superclasses else 0)]


def categories(graph: Graph, entities: Ints, *, broader: int) -> list[Block]:
    return [_members(graph, entities, "category", CATEGORY, BROADER, broader)]


def values(graph: Graph, entities: Ints, *, predicate: str | None) -> list[Block]:
    edges = graph.edges(entities, via=[resolve_predicate(graph, predicate)] if predicate else None)
    edges = edges.where(graph.terms.is_iri(edges.other))

    def feature(names: Sequence[str], iris: Sequence[str]) -> Feature:
        return Feature(" → ".join(names), ((Step(iris[0], iris[1]),),))

    return [tally(graph, len(entities), edges.owner, [edges.predicate, edges.other], feature)]


def rel_out(graph: Graph, entities: Ints) -> list[Block]:
    return [_relations(graph, entities, "out")]


def rel_in(graph: Graph, entities: Ints) -> list[Block]:
    return [_relations(graph, entities, "in")]


def rel_in_out(graph: Graph, entities: Ints) -> list[Block]:
    return rel_in(graph, entities) + rel_out(graph, entities)


def _members(
    graph: Graph, entities: Ints, noun: str, via: Sequence[str], above: Sequence[str], steps: float
) -> Block:
    def feature(names: Sequence[str], iris: Sequence[str]) -> Feature:
        return Feature(f"{noun}: {names[0]}", ((Step("", iris[0]),),))

    owners, groups = memberships(graph, entities, via, above, steps)
    return tally(graph, len(entities), owners, [groups], feature)


def _relations(graph: Graph, entities: Ints, direction: Direction) -> Block:
    def feature(names: Sequence[str], iris: Sequence[str]) -> Feature:
        return Feature(f"{direction}: {names[0]}", ((Step(iris[0], direction=direction),),))

    degrees = graph.degrees(entities, direction)
    return tally(graph, len(entities), degrees.row, [degrees.col], feature, degrees.data)
