"""What each feature set reads of a graph, so that no more than that is fetched or saved."""

import math
from collections.abc import Callable
from functools import partial, reduce
from operator import or_
from typing import Any

from lodmine.features.choice import Choice
from lodmine.graph.graph import DIRECTIONS, Direction
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.vocabulary import BROADER, CATEGORY, SUBCLASS, TYPE


def needs_of(choice: Choice) -> Needs:
    return reduce(or_, (NEEDS[member.name](**settings) for member, settings in choice.counted()))


def _to_types(superclasses: bool) -> tuple[Hop, ...]:
    return Hop(via=TYPE), Hop(via=SUBCLASS, times=math.inf if superclasses else 0)


def _values(predicate: str | None) -> Needs:
    if not predicate:
        return Needs.along(Hop())
    return Needs.along(Hop(via=(predicate,))) | Needs(predicates=frozenset([predicate]))


def _qualified(direction: Direction, superclasses: bool) -> Needs:
    return Needs.along(Hop((direction,), named=False), *_to_types(superclasses))


def _kernel(depth: int, incoming: bool, inference: bool, max_degree: int | None, **_: Any) -> Needs:
    if incoming and inference:  # any triple anywhere may imply one that reaches a class
        return Needs(whole=True)
    directions = DIRECTIONS if incoming else DIRECTIONS[:1]
    return Needs.along(Hop(directions, times=depth, hub_limit=max_degree, inferred=inference))


def _query(query: str) -> Needs:
    # rdflib takes a while to import and to build its grammar, and only queries need it.
    from lodmine.features.entity_query import EntityQuery

    return EntityQuery.read(query).reach.needs


NEEDS: dict[str, Callable[..., Needs]] = {
    "types": lambda superclasses: Needs.along(*_to_types(superclasses)),
    "categories": lambda broader: Needs.along(Hop(via=CATEGORY), Hop(via=BROADER, times=broader)),
    "values": _values,
    "rel_out": lambda: Needs(degrees=frozenset(["out"])),
    "rel_in": lambda: Needs(degrees=frozenset(["in"])),
    "rel_in_out": lambda: Needs(degrees=frozenset(DIRECTIONS)),
    "qualified_out": partial(_qualified, "out"),
    "qualified_in": partial(_qualified, "in"),
    "literals": lambda: Needs.along(Hop(named=False)) | Needs(typings=True),
    "wl": _kernel,
    "paths": _kernel,
    "rdf2vec": _kernel,
    "sparql": _query,
}
"""For each set, a function of the settings that its code takes."""
