"""Reading RDF files, or an rdflib graph, into a graph."""

import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.compute as pc
import pyoxigraph as ox

from lodmine import memory
from lodmine.errors import InputError, plural
from lodmine.graph.builder import GraphBuilder
from lodmine.graph.dump import Dump
from lodmine.graph.graph import Graph
from lodmine.graph.spilling import SpillingBuilder
from lodmine.graph.vocabulary import RELATIVE_BASE
from lodmine.progress import Progress, silent
from lodmine.sources.archives import (
    COMPRESSIONS,
    Document,
    checked_json,
    checked_text,
    checked_xml,
    documents,
    stream_of,
)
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

_FIRST_PIECE_TRIPLES = 1_000
_MOST_PIECE_TRIPLES = 200_000
_CHECKS = {ox.RdfFormat.RDF_XML: checked_xml, ox.RdfFormat.JSON_LD: checked_json}
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:")
_TURTLE_START = re.compile(rb"\s*(@prefix|@base|prefix\s|base\s|#)", re.IGNORECASE)
_INVALID_IRI = (
    r'^<.*([\x00-\x20<>"{}|^`\\]|%[^0-9A-Fa-f>]|%[0-9A-Fa-f][^0-9A-Fa-f>]).*>$|%[0-9A-Fa-f]?>$|^<[^:]*>$'
)
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, UnicodeError)


def files_key(paths: Sequence[Path]) -> str:
    """Names the graph of some files in the store."""
    return digest("graph", [(path.name, file_digest(path)) for path in paths])


def stored_graph(paths: Sequence[Path], remember: Callable[..., Graph], progress: Progress = silent) -> Graph:
    """The graph of some files, read once. A whole one that was cached under another limit may not fit."""
    return remember(digest(files_key(paths), memory.room()), lambda: read_files(paths, progress), Dump)


def read_files(paths: Sequence[Path], progress: Progress = silent) -> Graph:
    """One graph of all triples in the files. Named graphs are merged; each file has its own blank nodes.

    If the graph does not fit in memory, it is a `Dump`.
    """
    paths = list({path.resolve(): path for path in paths}.values())
    if not paths:
        raise InputError("A graph needs at least one RDF file.")
    builder = SpillingBuilder()
    prefixes: dict[str, str] = {}
    notes: list[str] = []
    sizes = list(map(_size, paths))
    total, done = sum(sizes), 0
    # Arrow codes one piece on the second core while the parser makes the next.
    with ThreadPoolExecutor(1) as coder:
        coding: Future[None] = coder.submit(lambda: None)
        for path, size in zip(paths, sizes, strict=True):
            for piece, position in _pieces(path, prefixes, notes):
                progress(f"Reading {path.name}", done + position, total)
                coding.result()
                coding = coder.submit(builder.add_lines, piece)
            done += size
        coding.result()
    graph = builder.build(prefixes, progress)
    if isinstance(graph, Dump):
        notes.append(
            f"The graph's {len(graph):,} triples do not fit in {memory.in_words(memory.limit())} of memory, so "
            "they were streamed to disk, and only the rows' surroundings are loaded. The results are the same."
        )
    return _noted(graph, notes, paths)


def read_rdflib(source: "rdflib.Graph") -> Graph:
    """The graph of an rdflib graph's triples; a dataset's named graphs are merged."""
    builder = GraphBuilder()
    parser = ox.parse(
        stream_of(_rdflib_lines(source)), ox.RdfFormat.TURTLE, base_iri=RELATIVE_BASE, lenient=True
    )
    try:
        for piece in _as_ntriples(parser):
            builder.add_lines(piece)
    except SyntaxError as error:
        raise InputError(f"The rdflib graph holds a triple that is not RDF. {error.msg}.") from error
    return _noted(builder.build({prefix: str(iri) for prefix, iri in source.namespaces()}), [], [])


def _rdflib_lines(source: "rdflib.Graph") -> Iterator[bytes]:
    """N-Triples, which rdflib itself refuses to write if one IRI is invalid."""
    from rdflib import ConjunctiveGraph, Literal, URIRef

    blanks: dict[object, int] = {}

    def written(term: object) -> str:
        if isinstance(term, Literal):
            kind = f"^^{written(term.datatype)}" if term.datatype else ""
            return json.dumps(str(term)) + (f"@{term.language}" if term.language else kind)
        if isinstance(term, URIRef):
            return "<" + re.sub(r"[>\\]", lambda found: f"\\u{ord(found[0]):04X}", term) + ">"
        return f"_:b{blanks.setdefault(term, len(blanks))}"

    for statement in source.quads() if isinstance(source, ConjunctiveGraph) else source:
        yield " ".join([*map(written, statement[:3]), ".\n"]).encode(errors="replace")


def _size(path: Path) -> int:
    with _reading(path):
        return path.stat().st_size


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGED as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f'"{path.name}" cannot be read: {cause}. Check its name and folder.') from error
        raise InputError(f'"{path.name}" cannot be unpacked: {error}. Download or save it again.') from error


def _pieces(path: Path, prefixes: dict[str, str], notes: list[str]) -> Iterator[tuple[bytes, int]]:
    found = False
    with _reading(path):
        for document in documents(path, tuple(FORMATS)):
            found, empty, syntax = True, True, _syntax(document)
            parser = _parser(document.chunks(), document, lenient=True)
            try:
                for piece in _as_ntriples(_asserted(parser, syntax)):
                    empty = False
                    yield piece, document.bytes_done()
            except SyntaxError as error:
                line = None if error.lineno else _fault_line(document, lenient=True)
                raise InputError(_syntax_message(document.name, error, line)) from error
            except MemoryError as error:  # the parser's word for a term that outgrows its buffer
                raise InputError(
                    f'"{document.name}" has a term of more than 16 MB, the limit. Look for an unclosed quote.'
                ) from error
            if empty and syntax == ox.RdfFormat.JSON_LD:
                raise InputError(
                    f'"{document.name}" holds no triples. JSON needs a "@context" to be JSON-LD.'
                )
            if empty:
                notes.append(f'"{document.name}" holds no triples.')
            prefixes |= parser.prefixes | prefixes
    if not found:
        raise InputError(f'"{path.name}" holds no RDF file. lodmine reads {", ".join(FORMATS)}.')


def _syntax(document: Document) -> ox.RdfFormat:
    if document.suffix not in FORMATS:
        raise InputError(
            f'The name of "{document.name}" does not tell its RDF format. '
            f"End it in one of {', '.join(FORMATS)}, before any of {', '.join(COMPRESSIONS)}."
        )
    syntax = FORMATS[document.suffix]
    if syntax == ox.RdfFormat.RDF_XML and _TURTLE_START.match(document.head):  # as in many .owl files
        return ox.RdfFormat.TURTLE
    return syntax


def _parser(chunks: Iterator[bytes], document: Document, *, lenient: bool) -> ox.QuadParser:
    syntax = _syntax(document)
    stream = stream_of(_CHECKS.get(syntax, checked_text)(chunks, document.name))
    return ox.parse(stream, syntax, base_iri=RELATIVE_BASE, lenient=lenient, rename_blank_nodes=True)


def _asserted(quads: Iterator[ox.Quad], syntax: ox.RdfFormat) -> Iterable[ox.Quad] | Iterable[ox.Triple]:
    if syntax == ox.RdfFormat.N3:
        return _n3_facts(quads)
    if syntax == ox.RdfFormat.JSON_LD:  # when lenient, the parser keeps keys that stand for no IRI
        return (quad.triple for quad in quads if _SCHEME.match(quad.predicate.value))
    return (quad.triple for quad in quads) if syntax.supports_datasets else quads


def _n3_facts(quads: Iterator[ox.Quad]) -> Iterator[ox.Quad]:
    """What stands in braces is quoted, not stated; and a statement with a variable is no triple."""
    while True:
        try:
            yield from (quad for quad in quads if isinstance(quad.graph_name, ox.DefaultGraph))
            return
        except SyntaxError as error:
            if "not allowed in regular RDF" not in error.msg:
                raise


def _as_ntriples(triples: Iterable[ox.Quad] | Iterable[ox.Triple]) -> Iterator[bytes]:
    count = _FIRST_PIECE_TRIPLES
    while piece := ox.serialize(islice(triples, count), format=ox.RdfFormat.N_TRIPLES):  # type: ignore[arg-type]
        yield piece
        count = min(count * memory.piece_bytes() // len(piece) + 1, _MOST_PIECE_TRIPLES)


def _fault_line(document: Document, *, lenient: bool) -> int | None:
    """The line of the first fault. Where the parser does not tell it, it is the last one that it asked for."""
    syntax, asked = _syntax(document), 0

    def lines() -> Iterator[bytes]:
        nonlocal asked
        for chunk in document.chunks():
            for line in chunk.splitlines(keepends=True):
                yield line
                asked += line.endswith((b"\n", b"\r"))

    by_line = syntax == ox.RdfFormat.RDF_XML
    try:
        for _ in _parser(lines() if by_line else document.chunks(), document, lenient=lenient):
            pass
    except SyntaxError as error:
        return error.lineno or (asked + 1 if by_line else None)
    return None


def _syntax_message(name: str, error: SyntaxError, line: int | None) -> str:
    if "remote contexts" in error.msg:
        return (
            f'"{name}" refers to a JSON-LD context on the web, and lodmine fetches no such thing. '
            'Paste that context into the file\'s "@context".'
        )
    return (
        f'"{name}" cannot be read{f" at line {line:,}" if line else ""}. {error.msg.rstrip(".")}. '
        "Mend that place, or check that the file is in UTF-8 and in the format that its name says."
    )


def _noted(graph: Graph, notes: Sequence[str], paths: Sequence[Path]) -> Graph:
    return replace(graph, notes=(*notes, *_relative_iris(graph), *_invalid_iris(graph, paths)))


def _relative_iris(graph: Graph) -> Iterator[str]:
    count = graph.terms.position(f"<{RELATIVE_BASE}\U0010ffff") - graph.terms.position(f"<{RELATIVE_BASE}")
    if count:
        yield (
            f"The graph has {plural(count, 'identifier')} without a full address, such as <alice>. "
            f'lodmine writes "{RELATIVE_BASE}" before each.'
        )


def _invalid_iris(graph: Graph, paths: Sequence[Path]) -> Iterator[str]:
    terms, count, example = graph.terms, 0, None
    for first, piece in terms.pieces():
        iris = piece[max(terms.first_iri - first, 0) : max(terms.first_blank - first, 0)]
        invalid = iris.filter(pc.match_substring_regex(iris, _INVALID_IRI))
        count, example = count + len(invalid), example or next(iter(invalid[:1].to_pylist()), None)
    if count:
        place = next(_invalid_places(paths), f"one is {example}")
        yield f"{plural(count, 'invalid IRI')} kept as written; {place}."


def _invalid_places(paths: Sequence[Path]) -> Iterator[str]:
    """Only the strict parser knows lines, and it stops at the first fault."""
    for path in paths:
        for document in documents(path, tuple(FORMATS)):
            if line := _fault_line(document, lenient=False):
                yield f'the first fault is in "{document.name}", line {line:,}'
