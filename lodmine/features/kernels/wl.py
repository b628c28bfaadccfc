"""The Weisfeiler-Lehman RDF kernel."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import sparse

from lodmine.arrays import Hashes, Ints, positions_in
from lodmine.features.block import Block, Feature, count_matrix
from lodmine.features.kernels import limits
from lodmine.features.kernels.counts import Counts, count_keys, side_by_side
from lodmine.features.kernels.layers import Layers, first_labels, layered, next_labels
from lodmine.features.kernels.patterns import Patterns
from lodmine.features.kernels.walk import Level, Walk
from lodmine.features.kernels.words import bags_of_words, count_words
from lodmine.graph.graph import Graph


def wl(
    graph: Graph,
    entities: Ints,
    *,
    depth: int,
    iterations: int,
    direction: str,
    words: bool,
    language: str | None,
    incoming: bool,
    inference: bool,
    max_degree: int | None,
) -> list[Block]:
    walk = Walk(graph, entities, incoming=incoming, inference=inference, max_degree=max_degree)
    levels, visitors = _first_visits(walk, depth, iterations)
    layers = walk.remember(("layers", depth, direction), partial(layered, walk.graph, levels, direction))
    rounds = _Rounds(walk, layers, visitors, direction, iterations)
    word_blocks = [rounds.word_block(language)] if words else []
    return [rounds.label_block(), *word_blocks]


def _first_visits(walk: Walk, depth: int, iterations: int) -> tuple[list[Level], sparse.csr_array]:
    """The levels, and for each of their resources the entities that first meet it there."""
    levels: list[Level] = []
    met = [sparse.eye_array(len(walk.entities), format="csr")]
    resources, elements = walk.entities, len(walk.entities)
    upcoming = walk.levels()
    for steps in range(depth):
        visits = np.diff(met[-1].indptr)
        edges = int(visits @ walk.degrees(resources, steps))
        at_most = elements + 2 * edges  # each edge may bring a vertex
        if at_most * (iterations + 1) > limits.MOST_LABELS:
            fitting = limits.MOST_LABELS // at_most - 1
            fewer = [f'set "iterations" to {fitting}'] if fitting >= 0 and steps + 1 == depth else []
            raise limits.too_deep(walk, at_most * (iterations + 1), resources, visits, steps, fewer)
        levels.append(next(upcoming))
        met.append(walk.remember(("met", steps), partial(_newly_met, levels, met)))
        resources = levels[-1].reached
        elements += edges + met[-1].nnz + int(visits[levels[-1].source[levels[-1].target < 0]].sum())
    return levels, sparse.vstack(met, format="csr")


def _newly_met(levels: Sequence[Level], met: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """For the resources beyond the last level, the entities that reach them and have not met them before."""
    last = levels[-1]
    arriving = _gathered(last.target, last.source, len(last.reached), met[-1])
    again = positions_in(last.reached, np.concatenate([level.resources for level in levels]))
    before = _gathered(again, np.arange(len(again)), len(last.reached), sparse.vstack(met, format="csr"))
    return (arriving > before).astype(float)


def _gathered(targets: Ints, sources: Ints, size: int, visitors: sparse.csr_array) -> sparse.csr_array:
    """Whether each entity visits any source of each target. Targets of -1 are left out."""
    kept = targets >= 0
    gathered = count_matrix(targets[kept], sources[kept], (size, visitors.shape[0])) @ visitors
    gathered.data[:] = 1
    return gathered


class _Rounds:
    """The labels of rounds 0 to h, and their counts. No round depends on h, so a sweep shares them."""

    def __init__(
        self, walk: Walk, layers: Layers, visitors: sparse.csr_array, direction: str, iterations: int
    ) -> None:
        self._walk, self._layers, self._visitors, self._direction = walk, layers, visitors, direction
        self._depth = len(layers.level_starts) - 2
        self._weights = np.sqrt(np.arange(1, iterations + 2) / (iterations + 1))
        self._anchors = layers.anchors
        self._visits = np.diff(visitors.indptr)[self._anchors]
        self._labels = [walk.remember(self._key("labels", 0), partial(first_labels, walk.graph, layers))]
        for turn in range(1, iterations + 1):
            relabel = partial(next_labels, layers, self._labels[-1], direction)
            self._labels.append(walk.remember(self._key("labels", turn), relabel))
        self._patterns = partial(Patterns, walk.graph, layers, self._visits > 0, direction)

    def label_block(self) -> Block:
        counted = np.flatnonzero(self._visits)

        def count(labels: Hashes) -> Counts:
            return count_keys(self._visitors, self._anchors[counted], labels[counted])[0]

        parts = [
            self._walk.remember(self._key("counts", turn), partial(count, labels))
            for turn, labels in enumerate(self._labels)
        ]
        return side_by_side(parts, partial(_describe, self._patterns), self._weights)

    def word_block(self, language: str | None) -> Block:
        """Words are kept apart by their predicate going up, and by their literal's labels going down."""
        layers, walk = self._layers, self._walk
        edges = layers.edges[layers.literal_edges]
        counted = self._visits[edges] > 0
        edges = edges[counted]
        cut = partial(bags_of_words, walk.graph, layers.literal_terms[counted], language)
        bags = walk.remember(("layers' words", self._depth, language), cut)

        up = self._direction == "up"
        holders = edges if up else layers.target[layers.literal_edges[counted]]
        contexts = [labels[holders] for labels in self._labels[: 1 if up else None]]
        limits.check_words(walk, int(self._visits[edges] @ bags.sizes) * len(contexts), self._depth, language)
        count = partial(
            count_words, self._visitors, self._anchors[edges], bags=bags, literals=np.arange(len(edges))
        )
        found = [
            walk.remember(self._key(("words", language), turn), partial(count, context))
            for turn, context in enumerate(contexts)
        ]
        columns = [(holders[each.example].astype(np.int32), each.word) for each in found]
        describe = partial(_describe_words, self._patterns, columns, bags.vocabulary)
        return side_by_side([each.counts for each in found], describe, None if up else self._weights)

    def _key(self, name: object, turn: int) -> tuple[object, ...]:
        return (name, self._depth, self._direction, turn)


def _describe(patterns: partial[Patterns], turns: Ints, _: Ints, keys: Hashes) -> list[Feature]:
    return patterns(int(turns.max())).describe(turns, keys)


def _describe_words(
    patterns: partial[Patterns],
    found: Sequence[tuple[Ints, Ints]],
    vocabulary: pa.Array,
    turns: Ints,
    columns: Ints,
    _: Hashes,
) -> list[Feature]:
    elements, words = np.array(
        [[each[at] for each in found[turn]] for turn, at in zip(turns, columns, strict=True)]
    ).T
    known = patterns(int(turns.max()))
    return known.describe(turns, known.labels[turns, elements], vocabulary.take(words).to_pylist())
