"""Turning Weisfeiler-Lehman labels back into the patterns that they stand for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lodmine.arrays import Bools, Hashes, Ints
from lodmine.features.block import Feature
from lodmine.features.kernels.layers import Layers, first_labels, next_labels
from lodmine.features.kernels.walk import NOTHING
from lodmine.features.kernels.wording import ARROW, Hop, Wording
from lodmine.graph.graph import Graph

MOST_BRANCHES = 3


class Sketch(NamedTuple):
    """The part of a pattern that is shown."""

    branches: list[list[Hop]]
    """Paths from the entity."""
    hidden: int
    """How many more branches there are."""


class Heard(NamedTuple):
    """In one round, the elements with distinct labels that each element hears."""

    starts: memoryview
    speakers: memoryview


class Patterns:
    """A label says nothing of where it lies, so it is shown at the end of the shortest route to it."""

    def __init__(self, graph: Graph, layers: Layers, counted: Bools, direction: str, rounds: int) -> None:
        self._graph, self._up = graph, direction == "up"
        labels = [first_labels(graph, layers)]
        for _ in range(rounds):
            labels.append(next_labels(layers, labels[-1], direction))
        self.labels = np.array(labels)
        before, ranks = _routes(layers)
        self._nearest_first = np.flatnonzero(counted)[np.argsort(ranks[counted], kind="stable")]
        self._heard = [_heard(layers, direction, each, ranks) for each in labels[:-1]]
        # A memoryview gives plain ints as fast as a list does, without a copy.
        self._before, self._seen = before.data, layers.seen.data
        self._edges = range(layers.level_starts[-1], layers.level_starts[-1] + len(layers.source))

    def describe(self, turns: Ints, keys: Hashes, words: Sequence[str] | None = None) -> list[Feature]:
        """The features of some labels, each of a given round, or of a word under each."""
        elements = np.empty(len(keys), int)
        for turn in np.unique(turns):
            known, firsts = np.unique(self.labels[turn, self._nearest_first], return_index=True)
            elements[turns == turn] = self._nearest_first[firsts[np.searchsorted(known, keys[turns == turn])]]
        wanted = list(zip(elements.tolist(), turns.tolist(), strict=True))
        sketches = {pair: self._sketch(*pair) for pair in dict.fromkeys(wanted)}
        hops = (hop for sketch in sketches.values() for branch in sketch.branches for hop in branch)
        wording = Wording(self._graph, hops, root="(any row)")
        texts = {pair: self._text(sketch, wording, pair[0]) for pair, sketch in sketches.items()}
        paths = {
            pair: tuple(map(wording.steps, filter(None, each.branches))) for pair, each in sketches.items()
        }

        features = []
        for at, (element, turn) in enumerate(wanted):
            text = texts[element, turn]
            if words is not None:
                text = f'{text.removesuffix(ARROW + "(literal)")}{ARROW}"{words[at]}"'
            note = f" ({'edge' if element in self._edges else 'vertex'}, round {turn})" if turn else ""
            features.append(Feature(text + note, paths[element, turn]))
        return features

    def _sketch(self, element: int, turn: int) -> Sketch:
        speakers = self._speakers(element, turn)
        chains = [[element, *self._chain(each, turn - 1)] for each in speakers[:MOST_BRANCHES]] or [[element]]
        branches = [self._hops(chain if self._up else chain[::-1]) for chain in chains]
        return Sketch(branches, max(len(speakers) - MOST_BRANCHES, 0))

    def _speakers(self, element: int, turn: int) -> Sequence[int]:
        if not turn:
            return []
        starts, speakers = self._heard[turn - 1]
        return speakers[starts[element] : starts[element + 1]]

    def _chain(self, element: int, turn: int) -> list[int]:
        """An element, the first that it heard, the first that this one had heard, and so on."""
        speakers = self._speakers(element, turn)
        return [element, *(self._chain(speakers[0], turn - 1) if speakers else [])]

    def _route(self, element: int) -> list[int]:
        """The edges on the way from an entity to an element."""
        route = []
        while (element := self._before[element]) >= 0:
            if element in self._edges:
                route.append(element)
        return route[::-1]

    def _hops(self, chain: Sequence[int]) -> list[Hop]:
        hops: list[Hop] = []
        for element in (*self._route(chain[0]), *chain):
            if element in self._edges:
                hops.append((self._seen[element], NOTHING))
            elif hops:
                hops[-1] = (hops[-1][0], self._seen[element])
        return hops

    def _text(self, sketch: Sketch, wording: Wording, element: int) -> str:
        branches = [wording.names(branch) for branch in sketch.branches]
        if len(branches) == 1:
            return ARROW.join(branches[0]) or "(itself)"
        more = [f"{sketch.hidden} more"] if sketch.hidden else []
        if not self._up:
            leading = [ARROW.join(each[:-1]) for each in branches]
            return _braced(leading + more) + ARROW + branches[0][-1]
        stem = wording.names(self._hops([element]))
        rest = [ARROW.join(each[len(stem) :]) for each in branches]
        return (ARROW.join(stem) or "(itself)") + ARROW + _braced(rest + more)


def _braced(items: Sequence[str]) -> str:
    return "{" + "; ".join(items) + "}"


def _routes(layers: Layers) -> tuple[Ints, Ints]:
    """For each element, the one before it on its first route (-1 for an entity), and that route's rank.

    Routes are ordered by length and then by their predicates, so the names of blank nodes play no part.
    """
    before, ranks = np.full(len(layers.seen), -1), np.zeros(len(layers.seen), np.int64)
    all_edges = layers.edges
    before[all_edges] = layers.source
    bounds = np.searchsorted(layers.source, layers.level_starts)
    for start, stop in pairwise(bounds):
        edges, targets = all_edges[start:stop], layers.target[start:stop]
        codes = ranks[before[edges]] * (layers.seen.max() + 1) + layers.seen[edges]
        ranks[edges] = ranks.max() + 1 + np.unique(codes, return_inverse=True)[1]
        order = np.argsort(ranks[edges], kind="stable")
        reached, firsts = np.unique(targets[order], return_index=True)
        before[reached] = edges[order[firsts]]
        ranks[reached] = ranks[before[reached]]
    return before, ranks


def _heard(layers: Layers, direction: str, labels: Hashes, ranks: Ints) -> Heard:
    listeners, speakers = layers.hearing(direction)
    order = np.lexsort((ranks[speakers], labels[speakers], listeners))
    listeners, speakers = listeners[order], speakers[order]
    new = np.ones(len(order), bool)
    new[1:] = (listeners[1:] != listeners[:-1]) | (labels[speakers[1:]] != labels[speakers[:-1]])
    starts = np.searchsorted(listeners[new], np.arange(len(labels) + 1))
    return Heard(starts.data, speakers[new].data)
