"""The shared graph of Weisfeiler-Lehman: a vertex or edge for each depth at which it lies, and its labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lodmine.arrays import Hashes, Ints, mixed
from lodmine.features.kernels.walk import LITERAL, ROOT, Level, as_seen, edge_labels, vertex_labels
from lodmine.graph.graph import Graph


class Layers(NamedTuple):
    """The elements are numbered: first the resources level by level, then the edges, then the literals."""

    seen: Ints
    """For each element: an edge's relation, or a vertex as a pattern has it."""
    source: Ints
    """For each edge, the element that it leaves."""
    target: Ints
    level_starts: Ints
    """Where each level's resources begin, and then the edges."""
    literal_edges: Ints
    """For each literal, its edge's position among the edges."""
    literal_terms: Ints

    @property
    def edges(self) -> Ints:
        return np.arange(len(self.source)) + self.level_starts[-1]

    @property
    def anchors(self) -> Ints:
        """For each element, the resource with which a row first meets it."""
        return np.r_[np.arange(self.level_starts[-1]), self.source, self.source[self.literal_edges]]

    def hearing(self, direction: str) -> tuple[Ints, Ints]:
        """The pairs of an element and one that it hears."""
        edges = self.edges
        nearer, farther = np.r_[self.source, edges], np.r_[edges, self.target]
        return (nearer, farther) if direction == "up" else (farther, nearer)


def layered(graph: Graph, levels: Sequence[Level], direction: str) -> Layers:
    entities = levels[0].resources
    resources = np.concatenate([entities, *(level.reached for level in levels)])
    starts = np.cumsum([0, len(entities), *(len(level.reached) for level in levels)])
    seen = as_seen(graph, resources)
    # Labels are shared, so further out "up" cannot mark an entity without making rows depend on each other.
    seen[np.isin(resources, entities) if direction == "down" else slice(len(entities))] = ROOT

    source = np.concatenate([level.source + starts[at] for at, level in enumerate(levels)])
    target = np.concatenate([level.target + starts[at + 1] for at, level in enumerate(levels)])
    other = np.concatenate([level.other for level in levels])
    literals = np.flatnonzero(graph.terms.is_literal(other))
    target[literals] = len(resources) + len(source) + np.arange(len(literals))
    seen = np.concatenate([seen, *(level.relation for level in levels), np.full(len(literals), LITERAL)])
    return Layers(seen, source, target, starts, literals, other[literals])


def first_labels(graph: Graph, layers: Layers) -> Hashes:
    resources, relations, literals = np.split(
        layers.seen, np.cumsum([layers.level_starts[-1], len(layers.source)])
    )
    return np.r_[
        vertex_labels(graph, resources), edge_labels(graph, relations), vertex_labels(graph, literals)
    ]


def next_labels(layers: Layers, labels: Hashes, direction: str) -> Hashes:
    """One round. A sum of hashes stands for their multiset, so nothing needs sorting."""
    listeners, speakers = layers.hearing(direction)
    heard = np.zeros_like(labels)
    np.add.at(heard, listeners, labels[speakers])
    return mixed(labels, heard)
