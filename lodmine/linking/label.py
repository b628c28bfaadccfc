"""Linking a name to the entity that has it, or something near it, as a label."""

from collections.abc import Sequence

import numpy as np

from lodmine.graph.graph import Graph
from lodmine.linking.cells import Cell, prefixes_of, read_cells, readings_of
from lodmine.linking.index import NameIndex
from lodmine.linking.links import Match, Mention
from lodmine.linking.ranking import Ranking
from lodmine.linking.remote import around_cells
from lodmine.progress import Progress
from lodmine.sources.source import Source

_SETTLED = 0.9  # a cell whose equal name scores this needs no search for near ones


def by_label(
    source: Source,
    mentions: Sequence[Mention],
    progress: Progress,
    *,
    type: str | None,
    language: str,
    threshold: float,
) -> list[Match]:
    cells = read_cells(mentions)
    around = around_cells(source, cells, progress, type=type, language=language)
    return around.marked(rank_names(around.graph, cells, progress, type, language).matches(threshold))


def rank_names(
    graph: Graph,
    cells: Sequence[Cell],
    progress: Progress,
    type: str | None,
    language: str,
    settled: float = _SETTLED,
) -> Ranking:
    """Rank the names that equal each cell; then, for the cells still in doubt, the names near them too."""
    progress("Indexing labels", 0, 0)
    index = NameIndex.of(graph)
    ranking = Ranking(graph, cells, progress, type)
    owners, words = readings_of(cells, range(len(cells)))
    queries, names = index.equal(words)
    ranking.add(index.hits(owners[queries], names, language))
    if doubtful := np.flatnonzero(ranking.best_chances() < settled).tolist():
        owners, words = readings_of(cells, doubtful)
        queries, names = index.near(words, ranking.favoured(), progress)
        prefix_owners, prefixes = prefixes_of(cells, doubtful)
        prefix, prefix_names = index.equal(prefixes)
        ranking.add(
            index.hits(np.r_[owners[queries], prefix_owners[prefix]], np.r_[names, prefix_names], language)
        )
    return ranking
