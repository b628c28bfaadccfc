"""Turning N-Triples text, piece by piece, into a graph."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Ints, distinct
from lodmine.errors import InputError
from lodmine.graph.graph import Graph, Triples
from lodmine.graph.terms import Terms

_TRIPLE = r'(?s)^(?P<s><.*?>|_:\S+) <(?P<p>.*?)> (?P<o>[<"_].*)$'


class GraphBuilder:
    """Collects triples. All work on text is done by Arrow, which needs no Python object for a term."""

    def __init__(self) -> None:
        self._pieces: list[pa.DictionaryArray] = []
        self.nbytes = 0

    def add_lines(self, text: bytes) -> None:
        """Add triples in canonical N-Triples, as pyoxigraph writes it."""
        if not text:
            return
        lines = pc.split_pattern(pa.array([text], pa.large_binary()).view(pa.large_string()), " .\n")
        subjects, middles, objects = _parts(lines.values[:-1])
        names = middles.dictionary_encode()
        predicates = pa.array([f"<{name}>" for name in names.dictionary.to_pylist()], pa.large_string())
        if b"<<(" in text:  # a quoted triple is a node without a name of its own
            objects = pc.replace_substring_regex(objects, r"^<<\(", "_:<<(")
        self.add(subjects, predicates.take(names.indices), objects)

    def add(self, subjects: Sequence[str], predicates: Sequence[str], objects: Sequence[str]) -> None:
        """Add triples from three equally long lists, or Arrow arrays, of terms in N-Triples syntax."""
        columns = [pa.array(column, pa.large_string()) for column in (subjects, predicates, objects)]
        self._pieces.append(pa.concat_arrays(columns).dictionary_encode())
        self.nbytes += self._pieces[-1].nbytes

    def split_off(self, size: int) -> "GraphBuilder":
        """Hand about so many bytes of what was added to another builder."""
        other = GraphBuilder()
        while self._pieces and other.nbytes < size:
            other._pieces.append(self._pieces.pop())
            other.nbytes += other._pieces[-1].nbytes
        self.nbytes -= other.nbytes
        return other

    def build(self, prefixes: Mapping[str, str] | None = None) -> Graph:
        """The graph of all that was added, each triple once. This empties the builder."""
        self.add([], [], [])
        codes = [piece.indices.to_numpy() for piece in self._pieces]
        sizes = [len(piece.dictionary) for piece in self._pieces]
        texts, ranks = ranked(self._emptied())
        terms = Terms(texts)
        numbers = np.split(ranks, np.cumsum(sizes)[:-1])
        pa.default_memory_pool().release_unused()
        triples = np.hstack([ids[code].reshape(3, -1) for ids, code in zip(numbers, codes, strict=True)])
        del codes
        subjects, predicates, objects = triples
        ordered = sorted_triples(subjects, predicates, objects, len(terms))
        return Graph(terms, *ordered, prefixes=dict(prefixes or {}))

    def _emptied(self) -> pa.Array:
        """The terms of all pieces, end to end."""
        pieces, self._pieces, self.nbytes = self._pieces, [], 0
        return pa.concat_arrays([piece.dictionary for piece in pieces])


def ranked(texts: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct texts in order, and where each text stands among them."""
    texts = texts.dictionary_encode()
    order = pc.sort_indices(texts.dictionary).to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return texts.dictionary.take(order), ranks[texts.indices.to_numpy()]


def _parts(lines: pa.Array) -> list[pa.Array]:
    """The subjects, the predicates without their brackets, and the objects."""
    # Split at brackets, not at spaces: the invalid IRIs of real dumps hold spaces.
    with suppress(pa.ArrowInvalid):
        halves = pc.split_pattern(lines, " <", max_splits=1)
        rest = pc.split_pattern(pc.list_element(halves, 1), "> ", max_splits=1)
        subjects, objects = pc.list_element(halves, 0), pc.list_element(rest, 1)
        whole = pc.or_(pc.ends_with(subjects, ">"), pc.starts_with(subjects, "_:"))
        begun = reduce(pc.or_, (pc.starts_with(objects, mark) for mark in '<"_'))
        if pc.all(pc.and_(whole, begun)).as_py():
            return [subjects, pc.list_element(rest, 0), objects]
    # A few hold brackets too, and need the slower way.
    parts = pc.extract_regex(lines, _TRIPLE)
    if parts.null_count:
        odd = lines.filter(parts.is_null())[0].as_py()
        raise InputError(f"An IRI has a line break in it, at {odd[:200]!r}. Mend or remove that triple.")
    return parts.flatten()


def sorted_triples(subjects: Ints, predicates: Ints, objects: Ints, terms: int) -> Triples:
    """The distinct triples, in the order that a `Graph` keeps."""
    used = np.sort(pd.unique(predicates)).astype(np.int32)
    if terms * terms * len(used) >= 2**63:
        rows = np.unique(np.column_stack([subjects, predicates, objects]), axis=0).astype(np.int32)
        return Triples(rows[:, 0].copy(), rows[:, 1].copy(), rows[:, 2].copy())
    ranks = np.zeros(terms, np.int32)
    ranks[used] = np.arange(len(used))
    packed = distinct((subjects.astype(np.int64) * len(used) + ranks[predicates]) * terms + objects)
    objects = (packed % terms).astype(np.int32)
    packed //= max(terms, 1)
    return Triples((packed // len(used)).astype(np.int32), used[packed % len(used)], objects)
