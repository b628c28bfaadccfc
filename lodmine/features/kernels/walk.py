"""The graph as the kernels walk it: level by level, from all entities at once."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from lodmine.arrays import Hashes, Ints, mixed
from lodmine.features.kernels.memo import MEMO
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.inference import with_rdfs
from lodmine.graph.terms import hash_texts

T = TypeVar("T")

ROOT, LITERAL, BLANK, NOTHING = -1, -2, -3, -4
"""What stands in a pattern in place of an IRI's number."""
ROOT_LABEL, LITERAL_LABEL, BLANK_LABEL = hash_texts(["root", "literal", "blank"])


class Level(NamedTuple):
    """The edges that leave the resources which some walk reaches in a given number of steps."""

    resources: Ints
    """Sorted term numbers."""
    starts: Ints
    """Where each resource's edges begin."""
    relation: Ints
    """For each edge, twice its predicate's number, plus one if it is walked backwards."""
    other: Ints
    """The term at its far end."""
    target: Ints
    """That term's position in `reached`; -1 for a literal."""
    reached: Ints
    """The resources of the next level."""

    @property
    def degrees(self) -> Ints:
        return np.diff(self.starts)

    @property
    def source(self) -> Ints:
        """For each edge, the position of its near end in `resources`."""
        return np.repeat(np.arange(len(self.resources)), self.degrees)


class Walk:
    """Some entities, the rules for leaving them, and the work already done for both."""

    def __init__(
        self, graph: Graph, entities: Ints, *, incoming: bool, inference: bool, max_degree: int | None
    ) -> None:
        self.graph, self.entities = with_rdfs(graph, entities) if inference else (graph, entities)
        self.directions: tuple[Direction, ...] = ("out", "in") if incoming else ("out",)
        self._stated, self._max_degree = graph, max_degree
        identity = self.graph.derived("identity", object)  # the graph itself would be kept alive by the memo
        self._key = (identity, self.entities.astype(np.int64).tobytes(), incoming, max_degree)

    def remember(self, name: Hashable, make: Callable[[], T]) -> T:
        return MEMO.remember((self._key, name), make)

    def levels(self) -> Iterator[Level]:
        """The levels from the entities outwards, without end. Each is made when it is asked for."""
        resources = self.entities
        for steps in count():
            level = self.remember(("level", steps), partial(self._level, resources, steps))
            yield level
            resources = level.reached

    def degrees(self, resources: Ints, steps: int) -> Ints:
        """How many edges are walked from each resource, when it is so many steps from an entity."""
        indexes = [self.graph.starts(direction) for direction in self.directions]
        degrees = np.sum([starts[resources + 1] - starts[resources] for starts in indexes], axis=0)
        if steps and self._max_degree:
            degrees[self.stated_degrees[resources] > self._max_degree] = 0
        return degrees

    @cached_property
    def stated_degrees(self) -> Ints:
        """What makes a hub: the triples that each term is in, not counting inferred ones."""
        stated = self._stated.total_degrees
        if self.graph is self._stated:
            return stated
        degrees = np.zeros(len(self.graph.terms), stated.dtype)
        degrees[with_rdfs(self._stated, np.arange(len(stated)))[1]] = stated
        return degrees

    def _level(self, resources: Ints, steps: int) -> Level:
        degrees = self.degrees(resources, steps)
        sides = [self.graph.edges(resources[degrees > 0], direction) for direction in self.directions]
        order = np.argsort(np.concatenate([side.owner for side in sides]), kind="stable")
        relation = np.concatenate([2 * side.predicate + backwards for backwards, side in enumerate(sides)])
        other = np.concatenate([side.other for side in sides])[order]

        is_reached = np.zeros(len(self.graph.terms), bool)
        is_reached[other] = True
        is_reached[: self.graph.terms.first_iri] = False
        reached = np.flatnonzero(is_reached)
        positions = np.full(len(is_reached), -1, np.int32)
        positions[reached] = np.arange(len(reached))
        return Level(
            resources, np.r_[0, np.cumsum(degrees)], relation[order], other, positions[other], reached
        )


def as_seen(graph: Graph, terms: Ints) -> Ints:
    """Terms as a pattern has them: an IRI as its number, and else LITERAL or BLANK."""
    return np.where(graph.terms.is_iri(terms), terms, np.where(graph.terms.is_literal(terms), LITERAL, BLANK))


def vertex_labels(graph: Graph, seen: Ints) -> Hashes:
    """The hashes of IRIs' numbers, ROOT, LITERAL and BLANK."""
    labels = np.where(seen == ROOT, ROOT_LABEL, np.where(seen == LITERAL, LITERAL_LABEL, BLANK_LABEL))
    labels[seen >= 0] = graph.terms.hashes(seen[seen >= 0])
    return labels


def edge_labels(graph: Graph, relations: Ints) -> Hashes:
    return mixed(graph.terms.hashes(relations // 2), (relations % 2).astype(np.uint64))
