"""Which part of a graph some work reads, said without reading it."""

from dataclasses import dataclass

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
    """A node that is reached on the way and has more triples than this is not walked through."""
    named: bool = True
    """Whether the far ends can appear in features' names, and so need their labels."""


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

    @classmethod
    def along(cls, *hops: Hop) -> "Needs":
        """The needs of one route."""
        return cls(routes=frozenset([hops]))

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(
            self.routes | other.routes, self.degrees | other.degrees, self.predicates | other.predicates
        )

    @property
    def key(self) -> list[list[str]]:
        """The same JSON value for equal needs, for `store.digest`."""
        return [sorted(map(repr, part)) for part in (self.routes, self.degrees, self.predicates)]
