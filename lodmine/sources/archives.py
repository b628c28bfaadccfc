"""Opening the documents inside a plain or compressed file."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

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


def documents(path: Path, suffixes: tuple[str, ...]) -> Iterator[Document]:
    """The file's one document, or each member of a zip archive that has one of the suffixes."""
    with path.open("rb") as raw:
        if path.suffix.lower() != ".zip":
            yield _unpacked(path.name, raw, raw.tell)
            return
        with zipfile.ZipFile(raw) as archive:
            for name in sorted(archive.namelist()):
                if PurePosixPath(name).name.startswith("."):  # such as the resource forks of macOS
                    continue
                with archive.open(name) as member:
                    document = _unpacked(f"{path.name}/{name}", member, raw.tell)
                    if document.suffix in suffixes:
                        yield document


def _unpacked(name: str, stream: IO[bytes], bytes_done: Callable[[], int]) -> Document:
    lowered = PurePosixPath(name.lower())
    if decompress := _DECOMPRESSORS.get(lowered.suffix):
        return Document(name, PurePosixPath(lowered.stem).suffix, decompress(stream), bytes_done)
    return Document(name, lowered.suffix, stream, bytes_done)
