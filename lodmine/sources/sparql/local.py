"""Answering a SELECT query over a graph in memory, without ever reaching the network."""

import re
from itertools import islice

import pyoxigraph as ox

from lodmine.errors import InputError
from lodmine.graph.graph import Graph
from lodmine.graph.vocabulary import RELATIVE_BASE
from lodmine.progress import Progress
from lodmine.sources.part import part_stating
from lodmine.sources.sparql.algebra import Algebra
from lodmine.sources.sparql.answers import Answer, Row
from lodmine.sources.write import ntriples_pieces

MOST_ROWS = 2_000_000
_PIECE_ROWS = 10_000


def select_in(graph: Graph, algebra: Algebra, progress: Progress) -> Answer:
    if algebra.select.dataset:
        raise InputError("The graphs of files are merged into one, so leave FROM out of the query.")
    store = store_of(part_stating(graph, algebra.predicates), progress)  # loading is the slow part
    return answer_from(store, algebra.select.text, progress)


def store_of(graph: Graph, progress: Progress) -> ox.Store:
    store, loaded = ox.Store(), 0
    for piece in ntriples_pieces(graph):
        progress("Indexing the graph for the query", loaded, len(graph))
        store.extend(ox.parse(piece, ox.RdfFormat.N_TRIPLES, lenient=True))
        loaded += piece.count(b"\n")
    return store


def answer_from(store: ox.Store, query: str, progress: Progress) -> Answer:
    _refuse_service(query)
    solutions = _solutions(store, query)
    rows: list[Row] = []
    while piece_of_rows := list(islice(solutions, _PIECE_ROWS)):
        progress("Running the query", 0, 0)
        rows += [tuple("" if term is None else _text(term) for term in row) for row in piece_of_rows]
        if len(rows) > MOST_ROWS:
            raise InputError(f"The query has more than {MOST_ROWS:,} answers. Narrow it, or add a LIMIT.")
    return Answer(tuple(variable.value for variable in solutions.variables), rows)


def _text(term: object) -> str:
    return f"_:<<( {term} )>>" if isinstance(term, ox.Triple) else str(term)


def _refuse_service(query: str) -> None:
    """Let Oxigraph's own parser judge: misspelling the word harms a query only where it is the keyword."""
    misspelt, uses = re.subn("(?i)(servic)e", r"\1q", query)
    if uses:
        try:
            _solutions(ox.Store(), misspelt)
        except InputError as error:
            raise InputError(
                "A query that lodmine runs itself cannot call another endpoint, so leave SERVICE out of it. "
                "If it has no such clause, check its syntax."
            ) from error


def _solutions(store: ox.Store, query: str) -> ox.QuerySolutions:
    try:
        solutions = store.query(query, base_iri=RELATIVE_BASE)
    except (SyntaxError, RuntimeError) as error:
        raise InputError(f"The query cannot be run: {' '.join(str(error).split())[:300]}.") from error
    assert isinstance(solutions, ox.QuerySolutions)
    return solutions
