"""Reading RDF files, or an rdflib graph, into a graph."""

import codecs
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.compute as pc
import pyoxigraph as ox

from lodmine.errors import InputError, plural
from lodmine.graph.builder import GraphBuilder
from lodmine.graph.graph import Graph
from lodmine.graph.vocabulary import RELATIVE_BASE
from lodmine.progress import Progress, silent
from lodmine.sources.archives import COMPRESSIONS, Document, documents
from lodmine.store import digest, file_digest

if TYPE_CHECKING:
    import rdflib

FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".turtle": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.TURTLE,  # it reads all N-Triples, and Turtle is often saved under this name
    ".n3": ox.RdfFormat.N3,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".rdfs": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".json": ox.RdfFormat.JSON_LD,
}
SUFFIXES = (*FORMATS, *COMPRESSIONS)

_PIECE_TRIPLES = 200_000
_INVALID_IRI = r'^<.*([\x00-\x20<>"{}|^`\\]|%[^0-9A-Fa-f>]|%[0-9A-Fa-f][^0-9A-Fa-f>]).*>$|%[0-9A-Fa-f]?>$'
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


def files_key(paths: Sequence[Path]) -> str:
    """Names the graph of some files in the store."""
    return digest("graph", [(path.name, file_digest(path)) for path in paths])


def read_files(paths: Sequence[Path], progress: Progress = silent) -> Graph:
    """One graph of all triples in the files. Named graphs are merged; each file has its own blank nodes."""
    builder = GraphBuilder()
    prefixes: dict[str, str] = {}
    total, done = sum(path.stat().st_size for path in paths), 0
    # Arrow codes one piece on the second core while the parser makes the next.
    with ThreadPoolExecutor(1) as coder:
        coding: Future[None] = coder.submit(lambda: None)
        for path in paths:
            for piece, position in _pieces(path, prefixes):
                progress(f"Reading {path.name}", done + position, total)
                coding.result()
                coding = coder.submit(builder.add_lines, piece)
            done += path.stat().st_size
        coding.result()
    graph = builder.build(prefixes)
    return replace(graph, notes=(*_relative_iris(graph), *_invalid_iris(graph, paths)))


def read_rdflib(source: "rdflib.Graph") -> Graph:
    """The graph of an rdflib graph's triples; a dataset's named graphs are merged."""
    builder = GraphBuilder()
    quads = ox.parse(
        source.serialize(format="nquads" if source.context_aware else "nt"),
        ox.RdfFormat.N_QUADS,
        lenient=True,
    )
    for piece in _as_ntriples(quad.triple for quad in quads):
        builder.add_lines(piece)
    return builder.build({prefix: str(namespace) for prefix, namespace in source.namespaces()})


def _pieces(path: Path, prefixes: dict[str, str]) -> Iterator[tuple[bytes, int]]:
    name = path.name
    try:
        found = False
        for document in documents(path, tuple(FORMATS)):
            name, found = document.name, True
            syntax = _syntax(document)
            parser = ox.parse(
                document.stream, syntax, base_iri=RELATIVE_BASE, lenient=True, rename_blank_nodes=True
            )
            for piece in _as_ntriples(_asserted(parser, syntax)):
                yield piece, document.bytes_done()
            prefixes |= parser.prefixes | prefixes
    except SyntaxError as error:
        raise InputError(_syntax_message(name, error)) from error
    except _DAMAGED as error:
        raise InputError(f'"{name}" cannot be unpacked: {error}. Download or save it again.') from error
    if not found:
        raise InputError(f'"{name}" holds no RDF file. lodmine reads {", ".join(FORMATS)}.')


def _syntax(document: Document) -> ox.RdfFormat:
    if document.suffix not in FORMATS:
        raise InputError(
            f'The name of "{document.name}" does not tell its RDF format. '
            f"End it in one of {', '.join(FORMATS)}, before any of {', '.join(COMPRESSIONS)}."
        )
    if document.stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        document.stream.seek(0)
    return FORMATS[document.suffix]


def _asserted(quads: Iterator[ox.Quad], syntax: ox.RdfFormat) -> Iterable[ox.Quad] | Iterable[ox.Triple]:
    if syntax == ox.RdfFormat.N3:  # what stands in braces is quoted, not stated
        return (quad for quad in quads if isinstance(quad.graph_name, ox.DefaultGraph))
    return (quad.triple for quad in quads) if syntax.supports_datasets else quads


def _as_ntriples(triples: Iterable[ox.Quad] | Iterable[ox.Triple]) -> Iterator[bytes]:
    while piece := ox.serialize(islice(triples, _PIECE_TRIPLES), format=ox.RdfFormat.N_TRIPLES):  # type: ignore[arg-type]
        yield piece


def _syntax_message(name: str, error: SyntaxError) -> str:
    if "remote contexts" in error.msg:
        return (
            f'"{name}" refers to a JSON-LD context on the web, and lodmine fetches no such thing. '
            'Paste that context into the file\'s "@context".'
        )
    return (
        f'"{name}" cannot be read. {error.msg.rstrip(".")}. '
        "Mend that place, or check that the file is in UTF-8 and in the format that its name says."
    )


def _relative_iris(graph: Graph) -> Iterator[str]:
    count = graph.terms.position(f"<{RELATIVE_BASE}\U0010ffff") - graph.terms.position(f"<{RELATIVE_BASE}")
    if count:
        yield f'{plural(count, "relative IRI")} had no base, and got "{RELATIVE_BASE}".'


def _invalid_iris(graph: Graph, paths: Sequence[Path]) -> Iterator[str]:
    iris = graph.terms.texts[graph.terms.first_iri : graph.terms.first_blank]
    invalid = iris.filter(pc.match_substring_regex(iris, _INVALID_IRI))
    if len(invalid):
        place = next(_invalid_places(paths), f"one is {invalid[0].as_py()}")
        yield f"{plural(len(invalid), 'invalid IRI')} kept as written; {place}."


def _invalid_places(paths: Sequence[Path]) -> Iterator[str]:
    """Only the strict parser knows lines, and it stops at the first fault."""
    for path in paths:
        for document in documents(path, tuple(FORMATS)):
            try:
                for _ in ox.parse(document.stream, _syntax(document), base_iri=RELATIVE_BASE):
                    pass
            except SyntaxError as error:
                if error.lineno:
                    yield f'the first fault is in "{document.name}", line {error.lineno:,}'
