"""Quinlan's C4.5 decision tree for numeric features, and its printed form."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, require_room
from lodmine.learners.growing import Tree, grow
from lodmine.learners.matrices import Rows
from lodmine.learners.pruning import prune
from lodmine.learners.rules import Condition, Names
from lodmine.learners.splitting import LEAF, Entries, Target


@dataclass(frozen=True)
class Node:
    """One node of a tree, with the condition that leads to it from its parent."""

    parent: int | None
    """The parent's position among the nodes. The root has neither parent nor condition."""
    condition: Condition | None
    depth: int
    is_leaf: bool
    prediction: Any
    class_weights: tuple[float, ...]
    """The training rows that reach the node, for each of `classes_`."""

    @property
    def rows(self) -> float:
        return sum(self.class_weights)

    @property
    def errors(self) -> float:
        return self.rows - max(self.class_weights)


class C45(Classifier):
    """A tree grown by gain ratio and pruned by its estimated errors, with subtree raising."""

    learner = "c45"

    def __init__(self, *, confidence: float = 0.25, min_leaf: int = 2, balanced: bool = False) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.balanced = balanced

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        require_room(len(self.classes_), len(codes), "row")
        entries, target = Entries.of(rows), Target(len(self.classes_), codes, weights)
        self._tree, _, _ = grow(entries, np.arange(len(codes)), target, self.min_leaf)
        _lower_thresholds_to_seen_values(self._tree, entries, len(codes))
        self._tallies = prune(self._tree, rows, target, float(self.confidence))

    def _probabilities(self, rows: Rows) -> Floats:
        tallies = self._tallies[self._tree.leaves(rows)]
        return tallies / tallies.sum(axis=1, keepdims=True)

    @property
    def nodes_(self) -> tuple[Node, ...]:
        """The tree in reading order: each node, then its lower branch, then its higher one."""
        self._require_fitted()
        classes = self.classes_.tolist()
        nodes: list[Node] = []
        waiting: list[tuple[int, int | None, Condition | None]] = [(0, None, None)]
        while waiting:
            node, parent, condition = waiting.pop()
            feature, threshold, below = (array[node].item() for array in self._tree)
            if feature != LEAF:
                for above in (True, False):
                    waiting.append((below + above, len(nodes), Condition(feature, threshold, above)))
            depth = 0 if parent is None else nodes[parent].depth + 1
            tally = self._tallies[node]
            prediction = classes[tally.argmax()]
            nodes.append(Node(parent, condition, depth, feature == LEAF, prediction, tuple(tally.tolist())))
        return tuple(nodes)

    def in_units(self, zeros: Floats, steps: Floats) -> Self:
        """The same tree for features that were fitted as (value - zero) / step, and are now given as values."""
        tested, other = np.maximum(self._tree.feature, 0), copy(self)
        other._tree = self._tree._replace(threshold=zeros[tested] + steps[tested] * self._tree.threshold)
        return other

    def describe(self, feature_names: Names | None = None, class_names: Names | None = None) -> str:
        """The tree as text. A leaf shows its class, then its training rows and any errors among them.

        `class_names` is for a tree that was fitted on class codes.
        """
        lines = []
        for node in self.nodes_:
            pieces = []
            if node.condition:
                pieces.append("|   " * (node.depth - 1) + node.condition.describe(feature_names))
            if node.is_leaf:
                name = node.prediction if class_names is None else class_names[node.prediction]
                counts = [round(node.rows, 2), round(node.errors, 2)]
                pieces.append(f"{name} ({'/'.join(f'{count:.10g}' for count in counts if count)})")
            if pieces:
                lines.append(": ".join(pieces))
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


def _lower_thresholds_to_seen_values(tree: Tree, entries: Entries, count: int) -> None:
    """C4.5 names each cut by the highest training value that does not exceed its midpoint."""
    inner = np.flatnonzero(tree.feature != LEAF)
    features = tree.feature[inner].astype(entries.columns.dtype)
    starts, stops = entries.columns.searchsorted(features), entries.columns.searchsorted(features, "right")
    for node, start, stop in zip(inner.tolist(), starts.tolist(), stops.tolist(), strict=True):
        values, middle = entries.values[start:stop], tree.threshold[node]
        place = values.searchsorted(middle, "right")
        seen = values[place - 1] if place else -np.inf
        tree.threshold[node] = max(seen, 0.0) if stop - start < count and middle >= 0 else seen
