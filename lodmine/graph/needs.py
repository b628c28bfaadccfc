"""Which part of a graph some work reads, said without reading it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lodmine.graph.graph import Direction


@dataclass(frozen=True)
class Hop:
    """The triples at some nodes, and with `times` above 1, those at their far ends, and so on."""

    directions: tuple[Direction, ...] = ("out",)
    via: tuple[str, ...] | None = None
    """The predicates' IRIs; None stands for all."""
    times: float = 1
    """`math.inf` follows a hierarchy to its top."""
    hub_limit: int | None = None
    """A node that is reached on the way and is in more triples than this is not walked through."""
    named: bool = True
    """Whether the far ends can appear in features' names, and so need their labels."""
    inferred: bool = False
    """Also the outgoing triples that the RDFS schema implies."""


Route = tuple[Hop, ...]
"""The first hop starts at the entities, and each other at all that the one before it reached."""


@dataclass(frozen=True)
class Needs:
    """The triples and counts around some entities. `Needs()` asks only whether they exist, and for labels."""

    routes: frozenset[Route] = frozenset()
    degrees: frozenset[Direction] = frozenset()
    """The entities' counts of triples by predicate, for which the triples themselves are not needed."""
    predicates: frozenset[str] = frozenset()
    """Predicates that a person named: the part must know them even if none of the entities has them."""
    typings: bool = False
    """Also the other literals of the predicates that give the entities values, which decide their kinds."""
    whole: bool = False
    """No part will do."""

    @classmethod
    def along(cls, *hops: Hop) -> "Needs":
        """The needs of one route."""
        return cls(routes=frozenset([hops]))

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(**{name: value | getattr(other, name) for name, value in vars(self).items()})

    def resolved(self, resolve: Callable[[str], str]) -> "Needs":
        """The needs with a full IRI for each predicate that a person named, in the routes too."""
        iris = {name: resolve(name) for name in self.predicates}

        def in_full(hop: Hop) -> Hop:
            return replace(hop, via=hop.via and tuple(iris.get(name, name) for name in hop.via))

        routes = frozenset(tuple(map(in_full, route)) for route in self.routes)
        return replace(self, routes=routes, predicates=frozenset(iris.values()))

    def as_triples(self) -> "Needs":
        """The needs with the triples themselves in place of their counts."""
        counted = {(Hop((direction,), named=False),) for direction in self.degrees}
        return replace(self, routes=self.routes | counted, degrees=frozenset())

    @property
    def key(self) -> list[object]:
        """The same JSON value for equal needs, for `store.digest`."""
        return [part if isinstance(part, bool) else sorted(map(repr, part)) for part in vars(self).values()]
