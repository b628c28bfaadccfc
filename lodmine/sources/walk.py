"""Following the routes of some needs, over whatever can read triples."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from lodmine.graph.graph import Direction
from lodmine.graph.needs import Hop, Needs

Node = TypeVar("Node", bound=Hashable)


class Reader(Protocol[Node]):
    """Keeps the triples that it is led along."""

    def step(self, nodes: set[Node], direction: Direction, via: tuple[str, ...] | None) -> set[Node]:
        """Read the triples at some nodes, and give their far ends, less the literals."""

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
    for route in sorted(
        needs.routes, key=lambda route: ([hop.via is not None for hop in route], repr(route))
    ):
        nodes = entities
        for hop in route:
            nodes = _follow(reader, nodes, hop, walked)
    return walked


def _follow(reader: Reader[Node], start: set[Node], hop: Hop, walked: Walked[Node]) -> set[Node]:
    reached: set[Node] = set()
    frontier, steps = start, 0
    while frontier and steps < hop.times:
        if steps and hop.hub_limit is not None:
            hubs = reader.hubs(frontier, hop.hub_limit)
            walked.hubs |= {hub: max(hop.hub_limit, walked.hubs.get(hub, 0)) for hub in hubs}
            frontier = frontier - hubs
        found = set().union(*(reader.step(frontier, direction, hop.via) for direction in hop.directions))
        frontier = found - reached - start
        reached |= found
        steps += 1
    if hop.named:
        walked.named |= reached
    return reached
