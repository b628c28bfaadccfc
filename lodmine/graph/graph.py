"""The graph: a set of integer triples, indexed by subject and by object."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeVar, cast

import numpy as np
import pyarrow as pa
from scipy import sparse

from lodmine.arrays import Bools, Ints, spread
from lodmine.graph.terms import Terms
from lodmine.store import Arrays, pack_json, unpack_json

Direction = Literal["out", "in"]
T = TypeVar("T")


class Edges(NamedTuple):
    """Triples seen from some nodes. `owner` is the position, among those nodes, of the near end."""

    owner: Ints
    predicate: Ints
    other: Ints

    def where(self, keep: Bools) -> "Edges":
        return Edges(self.owner[keep], self.predicate[keep], self.other[keep])


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable set of triples, sorted by subject, predicate and object. `GraphBuilder` makes one."""

    terms: Terms
    subjects: Ints
    predicates: Ints
    objects: Ints
    prefixes: Mapping[str, str] = field(default_factory=dict)
    """Those that its files declared."""
    notes: tuple[str, ...] = ()
    """What was odd about its source, in sentences."""

    def __len__(self) -> int:
        return len(self.subjects)

    def __repr__(self) -> str:
        return f"<Graph of {len(self):,} triples>"

    def __deepcopy__(self, _memo: object) -> Self:
        return self  # immutable, so scikit-learn's clones can share it

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def nbytes(self) -> int:
        return int(self.terms.texts.nbytes + 16 * len(self.terms) + 16 * len(self))

    def edges(self, nodes: Ints, direction: Direction = "out", via: Sequence[str] | None = None) -> Edges:
        """The triples that leave, or reach, each node; all, or those of the predicates `via`."""
        owner, triples = self.triples_at(nodes, direction)
        far_ends = self.objects if direction == "out" else self.subjects
        edges = Edges(owner, self.predicates[triples], far_ends[triples])
        return edges if via is None else edges.where(np.isin(edges.predicate, self.terms.known(via)))

    def triples_at(self, nodes: Ints, direction: Direction) -> tuple[Ints, Ints]:
        """As `edges`, but as (owner, the triple's position in the graph)."""
        starts = self.starts(direction)
        owner, positions = spread(starts[nodes], starts[nodes + 1])
        return owner, positions if direction == "out" else self._by_object[positions]

    def starts(self, direction: Direction) -> Ints:
        """For each term, where its triples begin in the index; differences are the terms' degrees."""
        ends = self.subjects if direction == "out" else self.objects
        return self.derived(
            ("starts", direction), lambda: np.r_[0, np.cumsum(np.bincount(ends, minlength=len(self.terms)))]
        )

    def degrees(self, nodes: Ints, direction: Direction) -> sparse.coo_array:
        """The table of degrees: a row for each node, a column for each predicate's number. Entries add up."""
        edges = self.edges(nodes, direction)
        counts = np.ones(len(edges.owner))
        return sparse.coo_array((counts, (edges.owner, edges.predicate)), (len(nodes), len(self.terms)))

    def having(self, predicates: Sequence[str]) -> Bools:
        """Which triples have one of the predicates."""
        wanted = np.zeros(len(self.terms), bool)
        wanted[self.terms.known(predicates)] = True
        return wanted[self.predicates]

    def without(self, dropped: Bools) -> "Graph":
        """The graph less some triples. Terms keep their numbers."""
        if not dropped.any():
            return self
        keep = ~dropped
        return replace(
            self, subjects=self.subjects[keep], predicates=self.predicates[keep], objects=self.objects[keep]
        )

    def derived(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something that follows from the graph alone, such as an index: made once, and kept with it."""
        if name not in self._derived:
            self._derived[name] = make()
        return cast(T, self._derived[name])

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def _by_object(self) -> Ints:
        # Sorting packed numbers is several times as fast as a stable argsort.
        packed = (self.objects.astype(np.int64) << 32) | np.arange(len(self))
        packed.sort()
        return packed.astype(np.int32)

    def pack(self) -> Arrays:
        _, offsets, characters = self.terms.texts.buffers()
        return {
            "offsets": np.frombuffer(offsets, np.int64)[: len(self.terms) + 1],
            "characters": np.frombuffer(characters or b"", np.uint8),
            "subjects": self.subjects,
            "predicates": self.predicates,
            "objects": self.objects,
            "about": pack_json([self.prefixes, self.notes]),
        }

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        offsets, characters = pa.py_buffer(arrays["offsets"]), pa.py_buffer(arrays["characters"])
        terms = Terms(pa.LargeStringArray.from_buffers(len(arrays["offsets"]) - 1, offsets, characters))
        prefixes, notes = unpack_json(arrays["about"])
        return cls(terms, arrays["subjects"], arrays["predicates"], arrays["objects"], prefixes, tuple(notes))
