"""Cutting out the part of a source that some features need, and writing a graph as RDF."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from lodmine.graph.graph import Graph
from lodmine.graph.needs import Needs
from lodmine.progress import Progress, silent
from lodmine.sources.part import plain_part
from lodmine.sources.source import Source
from lodmine.sources.sparql.around import fetch_plain

_PIECE_TRIPLES = 100_000


def ntriples(graph: Graph) -> bytes:
    return b"".join(ntriples_pieces(graph))


def ntriples_pieces(graph: Graph) -> Iterator[bytes]:
    """The graph's triples as N-Triples, some whole lines at a time."""
    space, end, nothing = (pa.scalar(text, pa.large_string()) for text in (" ", ".\n", ""))
    for start in range(0, len(graph), _PIECE_TRIPLES):
        columns = (graph.subjects, graph.predicates, graph.objects)
        s, p, o = (graph.terms.texts.take(column[start : start + _PIECE_TRIPLES]) for column in columns)
        lines = pc.binary_join_element_wise(
            s, p, pc.replace_substring_regex(o, r"^_:<<\(", "<<("), end, space
        )
        yield (
            pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)[0]
            .as_buffer()
            .to_pybytes()
        )


def neighbourhood(source: Source, iris: Iterable[str], needs: Needs, progress: Progress = silent) -> Graph:
    """Just the triples, labels included, that give these entities the same features as the source does."""
    if not isinstance(source, Graph):
        return fetch_plain(source, sorted(set(iris)), needs, progress)
    return plain_part(source, iris, needs, progress)
