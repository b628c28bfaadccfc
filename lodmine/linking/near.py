"""Two indexes that find names near a given one: by their spelling, and by their words.

Both are built a piece at a time and kept with their graph, so that those of a dump lie on disk.
"""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from lodmine.arrays import Floats, Hashes, Ints, distinct, positions_in, spread
from lodmine.graph.graph import Graph
from lodmine.graph.terms import hash_texts
from lodmine.graph.texts import pieces_of
from lodmine.linking.folding import COPIES, squeezed
from lodmine.paged import stretches

_SORTED_BYTES = 16
_MOST_COMPARED = 3_000  # names that one end of a query is compared with
_MOST_POSTINGS = 1_500  # a word in more names than this finds none by itself
_MOST_FOUND = 20


def most_edits(length: int) -> int:
    """How many typing errors a name of this many letters can have and still be recognised."""
    return 0 if length < 3 else 1 if length < 9 else 2


def best_of_each(owners: Ints, merits: Floats, most: int) -> Ints:
    """The positions of each owner's best few, in order. Ties go to the earlier position."""
    order = np.lexsort((-merits, owners))
    return order[np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) < most]


class _Beginnings:
    """Keys in order, so that all that begin alike lie together."""

    def __init__(self, graph: Graph, keys: Iterable[pa.Array]) -> None:
        heads = np.asarray(graph.kept(map(self._heads, keys), f"S{_SORTED_BYTES}"))
        order = np.lexsort(heads.view(">u8").reshape(-1, _SORTED_BYTES // 8).T[::-1])
        self.order = graph.kept([order], np.int32)
        self._sorted = graph.kept(
            (heads[order[some]] for some in stretches(len(order), _SORTED_BYTES)), heads.dtype
        )

    @staticmethod
    def _heads(keys: pa.Array) -> np.ndarray:
        return np.array(keys.cast(pa.large_binary()).to_numpy(zero_copy_only=False), f"S{_SORTED_BYTES}")

    def ranges(self, keys: pa.Array, lengths: Ints) -> tuple[Ints, Ints]:
        """For each key and each length in its row, where the keys with that many equal bytes lie."""
        letters = self._heads(keys).view(np.uint8).reshape(-1, 1, _SORTED_BYTES)
        fixed = np.arange(_SORTED_BYTES) < lengths[:, :, None]
        low, high = (np.where(fixed, letters, np.uint8(rest)).view(self._sorted.dtype) for rest in (0, 255))
        return np.searchsorted(self._sorted, low[..., 0]), np.searchsorted(
            self._sorted, high[..., 0], "right"
        )


class SpellingIndex:
    """Wherever a name is cut in two, one typing error leaves either its beginning or its end whole."""

    def __init__(self, graph: Graph, words: pa.Array) -> None:
        self._keys = keys = graph.kept_texts(map(squeezed, pieces_of(words)))
        self._lengths = graph.kept((pc.utf8_length(each).to_numpy() for each in pieces_of(keys)), np.int32)
        self._ends = (
            _Beginnings(graph, pieces_of(keys, COPIES)),
            _Beginnings(graph, map(pc.utf8_reverse, pieces_of(keys, COPIES))),
        )

    def find(self, words: pa.Array) -> tuple[Ints, Ints]:
        """The pairs (query, name) that are a typing error or two apart."""
        keys = squeezed(words)
        lengths = pc.utf8_length(keys).to_numpy()
        allowed = np.array([most_edits(length) for length in lengths.tolist()], int)
        queries, names = self._sharing_an_end(keys)
        close = np.abs(self._lengths[names] - lengths[queries]) <= allowed[queries]
        pairs = distinct(queries[close] * len(self._keys) + names[close])
        queries, names = np.divmod(pairs, max(len(self._keys), 1))
        edits = process.cpdist(
            keys.to_numpy(zero_copy_only=False)[queries],
            self._keys.take(names).to_numpy(zero_copy_only=False),
            scorer=OSA.distance,
            score_cutoff=2,
        ).ravel()
        near = np.flatnonzero(edits <= allowed[queries])
        best = near[best_of_each(queries[near], -edits[near].astype(float), 2 * _MOST_FOUND)]
        return queries[best], names[best]

    def _sharing_an_end(self, keys: pa.Array) -> tuple[Ints, Ints]:
        sizes = pc.binary_length(keys).to_numpy()[:, None]
        cuts = sizes * np.arange(2, 7) // 8
        # The letter at the cut belongs to neither end, which allows for two swapped letters.
        ranges = (
            self._ends[0].ranges(keys, cuts),
            self._ends[1].ranges(pc.utf8_reverse(keys), sizes - cuts - 1),
        )
        cheapest = np.arange(len(keys)), np.argmin(sum(stops - starts for starts, stops in ranges), axis=1)
        queries, names = [], []
        for end, (starts, stops) in zip(self._ends, ranges, strict=True):
            first = starts[cheapest]
            query, at = spread(first, np.minimum(stops[cheapest], first + _MOST_COMPARED))
            queries.append(query)
            names.append(end.order[at])
        return np.concatenate(queries), np.concatenate(names)


class WordIndex:
    """Which names hold each word, and how much a word tells."""

    def __init__(self, graph: Graph, words: pa.Array) -> None:
        self._hashes, held = _words_of_names(words)
        self._name_starts, self._words = (
            graph.kept([each], each.dtype) for each in (held.indptr, held.indices)
        )
        holders = held.T.tocsr()
        self._word_starts, self._names = holders.indptr, graph.kept([holders.indices], np.int32)
        del holders
        self._counts = np.diff(self._word_starts)
        # A small graph cannot show that a word is common, so it is counted as part of a larger one.
        self._weights = 1 - np.log(self._counts) / np.log(len(words) + 1000)
        self._name_weights = graph.kept(
            (held[some] @ self._weights for some in stretches(len(words), 64)), float
        )

    def weights(self, words: list[str]) -> Floats:
        """From 1 for a word in at most one name, down towards 0 for a word in all."""
        numbers = positions_in(self._hashes, hash_texts(words))
        return np.where(numbers >= 0, self._weights[numbers], 1.0)

    def find(self, words: pa.Array, promise: Callable[[Ints], Floats]) -> tuple[Ints, Ints]:
        """The pairs (query, name) that share most of their telling words. `promise` parts near ties."""
        lists = pc.split_pattern(words, " ")
        numbers = positions_in(self._hashes, hash_texts(lists.values.to_numpy(zero_copy_only=False)))
        owners = pc.list_parent_indices(lists).to_numpy()
        totals = np.bincount(owners, np.where(numbers >= 0, self._weights[numbers], 1), len(words))
        size = len(self._hashes)
        held = distinct((owners * size + numbers)[numbers >= 0])
        owners, numbers = np.divmod(held, size)

        rarest = best_of_each(owners, self._weights[numbers], 3)
        rarest = rarest[self._counts[numbers[rarest]] <= _MOST_POSTINGS]
        via, at = spread(self._word_starts[numbers[rarest]], self._word_starts[numbers[rarest] + 1])
        pairs = distinct(owners[rarest][via] * len(self._name_weights) + self._names[at])
        queries, names = np.divmod(pairs, len(self._name_weights))

        pair, at = spread(self._name_starts[names], self._name_starts[names + 1])
        word = self._words[at]
        common = positions_in(held, queries[pair] * size + word) >= 0
        shared = np.bincount(pair[common], self._weights[word[common]], len(names))
        of_query, of_name = shared / totals[queries], shared / self._name_weights[names]
        near = np.flatnonzero(of_query + of_name > 1.1)
        merit = 1.5 * of_query[near] + of_name[near] + promise(names[near])
        best = near[best_of_each(queries[near], merit, _MOST_FOUND)]
        return queries[best], names[best]


def _words_of_names(names: pa.Array) -> tuple[Hashes, sparse.csr_array]:
    """The sorted hashes of all words, and for each name the places of its words among them."""
    pieces, sizes = [], [np.zeros(1, np.int32)]
    for piece in pieces_of(names, COPIES):
        lists = pc.split_pattern(piece, " ")
        coded = lists.values.dictionary_encode()
        pieces.append((hash_texts(coded.dictionary.to_numpy(zero_copy_only=False)), np.array(coded.indices)))
        sizes.append(np.diff(lists.offsets.to_numpy()))
    hashes = distinct(np.concatenate([own for own, _ in pieces]))
    numbers = np.concatenate([np.searchsorted(hashes, own).astype(np.int32)[codes] for own, codes in pieces])
    starts = np.cumsum(np.concatenate(sizes), dtype=np.int32)
    held = sparse.csr_array((np.ones(len(numbers), bool), numbers, starts), (len(names), len(hashes)))
    held.sum_duplicates()
    return hashes, held
