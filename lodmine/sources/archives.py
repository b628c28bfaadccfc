"""Getting the documents of a plain or compressed file to a parser, within the limits that keep it alive.

The parser is native code: deep nesting overflows its stack, and entities can exhaust the memory. Either
would end the whole program, so such a document must be refused before the parser sees it.
"""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from lodmine.errors import InputError

MOST_BYTES = 50_000_000_000
MOST_RATIO = 200
"""How many times its packed size a file may unpack to, once it is past `FREE_BYTES`."""
FREE_BYTES = 100_000_000
MOST_NESTING = 200
MOST_ENTITIES = 1_000
MOST_ENTITY_LENGTH = 2_000
MOST_XML_RATIO = 20
MOST_CONTEXT_PREFIXES = 500

_CHUNK_BYTES = 1 << 18
_BUILT_IN_ENTITIES = ("amp", "lt", "gt", "quot", "apos")
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
COMPRESSIONS = (*_DECOMPRESSORS, ".zip")


@dataclass(frozen=True)
class Document:
    name: str
    suffix: str
    """In lower case, and without that of the compression."""
    stream: IO[bytes]
    bytes_done: Callable[[], int]
    """How far into the file on disk the reading has come."""
    unpacked: dict[str, int]
    """The bytes read so far from each document of that file."""

    @cached_property
    def head(self) -> bytes:
        return next(self.chunks(), b"")

    def chunks(self) -> Iterator[bytes]:
        """The content from its start, without a UTF-8 byte-order mark."""
        self.stream.seek(0)
        self.unpacked.pop(self.name, None)
        before, size = sum(self.unpacked.values()), 0
        for chunk in iter(partial(self.stream.read, _CHUNK_BYTES), b""):
            content = chunk if size else chunk.removeprefix(codecs.BOM_UTF8)
            self.unpacked[self.name] = size = size + len(chunk)
            if before + size > MOST_BYTES:
                raise _past(
                    self.name, f"holds more than {MOST_BYTES // 10**9} GB", "Load it into a SPARQL server."
                )
            if before + size > max(FREE_BYTES, MOST_RATIO * self.bytes_done()):
                raise _past(
                    self.name, f"unpacks to more than {MOST_RATIO} times its size", "Unpack it first."
                )
            yield content


def documents(path: Path, suffixes: tuple[str, ...]) -> Iterator[Document]:
    """The file's one document, or each member of a zip archive that has one of the suffixes."""
    with path.open("rb") as raw:
        document_of = partial(_unpacked, bytes_done=raw.tell, unpacked={})
        if path.suffix.lower() != ".zip":
            yield document_of(path.name, raw)
            return
        with zipfile.ZipFile(raw) as archive:
            for entry in sorted(archive.infolist(), key=lambda each: each.header_offset):
                if PurePosixPath(entry.filename).name.startswith("."):  # such as the resource forks of macOS
                    continue
                with archive.open(entry) as member:
                    document = document_of(f"{path.name}/{entry.filename}", member)
                    if document.suffix in suffixes:
                        yield document


def _unpacked(
    name: str, stream: IO[bytes], bytes_done: Callable[[], int], unpacked: dict[str, int]
) -> Document:
    lowered = PurePosixPath(name.lower())
    if decompress := _DECOMPRESSORS.get(lowered.suffix):
        lowered, stream = PurePosixPath(lowered.stem), decompress(stream)
    return Document(name, lowered.suffix, stream, bytes_done, unpacked)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def stream_of(chunks: Iterator[bytes]) -> IO[bytes]:
    """A file that takes each chunk only when its reader has come to it."""
    return _Chunks(chunks)  # type: ignore[return-value]


def checked_text(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Turtle and its kin, of which only triple terms are parsed by recursion."""
    depth = 0
    for chunk in chunks:
        if depth or b"<<(" in chunk:
            for mark in re.findall(rb"<<\(|\)>>", chunk):
                depth = depth + 1 if mark == b"<<(" else 0
                _check_depth(name, depth)
        yield chunk


def checked_xml(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """XML written anew, in UTF-8 and with its entities expanded, so that the RDF parser sees none.

    Expat also knows the line of a fault and notices a file that is cut short; the RDF parser does neither.
    """
    parser, written = expat.ParserCreate(), []
    depth, lengths = 0, dict.fromkeys(_BUILT_IN_ENTITIES, 1)
    size, most = 0, FREE_BYTES

    def write(text: str) -> None:
        """Entities and attributes' defaults are short, but may be used any number of times."""
        nonlocal size
        size += len(text)
        if size > most:
            raise _past(name, f"expands to more than {MOST_XML_RATIO} times its size", "Save it as Turtle.")
        written.append(text)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        _check_depth(name, depth)
        write(f"<{tag}{''.join([f' {key}={quoteattr(text)}' for key, text in attributes.items()])}>")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        written.append(f"</{tag}>")

    def declare(entity: str, _is_parameter: bool, text: str | None, *_where: str | None) -> None:
        if text is None:
            raise InputError(
                f'"{name}" takes the XML entity "{entity}" from another file. Paste its text in.'
            )
        # An entity that is declared only later could be of any length.
        inner = (lengths.get(each, MOST_ENTITY_LENGTH) for each in re.findall(r"&([^#;][^;]*);", text))
        lengths[entity] = max(lengths.get(entity, 0), len(text) + sum(inner))
        if lengths[entity] > MOST_ENTITY_LENGTH:
            what = f"has an XML entity that may expand to more than {MOST_ENTITY_LENGTH:,} characters"
            raise _past(name, what, f'Write "{entity}" out.')
        if len(lengths) > MOST_ENTITIES + len(_BUILT_IN_ENTITIES):
            raise _past(name, f"declares more than {MOST_ENTITIES:,} XML entities", "Write them out.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, declare
    parser.CharacterDataHandler = lambda text: write(escape(text, {"\r": "&#13;"}))
    try:
        for chunk in chunks:
            most += MOST_XML_RATIO * len(chunk)
            parser.Parse(chunk)
            yield "".join(written).encode()
            written.clear()
        parser.Parse(b"", True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        raise SyntaxError(f"It is not whole, well-formed XML: {error}", (name, 1, 0, "")) from error
    yield "".join(written).encode()


def checked_json(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """JSON as it is, once all of it is known to be shallow enough."""
    content = b"".join(chunks)
    try:  # objects become tuples of pairs, so that a repeated key hides nothing
        level = [json.loads(content, object_pairs_hook=tuple, parse_int=float)]
    except RecursionError:
        level = []
        _check_depth(name, MOST_NESTING + 1)
    except ValueError as error:
        raise SyntaxError(f"It is not JSON: {error}", (name, 1, 0, "")) from error
    depth = 0
    while level := [each for each in level if isinstance(each, list | tuple)]:
        depth += 1
        _check_depth(name, depth)
        pairs = [pair for each in level if isinstance(each, tuple) for pair in each]
        for context in (value for key, value in pairs if key == "@context"):
            _check_context(name, context)
        level = [value for _, value in pairs] + [
            item for each in level if isinstance(each, list) for item in each
        ]
    yield content


def _check_context(name: str, context: Any) -> None:
    """The parser follows by recursion each term that is defined through another."""
    for terms in context if isinstance(context, list) else [context]:
        if isinstance(terms, tuple) and len(terms) > MOST_CONTEXT_PREFIXES:
            meanings = [
                meaning
                for _, definition in terms
                for meaning in (
                    [value for _, value in definition] if isinstance(definition, tuple) else [definition]
                )
            ]
            used = {text.partition(":")[0] for text in meanings if isinstance(text, str)}
            if len(used & {term for term, _ in terms}) > MOST_CONTEXT_PREFIXES:
                what = f'has a "@context" that builds on more than {MOST_CONTEXT_PREFIXES} of its own terms'
                raise _past(name, what, "Use full IRIs in it.")


def _check_depth(name: str, depth: int) -> None:
    if depth > MOST_NESTING:
        raise _past(name, f"is nested more than {MOST_NESTING} levels deep", "Save it flat, as N-Triples.")


def _past(name: str, what: str, way_out: str) -> InputError:
    return InputError(f'"{name}" {what}, which is the limit. {way_out}')
