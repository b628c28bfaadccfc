"""A graph that is too large for memory, and stays in files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from lodmine import memory
from lodmine.arrays import Bools, Ints
from lodmine.graph.graph import Direction, Edges, Graph, Triples
from lodmine.graph.terms import Terms
from lodmine.graph.texts import PagedTexts
from lodmine.paged import Paged, joined, stretches
from lodmine.store import Arrays, pack_json, unpack_json

_EDGE_BYTES = 16


def paged_triples(pieces: Iterable[Triples]) -> Triples:
    columns = [Paged(np.int32) for _ in Triples._fields]
    for piece in pieces:
        for column, values in zip(columns, piece, strict=True):
            column.append(values)
    return Triples(*cast(Any, columns))


@dataclass(frozen=True, eq=False, repr=False)
class Dump(Graph):
    """Its terms have the numbers, and its triples the order, that they would have in memory.

    Its columns are `Paged`, so it is read through `edges`, `degrees` and `pieces`. Work that needs an array
    as long as the graph is done on a part of it, which `sources.part` cuts out.
    """

    arriving: Triples = field(kw_only=True)
    """The same triples, sorted by object first."""

    @property
    def nbytes(self) -> int:
        """Next to nothing; but the files of one that is forgotten are freed, so few should be kept."""
        return memory.piece_bytes() // 4

    def pieces(self) -> Iterator[Triples]:
        return _pieces(self.triples)

    def dropping(self, test: Callable[[Triples], Bools]) -> "Dump":
        if not any(test(piece).any() for piece in self.pieces()):
            return self
        leaving, arriving = (
            paged_triples(piece.where(~test(piece)) for piece in _pieces(triples))
            for triples in (self.triples, self.arriving)
        )
        return replace(self, **leaving._asdict(), arriving=arriving)

    def edges(self, nodes: Ints, direction: Direction = "out", via: Sequence[str] | None = None) -> Edges:
        wanted = None if via is None else self.terms.known(via)
        _, predicates, far_ends = self._side(direction)
        found, size = [], 0
        for owner, at in self._places(nodes, direction):
            predicate = predicates[at]
            keep = slice(None) if wanted is None else np.isin(predicate, wanted)
            found.append((owner[keep], predicate[keep], far_ends[at[keep]]))
            size += len(found[-1][0])
            check_part(3 * _EDGE_BYTES * size)
        return Edges(*map(np.concatenate, zip(*found, strict=True)))

    def counts(self, nodes: Ints, direction: Direction) -> Ints:
        starts, stops = self._bounds(nodes, direction)
        return stops - starts

    def degrees(self, nodes: Ints, direction: Direction) -> sparse.coo_array:
        predicates, size = self._side(direction)[1], max(len(self.terms), 1)
        found = [
            np.unique(owner * size + predicates[at], return_counts=True)
            for owner, at in self._places(nodes, direction)
        ]
        pairs, counts = map(np.concatenate, zip(*found, strict=True))
        return sparse.coo_array((counts.astype(float), np.divmod(pairs, size)), (len(nodes), len(self.terms)))

    def kept(self, pieces: Iterable[NDArray[Any]], dtype: DTypeLike) -> Any:
        memory.release()
        return joined(pieces, dtype)

    def kept_texts(self, pieces: Iterable[pa.Array]) -> Any:
        return PagedTexts.of(pieces)

    def _side(self, direction: Direction) -> tuple[Ints, Ints, Ints]:
        """The near ends, which are sorted, the predicates and the far ends."""
        subjects, predicates, objects = self.triples if direction == "out" else self.arriving
        return (subjects, predicates, objects) if direction == "out" else (objects, predicates, subjects)

    def _bounds(self, nodes: Ints, direction: Direction) -> tuple[Ints, Ints]:
        near_ends = self._side(direction)[0]
        return np.searchsorted(near_ends, nodes), np.searchsorted(near_ends, nodes, "right")

    def _places(self, nodes: Ints, direction: Direction) -> Iterator[tuple[Ints, Ints]]:
        """As `arrays.spread`, but a piece at a time: one class may have millions of instances."""
        starts, stops = self._bounds(nodes, direction)
        ends = np.cumsum(stops - starts)
        for stretch in stretches(int(ends[-1]) if len(ends) else 0, 2 * _EDGE_BYTES):
            turn = np.arange(stretch.start, stretch.stop)
            owner = np.searchsorted(ends, turn, "right")
            yield owner, turn + stops[owner] - ends[owner]

    def pack(self) -> Arrays:
        return {
            "offsets": self.terms.texts.offsets,
            "characters": self.terms.texts.characters,
            **self.triples._asdict(),
            **{f"arriving_{name}": column for name, column in self.arriving._asdict().items()},
            "about": pack_json([self.prefixes, self.notes]),
        }

    @classmethod
    def unpack(cls, arrays: Arrays) -> Any:
        """What was read from files: a dump, or a plain graph."""
        if "arriving_subjects" not in arrays:
            return Graph.unpack(arrays)
        terms = Terms(PagedTexts(cast(Paged, arrays["offsets"]), cast(Paged, arrays["characters"])))
        leaving, arriving = ([arrays[side + name] for name in Triples._fields] for side in ("", "arriving_"))
        prefixes, notes = unpack_json(arrays["about"])
        return cls(terms, *Triples(*leaving), prefixes, tuple(notes), arriving=Triples(*arriving))


def check_part(needed: int) -> None:
    memory.check_room(
        needed,
        "The part of the graph around these rows, which the features or the leak guard read,",
        'Take fewer rows, a smaller "depth" or "max_degree", exclude a common predicate',
    )


def _pieces(triples: Triples) -> Iterator[Triples]:
    return map(triples.where, stretches(len(triples.subjects), _EDGE_BYTES))
