"""Blocks of counts or values, and the descriptions of their columns."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from lodmine.arrays import Floats, Hashes, Ints, distinct, mixed
from lodmine.features.traits import Traits
from lodmine.graph.around import Step
from lodmine.graph.graph import Graph
from lodmine.graph.names import compact, labels
from lodmine.table.cells import distinct_names

Kind = Literal["counts", "values", "flags"]
"""Counts are weighted by a strategy, values are standardised, and flags stay 0 or 1."""


@dataclass(frozen=True)
class Feature:
    name: str
    paths: tuple[tuple[Step, ...], ...] = ()
    """The triples that make it, as paths from the entity."""
    link: str = ""
    """The column whose link leads to the entity."""

    @property
    def iris(self) -> list[str]:
        """The IRIs that it speaks of, the most telling one last."""
        named = (iri for path in self.paths for step in path for iri in (step.predicate, step.other))
        return list(dict.fromkeys(filter(None, named)))


@dataclass(frozen=True, eq=False)
class Block:
    """A row for each entity and a column for each feature. It knows nothing of the target or the folds.

    In a block of values, a stored zero is a zero and an absent entry is missing.
    """

    matrix: sparse.csr_array
    keys: Hashes
    """What each column is, in any graph and for any rows, so that new rows can be lined up with old."""
    describe: Callable[[Ints], list[Feature]]
    """Names some columns. Names are made only when asked for."""
    kind: Kind = "counts"
    scale: Floats | None = None
    """A factor for each column, applied after the strategy."""
    resources: Callable[[], tuple[Ints, Sequence[str]]] | None = None
    """What the columns are about, as `Traits` takes it."""
    traits: Traits | None = None
    dropped: Floats | None = None
    """For each row, its counts in columns that were too rare to keep."""
    patterns: frozenset[str] = frozenset()
    """Those of a filter that fitted one of its features."""
    set: str = ""
    column: str = ""
    """The feature set that made it, and the table's column whose link it follows."""

    @property
    def totals(self) -> Floats:
        """Each row's sum of counts, before any feature was dropped."""
        return self.matrix.sum(axis=1) + (0 if self.dropped is None else self.dropped)

    @property
    def nbytes(self) -> int:
        return int(16 * self.matrix.nnz + 24 * len(self.keys))

    def take(self, rows: Ints) -> "Block":
        return replace(
            self, matrix=self.matrix[rows], dropped=None if self.dropped is None else self.dropped[rows]
        )

    def narrowed(self, columns: Ints) -> "Block":
        """The block with only some of its columns, as if it had never had the others."""
        describe, resources = self.describe, self.resources

        def fewer_resources() -> tuple[Ints, Sequence[str]]:
            assert resources
            groups, iris = resources()
            return groups[columns], [iris[at] for at in columns]

        return replace(
            self,
            matrix=self.matrix[:, columns],
            keys=self.keys[columns],
            describe=lambda wanted: describe(columns[wanted]),
            scale=None if self.scale is None else self.scale[columns],
            resources=fewer_resources if resources else None,
        )


def count_matrix(
    rows: Ints, columns: Ints, shape: tuple[int, int], counts: Floats | None = None
) -> sparse.csr_array:
    """The matrix that adds up entries, with the 32-bit indices that scikit-learn's solvers need."""
    data = np.ones(len(rows)) if counts is None else counts
    return sparse.coo_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape).tocsr()


def tally(
    graph: Graph,
    size: int,
    owners: Ints,
    terms: Sequence[Ints],
    feature: Callable[[Sequence[str], Sequence[str]], Feature],
    counts: Floats | None = None,
) -> Block:
    """Count, for `size` entities, each distinct term or pair of terms, in the order of their text.

    `feature` describes a column, given its terms' labels and IRIs.
    """
    shape = (max(len(graph.terms), 1),) * len(terms)
    codes = np.ravel_multi_index(tuple(terms), shape)
    column_codes = distinct(codes)
    parts = np.unravel_index(column_codes, shape)
    keys = np.zeros(len(column_codes), np.uint64)
    for part in parts:
        keys = mixed(keys, graph.terms.hashes(part))

    def describe(columns: Ints) -> list[Feature]:
        names = zip(*(labels(graph, part[columns]) for part in parts), strict=True)
        iris = zip(*(graph.terms.iris(part[columns]) for part in parts), strict=True)
        return list(map(feature, names, iris))

    matrix = count_matrix(owners, np.searchsorted(column_codes, codes), (size, len(keys)), counts)
    groups = parts[0] if parts[1:] else np.zeros(len(keys), int)
    return Block(matrix, keys, describe, resources=lambda: (groups, graph.terms.iris(parts[-1])))


def unique_names(features: Sequence[Feature], prefixes: Mapping[str, str]) -> list[str]:
    """The features' names; where labels repeat, the prefixed names tell them apart."""
    uses = Counter(feature.name for feature in features)
    return distinct_names(
        f"{feature.name} ({', '.join(compact(iri, prefixes) for iri in feature.iris)})"
        if uses[feature.name] > 1 and feature.iris
        else feature.name
        for feature in features
    )
