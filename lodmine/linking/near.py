"""Two indexes that find names near a given one: by their spelling, and by their words."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from lodmine.arrays import Floats, Ints, distinct, positions_in, spread
from lodmine.graph.terms import hash_texts
from lodmine.linking.folding import squeezed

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

    def __init__(self, keys: pa.Array) -> None:
        heads = self._heads(keys)
        self.order = np.lexsort(heads.view(">u8").reshape(-1, _SORTED_BYTES // 8).T[::-1]).astype(np.int32)
        self._sorted = heads[self.order]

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

    def __init__(self, words: pa.Array) -> None:
        self._keys = squeezed(words)
        self._lengths = pc.utf8_length(self._keys).to_numpy()
        self._ends = _Beginnings(self._keys), _Beginnings(pc.utf8_reverse(self._keys))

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

    def __init__(self, words: pa.Array) -> None:
        lists = pc.split_pattern(words, " ")
        coded = lists.values.dictionary_encode()
        hashes = hash_texts(coded.dictionary.to_numpy(zero_copy_only=False))
        self._hashes = np.sort(hashes)
        numbers = np.argsort(np.argsort(hashes))[coded.indices.to_numpy()]
        self._words = sparse.csr_array(
            (np.ones(len(numbers), bool), numbers.astype(np.int32), lists.offsets.to_numpy().copy()),
            (len(words), len(hashes)),
        )
        self._words.sum_duplicates()
        self._names = self._words.T.tocsr()
        self._counts = np.diff(self._names.indptr)
        # A small graph cannot show that a word is common, so it is counted as part of a larger one.
        self._weights = 1 - np.log(self._counts) / np.log(len(words) + 1000)
        self._name_weights = self._words @ self._weights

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
        via, at = spread(self._names.indptr[numbers[rarest]], self._names.indptr[numbers[rarest] + 1])
        pairs = distinct(owners[rarest][via] * self._words.shape[0] + self._names.indices[at])
        queries, names = np.divmod(pairs, self._words.shape[0])

        pair, at = spread(self._words.indptr[names], self._words.indptr[names + 1])
        word = self._words.indices[at]
        common = positions_in(held, queries[pair] * size + word) >= 0
        shared = np.bincount(pair[common], self._weights[word[common]], len(names))
        of_query, of_name = shared / totals[queries], shared / self._name_weights[names]
        near = np.flatnonzero(of_query + of_name > 1.1)
        merit = 1.5 * of_query[near] + of_name[near] + promise(names[near])
        best = near[best_of_each(queries[near], merit, _MOST_FOUND)]
        return queries[best], names[best]
