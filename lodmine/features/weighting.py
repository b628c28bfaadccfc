"""The step that is fitted on training rows: fusion, vocabulary, strategy, scaling and selection."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy import sparse

from lodmine.arrays import Bools, Floats, Ints
from lodmine.errors import InputError
from lodmine.features import selection
from lodmine.features.block import Block, Feature
from lodmine.features.fusion import FUSABLE, Fusion
from lodmine.features.labels import Labels, correlations
from lodmine.features.matching import Merge
from lodmine.features.registry import KEEP, STRATEGIES, Strategy
from lodmine.features.strategies import Entries, Seen


class Weighting:
    """Turns blocks into one feature matrix, knowing only the training rows that it was made from."""

    def __init__(
        self,
        training: Sequence[Block],
        strategy: str,
        labels: Labels | None = None,
        *,
        min_frequency: int = 1,
        select: str = "none",
        keep: int = KEEP.default,
        fuse: str = "none",
    ) -> None:
        chosen = STRATEGIES[strategy]
        if labels is None and is_supervised(strategy, select):
            what = f'The strategy "{strategy}"' if chosen.supervised else f'The selection "{select}"'
            raise InputError(
                f"{what} learns from a class or number to predict, and there is none. Choose another."
            )
        self._groups = (
            _same_property_groups(training) if fuse != "none" else [[at] for at in range(len(training))]
        )
        self._fusions = [
            Fusion([training[at] for at in group], fuse) if group[1:] else None for group in self._groups
        ]
        blocks = self._fused(training)
        self.parts = [BlockWeighting(block, chosen, min_frequency, labels) for block in blocks]
        if labels and select != "none":
            for part, kept in zip(self.parts, self._selected(blocks, labels, select, keep), strict=True):
                part.narrow(kept)

    @property
    def width(self) -> int:
        return sum(len(part.kept) for part in self.parts)

    @property
    def are_values(self) -> Bools:
        """Which columns hold plain values, where an absent entry is missing and not zero."""
        return np.concatenate([np.full(len(part.kept), part.kind == "values") for part in self.parts])

    @property
    def units(self) -> tuple[Floats, Floats]:
        """For each column, the value as stated that a 0 stands for, and the step that a 1 stands for."""
        zeros, steps = zip(*(part.units for part in self.parts), strict=True)
        return np.concatenate(zeros), np.concatenate(steps)

    @property
    def merges(self) -> list[Merge]:
        return [merge for fusion in self._fusions if fusion for merge in fusion.merges]

    def transform(self, blocks: Sequence[Block], *, standardise: bool = True) -> sparse.csr_array:
        """The features of any rows. Without `standardise`, values stay as stated, and missing ones absent."""
        parts = [
            part.transform(block, standardise)
            for part, block in zip(self.parts, self._fused(blocks), strict=True)
        ]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")

    def describe(self, training: Sequence[Block], columns: Ints | None = None) -> list[Feature]:
        """What some columns of the matrix, or all, stand for."""
        wanted = np.arange(self.width) if columns is None else np.asarray(columns)
        features = np.empty(len(wanted), object)
        starts = accumulate((len(part.kept) for part in self.parts), initial=0)
        for part, block, start in zip(self.parts, self._fused(training), starts, strict=False):
            inside = (wanted >= start) & (wanted < start + len(part.kept))
            features[inside] = block.describe(part.kept[wanted[inside] - start])
        return list(features)

    def _fused(self, blocks: Sequence[Block]) -> list[Block]:
        return [
            fusion.apply([blocks[at] for at in group]) if fusion else blocks[group[0]]
            for fusion, group in zip(self._fusions, self._groups, strict=True)
        ]

    def _selected(self, blocks: Sequence[Block], labels: Labels, select: str, keep: int) -> list[Bools]:
        """For each part, which of its features stay."""
        pairs = list(zip(self.parts, blocks, strict=True))
        if select == "score":
            target = labels.classes if labels.are_classes else labels.values[:, None].astype(float)
            scores = [
                np.abs(correlations(part.transform(block, True), target)).max(axis=1) for part, block in pairs
            ]
            kept = selection.best(np.concatenate(scores).round(12), keep)
            return np.split(kept, np.cumsum(list(map(len, scores)))[:-1])

        def by_hierarchy(part: BlockWeighting, block: Block) -> Bools:
            if part.kind != "counts" or not block.traits or not len(part.kept):
                return np.ones(len(part.kept), bool)
            having, ancestors = (
                labels.rows_having(block.matrix)[part.kept],
                block.traits.ancestors[part.kept][:, part.kept],
            )
            return selection.BY_HIERARCHY[select](
                selection.Evidence(having, labels.classes.sum(axis=0), ancestors), keep
            )

        return [by_hierarchy(*pair) for pair in pairs]


def is_supervised(strategy: str, select: str) -> bool:
    return STRATEGIES[strategy].supervised or select != "none"


class BlockWeighting:
    """What is learnt about one block."""

    def __init__(
        self, training: Block, strategy: Strategy, min_frequency: int, labels: Labels | None
    ) -> None:
        matrix = training.matrix
        frequency = np.bincount(matrix.indices, minlength=matrix.shape[1])
        self.kind = training.kind
        strategy = strategy if self.kind == "counts" else STRATEGIES["count"]
        self._formula = strategy.load()
        self._keys = training.keys
        self._scale = training.scale
        self._moments = _moments(matrix, frequency) if self.kind == "values" else None
        self.kept: Ints = np.arange(matrix.shape[1])
        mean_total = float(training.totals.mean())
        self.seen = Seen(matrix.shape[0], frequency, mean_total, _trait(training, strategy, labels))
        self.narrow(frequency >= min_frequency)

    @property
    def units(self) -> tuple[Floats, Floats]:
        if self._moments is None:
            return np.zeros(len(self.kept)), np.ones(len(self.kept))
        return self._moments[0][self.kept], self._moments[1][self.kept]

    def narrow(self, staying: Bools) -> None:
        """Keep only some of the features that are kept so far."""
        self.kept = self.kept[staying]
        self.seen = replace(self.seen, frequency=self.seen.frequency[staying], trait=self.seen.trait[staying])
        self._places = np.full(len(self._keys), -1, np.int32)
        self._places[self.kept] = np.arange(len(self.kept))

    def transform(self, block: Block, standardise: bool) -> sparse.csr_array:
        matrix = block.matrix
        features = self._places_of(block)[matrix.indices]
        known = features >= 0
        features = features[known]
        totals = np.repeat(block.totals, np.diff(matrix.indptr))
        weights = self._formula(Entries(matrix.data[known], totals[known], features), self.seen)
        if self._moments and standardise:  # an absent entry then stands for the mean
            mean, deviation = (each[features] for each in self.units)
            weights = (weights - mean) / deviation
        if self._scale is not None:
            weights = weights * self._scale[self.kept][features]
        starts = np.r_[0, np.cumsum(known)][matrix.indptr].astype(np.int32)
        weighted = sparse.csr_array((weights, features, starts), (matrix.shape[0], len(self.kept)))
        weighted.sort_indices()
        if self.kind != "values":
            weighted.eliminate_zeros()
        return weighted

    def _places_of(self, block: Block) -> Ints:
        """For each column of a block, its column among the kept features, or -1."""
        if block.keys is self._keys:
            return self._places
        return np.r_[self._places, np.int32(-1)][pd.Index(self._keys).get_indexer(block.keys)]


def _trait(training: Block, strategy: Strategy, labels: Labels | None) -> Floats:
    if strategy.supervised and labels:
        having = labels.rows_having(training.matrix)
        return (having / np.maximum(having.sum(axis=1, keepdims=True) - having, 1)).max(axis=1)
    if strategy.trait and training.traits:
        return np.asarray(getattr(training.traits, strategy.trait))
    return np.zeros(len(training.keys))


def _same_property_groups(blocks: Sequence[Block]) -> list[list[int]]:
    """The positions of the blocks that describe one column's entities by one set, in different graphs."""
    groups: dict[object, list[int]] = {}
    for at, block in enumerate(blocks):
        groups.setdefault(
            (block.set, block.column) if block.set in FUSABLE and len(block.keys) else at, []
        ).append(at)
    return list(groups.values())


def _moments(matrix: sparse.csr_array, frequency: Ints) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation over its stated values. A constant column gets 1."""

    def average(values: Floats) -> Floats:
        return np.bincount(matrix.indices, values, len(frequency)) / np.maximum(frequency, 1)

    mean = average(matrix.data)
    deviation = np.sqrt(average((matrix.data - mean[matrix.indices]) ** 2))
    return mean, np.where(deviation > 1e-12 * np.abs(mean), deviation, 1.0)
