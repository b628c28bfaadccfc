"""The graph: a set of integer triples, indexed by subject and by object."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeVar, cast

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from lodmine.arrays import Bools, Ints, distinct, spread
from lodmine.graph.terms import Terms
from lodmine.graph.texts import buffers_of, texts_from
from lodmine.store import Arrays, pack_json, unpack_json

Direction = Literal["out", "in"]
DIRECTIONS: tuple[Direction, ...] = ("out", "in")
T = TypeVar("T")


class Triples(NamedTuple):
    subjects: Ints
    predicates: Ints
    objects: Ints

    def where(self, keep: Bools | Ints | slice) -> "Triples":
        return Triples(self.subjects[keep], self.predicates[keep], self.objects[keep])

    @classmethod
    def joined(cls, pieces: Iterable["Triples"]) -> "Triples":
        return cls(*map(np.concatenate, zip(np.zeros((3, 0), np.int32), *pieces, strict=True)))


class Edges(NamedTuple):
    """Triples seen from some nodes. `owner` is the position, among those nodes, of the near end."""

    owner: Ints
    predicate: Ints
    other: Ints

    def where(self, keep: Bools) -> "Edges":
        return Edges(self.owner[keep], self.predicate[keep], self.other[keep])


class Unfetched(NamedTuple):
    """Triples that were counted but not fetched: so many at a node with a predicate. Sorted by node."""

    node: Ints
    predicate: Ints
    number: Ints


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
    unfetched: Mapping[Direction, Unfetched] = field(default_factory=dict)
    """What the table of degrees has beyond the triples."""
    names: "Graph | None" = None
    """Labels that were fetched only to be shown, and so must not count as triples."""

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
        tables = sum(column.nbytes for table in self.unfetched.values() for column in table)
        beside = tables + (self.names.nbytes if self.names else 0)
        return int(self.terms.texts.nbytes + 16 * len(self.terms) + 16 * len(self) + beside)

    def edges(self, nodes: Ints, direction: Direction = "out", via: Sequence[str] | None = None) -> Edges:
        """The triples that leave, or reach, each node; all, or those of the predicates `via`."""
        starts = self.starts(direction)
        owner, positions = spread(starts[nodes], starts[nodes + 1])
        triples = positions if direction == "out" else self._by_object[positions]
        far_ends = self.objects if direction == "out" else self.subjects
        edges = Edges(owner, self.predicates[triples], far_ends[triples])
        return edges if via is None else edges.where(np.isin(edges.predicate, self.terms.known(via)))

    def counts(self, nodes: Ints, direction: Direction) -> Ints:
        """How many edges each node has."""
        return self.starts(direction)[nodes + 1] - self.starts(direction)[nodes]

    @property
    def triples(self) -> Triples:
        return Triples(self.subjects, self.predicates, self.objects)

    def pieces(self) -> Iterator[Triples]:
        """All triples in order, as many at a time as fit in memory."""
        yield self.triples

    def stating(self, predicates: Ints) -> Iterator[Triples]:
        """The triples of some predicates, in pieces."""
        wanted = self.terms.marked(predicates)
        return (piece.where(wanted[piece.predicates]) for piece in self.pieces())

    def ends(self, predicates: Ints, direction: Direction = "out") -> Ints:
        """The sorted distinct objects of some predicates; for "in", their subjects."""
        far_ends = (
            each.objects if direction == "out" else each.subjects for each in self.stating(predicates)
        )
        return distinct(np.concatenate(list(map(distinct, far_ends))))

    def starts(self, direction: Direction) -> Ints:
        """For each term, where its triples begin in the index."""
        ends = self.subjects if direction == "out" else self.objects
        return self.derived(
            ("starts", direction), lambda: np.r_[0, np.cumsum(np.bincount(ends, minlength=len(self.terms)))]
        )

    def degrees(self, nodes: Ints, direction: Direction) -> sparse.coo_array:
        """The table of degrees: a row for each node, a column for each predicate's number. Entries add up."""
        owner, predicate, _ = self.edges(nodes, direction)
        counts = np.ones(len(owner))
        if table := self.unfetched.get(direction):
            more, at = spread(np.searchsorted(table.node, nodes), np.searchsorted(table.node, nodes, "right"))
            owner, predicate = np.r_[owner, more], np.r_[predicate, table.predicate[at]]
            counts = np.r_[counts, table.number[at]]
        return sparse.coo_array((counts, (owner, predicate)), (len(nodes), len(self.terms)))

    @cached_property
    def total_degrees(self) -> Ints:
        """For each term, the triples that leave it plus those that reach it, fetched or not."""
        totals = np.diff(self.starts("out")) + np.diff(self.starts("in"))
        for table in self.unfetched.values():
            np.add.at(totals, table.node, table.number)
        return totals

    def having(self, predicates: Sequence[str]) -> Bools:
        """Which triples have one of the predicates."""
        return self.terms.marked(self.terms.known(predicates))[self.predicates]

    def without(self, dropped: Bools) -> "Graph":
        """The graph less some triples. Terms keep their numbers."""
        if not dropped.any():
            return self
        return replace(self, **self.triples.where(~dropped)._asdict())

    def dropping(self, test: Callable[[Triples], Bools]) -> "Graph":
        """As `without`, by a test that may be put to a piece at a time."""
        return self.without(test(self.triples))

    def without_predicates(self, predicates: Sequence[str]) -> "Graph":
        """The graph less all triples with some predicates, those that were only counted included."""
        unwanted = self.terms.marked(self.terms.known(predicates))
        graph = self.dropping(lambda triples: unwanted[triples.predicates])
        if not self.unfetched and not self.names:
            return graph
        unfetched = {}
        for direction, table in self.unfetched.items():
            keep = ~unwanted[table.predicate]
            unfetched[direction] = Unfetched(*(column[keep] for column in table))
        names = self.names.without_predicates(predicates) if self.names else None
        return replace(graph, unfetched=unfetched, names=names)

    def derived(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something that follows from the graph alone, such as an index: made once, and kept with it."""
        if name not in self._derived:
            self._derived[name] = make()
        return cast(T, self._derived[name])

    def kept(self, pieces: Iterable[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
        """One array of some pieces, for an index. It lies where the graph does: in memory or on disk."""
        return np.concatenate([np.zeros(0, dtype), *pieces], dtype=dtype)

    def kept_texts(self, pieces: Iterable[pa.Array]) -> pa.Array:
        return pa.concat_arrays([pa.array([], pa.large_string()), *pieces])

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def _by_object(self) -> Ints:
        return stable_order(self.objects)

    def pack(self) -> Arrays:
        offsets, characters = buffers_of(self.terms.texts)
        return {
            "offsets": offsets,
            "characters": characters,
            "subjects": self.subjects,
            "predicates": self.predicates,
            "objects": self.objects,
            "about": pack_json([self.prefixes, self.notes]),
            **{f"unfetched_{direction}": np.stack(table) for direction, table in self.unfetched.items()},
            **{f"names_{name}": array for name, array in (self.names.pack() if self.names else {}).items()},
        }

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        terms = Terms(texts_from(arrays["offsets"], arrays["characters"]))
        prefixes, notes = unpack_json(arrays["about"])
        triples = arrays["subjects"], arrays["predicates"], arrays["objects"]
        unfetched = {
            direction: Unfetched(*arrays[name])
            for direction in DIRECTIONS
            if (name := f"unfetched_{direction}") in arrays
        }
        names = {name.removeprefix("names_"): arrays[name] for name in arrays if name.startswith("names_")}
        return cls(terms, *triples, prefixes, tuple(notes), unfetched, cls.unpack(names) if names else None)


def stable_order(ids: Ints) -> Ints:
    """Sorting packed numbers is several times as fast as a stable argsort."""
    packed = (ids.astype(np.int64) << 32) | np.arange(len(ids))
    packed.sort()
    return packed.astype(np.int32)
