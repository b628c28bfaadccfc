"""Counting a graph for a table's rows, each of which has no entity, one, or several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from lodmine.arrays import Bools, Ints, distinct, spread
from lodmine.errors import InputError
from lodmine.features.block import Block, Feature, count_matrix
from lodmine.features.choice import Choice
from lodmine.features.traits import Around, Traits
from lodmine.graph.graph import Graph
from lodmine.graph.names import expand

RowIris = Sequence[Sequence[str]]
"""For each row, the IRIs that it links to."""


@dataclass(frozen=True)
class RowEntities:
    """Which row links to which of a graph's entities."""

    size: int
    entities: Ints
    """Sorted and distinct."""
    rows: Ints
    members: Ints
    """Beside `rows`: a position in `entities`."""

    @classmethod
    def find(cls, graph: Graph, iris: RowIris) -> "RowEntities":
        ids = graph.terms.find([iri for row in iris for iri in row])
        rows = np.repeat(np.arange(len(iris)), np.fromiter(map(len, iris), int, len(iris)))[ids >= 0]
        ids = ids[ids >= 0]
        entities = distinct(ids)
        return cls(len(iris), entities, rows, np.searchsorted(entities, ids))


def count_rows(
    graph: Graph, linked: RowEntities, choice: Choice, *, around: Around | None = None, min_frequency: int = 1
) -> list[Block]:
    """The chosen blocks, with a row for each of the table's rows.

    `around` reaches beyond `graph`, where that is only a part. Features that fewer than `min_frequency` of
    all these rows have go at once: no training part could have them more often.
    """
    blocks = []
    for member, settings in choice.counted():
        for counted in member.load()(graph, linked.entities, **settings):
            block = replace(counted, matrix=_for_rows(counted, linked), set=member.name)
            block = _frequent(_filtered(block, choice, graph), min_frequency)
            resources = block.resources or partial(_no_resources, len(block.keys))
            blocks.append(replace(block, traits=Traits(resources, around or (lambda iris, needs: graph))))
    return blocks


def _no_resources(width: int) -> tuple[Ints, Sequence[str]]:
    return np.zeros(width, int), [""] * width


def _filtered(block: Block, choice: Choice, graph: Graph) -> Block:
    include, exclude = choice.scope["include"] or (), choice.scope["exclude"] or ()
    if not include and not exclude:
        return block
    texts = [(feature.name, *feature.iris) for feature in block.describe(np.arange(len(block.keys)))]

    def fitting(pattern: str) -> Bools:
        forms = (re.escape(form).replace(r"\*", ".*") for form in (pattern, expand(pattern, graph.prefixes)))
        fits = re.compile("|".join(forms), re.IGNORECASE).fullmatch
        return np.array([any(map(fits, each)) for each in texts], bool)

    fit = {pattern: fitting(pattern) for pattern in (*include, *exclude)}
    kept = np.any([fit[pattern] for pattern in include], axis=0) if include else np.ones(len(texts), bool)
    for pattern in exclude:
        kept = kept & ~fit[pattern]
    fitted = frozenset(pattern for pattern, which in fit.items() if which.any())
    return replace(block.narrowed(np.flatnonzero(kept)), patterns=fitted)


def check_patterns(blocks: Sequence[Block], choice: Choice) -> None:
    """A misspelt pattern would leave in what it was meant to drop, so one that fits nothing is an error."""
    for key in ("include", "exclude"):
        for pattern in choice.scope[key] or ():
            if not any(pattern in block.patterns for block in blocks):
                raise InputError(
                    f'No feature of "{choice.set}" fits the {key} pattern "{pattern}". Check its spelling, '
                    "write a full IRI if the graph does not declare its prefix, or take it out."
                )


def _frequent(block: Block, min_frequency: int) -> Block:
    if min_frequency == 1:
        return block
    narrow = block.narrowed(np.flatnonzero(np.bincount(block.matrix.indices) >= min_frequency))
    return replace(narrow, dropped=block.totals - narrow.totals)


def is_transductive(choice: Choice) -> bool:
    """Whether a row's counts depend on which other rows are counted with it."""
    return any(member.transductive(settings) for member, settings in choice.counted())


def of_link(block: Block, column: str, title: str, *, prefixed: bool) -> Block:
    """The block with its features marked, and if need be named, as those of one link."""

    def describe(columns: Ints) -> list[Feature]:
        return [
            replace(feature, link=title, name=f"{title} · {feature.name}" if prefixed else feature.name)
            for feature in block.describe(columns)
        ]

    return replace(block, describe=describe, column=column)


def _for_rows(block: Block, linked: RowEntities) -> sparse.csr_array:
    """A row has the sum of its entities' counts, or the mean of the values that they state."""
    matrix = block.matrix
    shape = (linked.size, matrix.shape[1])
    if len(linked.rows) == len(distinct(linked.rows)):
        picked = matrix[linked.members]
        sizes = np.zeros(linked.size + 1, np.int32)
        sizes[linked.rows + 1] = np.diff(picked.indptr)
        starts = np.cumsum(sizes, dtype=np.int32)
        return sparse.csr_array((picked.data, picked.indices.astype(np.int32, copy=False), starts), shape)
    pairs, entries = spread(matrix.indptr[linked.members], matrix.indptr[linked.members + 1])
    rows, columns = linked.rows[pairs], matrix.indices[entries]
    summed = count_matrix(rows, columns, shape, matrix.data[entries])
    if block.kind == "values":
        summed.data /= count_matrix(rows, columns, shape).data
    return summed
