"""A few of the triples around an entity, named, for drawing."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from lodmine.graph.graph import Direction, Graph
from lodmine.graph.names import labels
from lodmine.graph.needs import Hop, Needs

DRAWING = Needs.along(Hop())
"""Incoming triples are drawn where the graph has them, but are too many to fetch for a picture."""

_MOST_PER_STEP = 3


class Step(NamedTuple):
    """One triple on a path from the entity, as IRIs; "" stands for anything."""

    predicate: str
    other: str = ""
    direction: Direction = "out"


class Tie(NamedTuple):
    """A triple on the way from the entity. `near` and `far` are term numbers."""

    near: int
    far: int
    predicate: int
    direction: Direction


class Neighbour(NamedTuple):
    """A node of the drawing. It hangs on the one at position `parent`; the entity itself, on -1."""

    name: str
    parent: int = -1
    predicate: str = ""
    direction: Direction = "out"
    marked: bool = False


def neighbours(
    graph: Graph, iri: str, marked: Iterable[Sequence[Step]] = (), most: int = 24
) -> list[Neighbour]:
    """The entity, the triples on the marked paths, and then a few for each of its predicates."""
    entity = int(graph.terms.find([iri])[0])
    if entity < 0:
        return []
    routes = [route for path in marked for route in _follow(graph, entity, path)]
    stressed = dict.fromkeys(route[: end + 1] for route in routes for end in range(len(route)))
    shown = list(stressed | dict.fromkeys((tie,) for tie in _sample(graph, entity)))[:most]
    shown.sort(key=lambda route: [(tie.direction, tie.predicate, tie.far) for tie in route])
    positions = {route: at + 1 for at, route in enumerate(shown)} | {(): 0}
    names = labels(graph, np.array([entity, *(route[-1].far for route in shown)]))
    predicates = labels(graph, np.array([route[-1].predicate for route in shown], int))
    return [
        Neighbour(names[0]),
        *(
            Neighbour(name, positions[route[:-1]], predicate, route[-1].direction, route in stressed)
            for route, name, predicate in zip(shown, names[1:], predicates, strict=True)
        ),
    ]


def _follow(graph: Graph, node: int, path: Sequence[Step]) -> list[tuple[Tie, ...]]:
    """A few of the routes from a node that match a whole path."""
    if not path:
        return [()]
    step = path[0]
    edges = graph.edges(np.array([node]), step.direction, [step.predicate] if step.predicate else None)
    if step.other:
        edges = edges.where(edges.other == graph.terms.find([step.other])[0])
    routes = (
        (Tie(node, far, predicate, step.direction), *rest)
        for predicate, far in zip(edges.predicate[:200].tolist(), edges.other[:200].tolist(), strict=True)
        for rest in _follow(graph, far, path[1:])
    )
    return list(islice(routes, _MOST_PER_STEP))


def _sample(graph: Graph, entity: int) -> list[Tie]:
    """One triple of each predicate, then a second of each, and so on."""
    ties: list[tuple[int, Tie]] = []
    for direction in get_args(Direction):
        edges = graph.edges(np.array([entity]), direction)
        turns = pd.Series(edges.predicate).groupby(edges.predicate).cumcount().to_numpy()
        for at in np.flatnonzero(turns < 2 * _MOST_PER_STEP):
            ties.append((turns[at], Tie(entity, int(edges.other[at]), int(edges.predicate[at]), direction)))
    return [tie for _, tie in sorted(ties, key=lambda each: each[0])]
