"""Linking one column of a table."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from lodmine.linking.links import Links, Match, Mention
from lodmine.linking.registry import LINKERS
from lodmine.progress import Progress, silent
from lodmine.sources.source import Source
from lodmine.table.read import Table


def link_column(
    table: Table,
    graph: Source,
    column: str,
    method: str,
    options: Mapping[str, Any],
    progress: Progress = silent,
    **extra: Any,
) -> Links:
    """Link each distinct cell, with its context, once. `extra` goes to the method's code as it is."""
    linker = LINKERS[method]
    settings = linker.settings(options)
    column = table.column(column)
    others = dict.fromkeys(table.column(name) for name in settings.pop("context", None) or ())
    context = [table.text[name].tolist() for name in others if name != column]
    progress(f"Linking {column}", 0, 0)
    texts = table.text[column].tolist()
    numbers: dict[tuple[str, ...], int] = {}
    match_of_row = np.array(
        [
            numbers.setdefault(cells, len(numbers) + 1) if cells[0] else 0
            for cells in zip(texts, *context, strict=True)
        ],
        np.int64,
    )
    counts = Counter(texts)
    mentions = [Mention(cells[0], cells[1:], counts[cells[0]] > 1) for cells in numbers]
    return Links(
        column, [Match("empty"), *linker.load()(graph, mentions, progress, **settings, **extra)], match_of_row
    )
