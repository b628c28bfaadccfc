"""Following the routes of some needs, over whatever can read triples."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from lodmine.arrays import Ints, distinct
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.inference import DOMAIN, RANGE, RDF_TYPE, SUBPROPERTY
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.values import ValueKind, literal_values
from lodmine.graph.vocabulary import SUBCLASS

Node = TypeVar("Node", bound=Hashable)


class Reader(Protocol[Node]):
    """Keeps the triples that it is led along."""

    def nodes(self, iris: Sequence[str]) -> set[Node]: ...

    def step(self, nodes: set[Node], direction: Direction, via: tuple[str, ...] | None) -> set[Node]:
        """Read the triples at some nodes, and give their far ends, less the literals."""

    def predicates_at(self, nodes: set[Node]) -> set[Node]:
        """The predicates that leave or reach some nodes. Reads one triple for each way of reaching a node."""

    def hubs(self, nodes: set[Node], limit: int) -> set[Node]:
        """Those of the nodes that are in more triples than the limit."""


@dataclass
class Walked(Generic[Node]):
    named: set[Node] = field(default_factory=set)
    """The nodes whose labels may be shown."""
    hubs: dict[Node, int] = field(default_factory=dict)
    """The nodes that were not walked through, each with the highest limit that it is above."""


def walk(reader: Reader[Node], entities: set[Node], needs: Needs) -> Walked[Node]:
    walked = Walked(set(entities))
    # Routes over all predicates go first, as the others can often be served from their triples.
    for route in sorted(needs.routes, key=lambda hops: ([hop.via is not None for hop in hops], repr(hops))):
        nodes = entities
        for hop in route:
            nodes = _follow(reader, nodes, hop, walked)
    return walked


def valued_predicates(graph: Graph, entities: Ints) -> Ints:
    """The predicates that give one of the entities a number, a date or a boolean."""
    edges = graph.edges(entities)
    edges = edges.where(graph.terms.is_literal(edges.other))
    return distinct(edges.predicate[literal_values(graph, edges.other).kind != ValueKind.TEXT])


def _follow(reader: Reader[Node], start: set[Node], hop: Hop, walked: Walked[Node]) -> set[Node]:
    reached: set[Node] = set()
    frontier, steps = start, 0
    while frontier and steps < hop.times:
        if steps and hop.hub_limit is not None:
            hubs = reader.hubs(frontier, hop.hub_limit)
            walked.hubs |= {hub: max(hop.hub_limit, walked.hubs.get(hub, 0)) for hub in hubs}
            frontier = frontier - hubs
        found = set().union(*(reader.step(frontier, direction, hop.via) for direction in hop.directions))
        if hop.inferred:
            found |= _implied(reader, frontier, found, walked)
        frontier = found - reached  # an entity that is met again may now count as a hub
        reached |= found
        steps += 1
    if hop.named:
        walked.named |= reached
    return reached


def _implied(reader: Reader[Node], nodes: set[Node], far_ends: set[Node], walked: Walked[Node]) -> set[Node]:
    """Read the schema that bears on some nodes, and give all that their implied triples may lead to."""
    predicates = reader.predicates_at(nodes) | reader.nodes(RDF_TYPE)
    predicates |= _follow(reader, predicates, Hop(via=SUBPROPERTY, times=math.inf), walked)
    walked.named |= predicates
    classes = reader.step(predicates, "out", DOMAIN + RANGE)
    upwards = Hop(via=SUBCLASS + SUBPROPERTY, times=math.inf)
    return classes | _follow(reader, classes | far_ends, upwards, walked)
