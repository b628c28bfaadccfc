"""The dictionary between RDF terms and integers."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Bools, Hashes, Ints
from lodmine.graph.texts import pieces_of

_LITERAL = r'(?s)^"(?P<text>.*)"(?:@(?P<language>[^"]*)|\^\^<(?P<datatype>[^"]*)>)?$'
_FEW_LOOKUPS = 2000  # terms scanned in the time of one binary search


@dataclass(frozen=True)
class Literals:
    """The parts of some literals, as Arrow arrays of text. An absent language or datatype is ""."""

    text: pa.Array
    language: pa.Array
    datatype: pa.Array


class Terms:
    """Distinct terms in N-Triples syntax, sorted; a term's number is its position.

    Sorting makes the numbers independent of the order of the triples, and puts the literals first, then the
    IRIs, then the blank nodes (and quoted triples, which are treated like them).
    """

    def __init__(self, texts: pa.LargeStringArray) -> None:
        self.texts = texts
        """An Arrow array or, for a dump, `PagedTexts`."""

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def first_iri(self) -> int:
        return self.position("<")

    @cached_property
    def first_blank(self) -> int:
        return self.position("_")

    def position(self, text: str) -> int:
        """The number of the first term that does not sort before `text`."""
        return bisect_left(self.texts, text, key=lambda term: term.as_py())

    def pieces(self) -> Iterator[tuple[int, pa.LargeStringArray]]:
        """All texts, some at a time, with the number of the first."""
        first = 0
        for piece in pieces_of(self.texts):
            yield first, piece
            first += len(piece)

    def marked(self, ids: Ints) -> Bools:
        """For each term, whether it is one of these."""
        marks = np.zeros(len(self), bool)
        marks[ids] = True
        return marks

    def is_literal(self, ids: Ints) -> Bools:
        return ids < self.first_iri

    def is_iri(self, ids: Ints) -> Bools:
        return (ids >= self.first_iri) & (ids < self.first_blank)

    def find(self, iris: Sequence[str]) -> Ints:
        """The number of each IRI, or -1 for one that the graph lacks."""
        return self.find_texts([f"<{iri}>" for iri in iris])

    def find_texts(self, texts: Sequence[str]) -> Ints:
        """The number of each term in N-Triples syntax, or -1."""
        if len(texts) * _FEW_LOOKUPS < len(self):
            places = [min(self.position(text), len(self) - 1) for text in texts]
            hits = [
                at if self.texts[at].as_py() == text else -1 for at, text in zip(places, texts, strict=True)
            ]
            return np.array(hits, np.int64)
        wanted = pa.array(texts, pa.large_string()).dictionary_encode()
        ids = np.full(len(wanted.dictionary), -1)
        for first, piece in self.pieces():
            matches = pc.index_in(piece, wanted.dictionary).fill_null(-1).to_numpy()
            present = np.flatnonzero(matches >= 0)
            ids[matches[present]] = first + present
        return ids[wanted.indices.to_numpy()]

    def known(self, iris: Sequence[str]) -> Ints:
        """The numbers of those IRIs that the graph has."""
        ids = self.find(iris)
        return ids[ids >= 0]

    def iris(self, ids: Ints) -> list[str]:
        """The IRIs behind some numbers; "" for a term that is none."""
        return [text[1:-1] if text[0] == "<" else "" for text in self.texts.take(ids).to_pylist()]

    def literals(self, ids: Ints) -> Literals:
        """The parts of the literals behind some numbers."""
        parts = pc.extract_regex(self.texts.take(ids), _LITERAL)
        text = parts.field("text")
        escaped = pc.match_substring(text, "\\")
        # The escapes that canonical N-Triples uses are all JSON's too.
        plain = [json.loads(f'"{value}"', strict=False) for value in text.filter(escaped).to_pylist()]
        text = pc.replace_with_mask(text, escaped, pa.array(plain, text.type))
        return Literals(text, parts.field("language"), parts.field("datatype"))

    def hashes(self, ids: Ints) -> Hashes:
        """A hash of each term's text: the same in every graph and on every machine."""
        codes, wanted = pd.factorize(ids)
        return hash_texts(self.texts.take(wanted).to_numpy(zero_copy_only=False))[codes]


def hash_texts(texts: Sequence[str] | np.ndarray) -> Hashes:
    return pd.util.hash_array(np.asarray(texts, dtype=object), categorize=False)
