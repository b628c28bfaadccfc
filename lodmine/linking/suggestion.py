"""Guessing which column of a table to link, and how."""

import numpy as np

from lodmine.errors import InputError
from lodmine.graph.graph import Graph
from lodmine.graph.names import iris_in
from lodmine.linking.direct import looks_like_iri
from lodmine.linking.folding import folded
from lodmine.linking.index import NameIndex
from lodmine.sources.source import Source
from lodmine.table.read import Table

_SAMPLE = 200
_WORDS_OF_PROSE = 7
_QUICK_TO_INDEX = 1_000_000  # triples


def suggest_link(table: Table, source: Source) -> tuple[str, str]:
    """The column and method to offer first. It sends no request, and builds no large index."""
    if not table.columns:
        raise InputError("The table has no column to link.")
    rows = np.unique(np.linspace(0, len(table) - 1, min(_SAMPLE, len(table))).astype(int))
    guesses = {column: _guess(table.text[column].iloc[rows].tolist(), source) for column in table.columns}
    column = max(guesses, key=lambda name: guesses[name][0])
    return column, guesses[column][1]


def _guess(sample: list[str], source: Source) -> tuple[float, str]:
    """How promising some cells are, and for which method. A column that tells rows apart promises more."""
    cells = list(dict.fromkeys(cell for cell in sample if any(map(str.isalpha, cell))))
    if not cells:
        return 0.0, "label"
    variety = (len(cells) / len(sample)) ** 0.5
    addresses = [iris_in(cell, source.prefixes)[0] for cell in cells if looks_like_iri(cell, source.prefixes)]
    if 2 * len(addresses) > len(cells):
        known = np.mean(source.terms.find(addresses) >= 0) if isinstance(source, Graph) else 0.6
        return variety * (0.05 + 2 * float(known)), "iri"
    if np.mean([len(cell.split()) for cell in cells]) >= _WORDS_OF_PROSE:
        return variety * 0.3, "text"
    letters = np.mean([sum(map(str.isalpha, cell)) / max(len(cell), 4) for cell in cells])
    if isinstance(source, Graph) and len(source) <= _QUICK_TO_INDEX:
        found = len(set(NameIndex.of(source).equal(folded(cells))[0].tolist())) / len(cells)
        return variety * (0.2 * float(letters) + found), "label"
    return variety * float(letters), "label"
