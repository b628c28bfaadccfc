"""Building a graph within the memory limit: in memory while it fits, else by sorting it on disk."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa

from lodmine import memory
from lodmine.arrays import Ints, distinct, spread
from lodmine.errors import InputError
from lodmine.graph.builder import GraphBuilder, ranked, sorted_triples
from lodmine.graph.dump import Dump, paged_triples
from lodmine.graph.graph import Graph, Triples, stable_order
from lodmine.graph.terms import Terms
from lodmine.graph.texts import PagedTexts, buffers_of
from lodmine.paged import Paged
from lodmine.progress import Progress

_COST_OF_WHOLE = 4
"""Building a graph in memory and working on it takes so many times the size of its coded pieces."""
_PIECES_IN_RUN = 3
_SAMPLES = 16  # for each piece that is merged, to make their sizes even
_TRIPLE_BYTES = 12
_SORTING = "Sorting the graph on disk"


class SpillingBuilder:
    """Once its pieces outgrow their share of memory, they go to disk as runs: small graphs, merged at the end."""

    def __init__(self) -> None:
        self._builder = GraphBuilder()
        self._runs: _Runs | None = None

    def add_lines(self, text: bytes) -> None:
        self._builder.add_lines(text)
        if self._runs is None and _COST_OF_WHOLE * self._builder.nbytes > memory.room():
            self._runs = _Runs()
        size = _PIECES_IN_RUN * memory.piece_bytes()
        while self._runs and self._builder.nbytes > size:
            self._runs.add(self._builder.split_off(size).build())
            memory.release()

    def build(self, prefixes: Mapping[str, str], progress: Progress) -> Graph:
        if self._runs is None:
            return self._builder.build(prefixes)
        self._runs.add(self._builder.build())
        return self._runs.merged(prefixes, progress)


class _Runs:
    """The terms and triples of small graphs, end to end."""

    def __init__(self) -> None:
        self._texts = PagedTexts.of()
        self._triples = paged_triples([])
        self._text_starts, self._triple_starts = [0], [0]
        self._samples: list[str] = []

    def add(self, run: Graph) -> None:
        texts = run.terms.texts
        self._texts.append(texts)
        for column, values in zip(self._triples, run.triples, strict=True):
            column.append(values)  # type: ignore[attr-defined]
        self._text_starts.append(len(self._texts))
        self._triple_starts.append(len(self._triples.subjects))
        weights = buffers_of(texts)[0][:-1] + 16 * np.arange(len(texts))
        sampled = np.flatnonzero(np.diff(weights // max(memory.piece_bytes() // _SAMPLES, 1), prepend=-1))
        self._samples += [text[:200] for text in texts.take(sampled).to_pylist()]

    def merged(self, prefixes: Mapping[str, str], progress: Progress) -> Dump:
        terms, numbers = self._merged_terms(lambda share: progress(_SORTING, share, 3))
        # Both numberings follow the order of the texts, so each run stays sorted.
        runs = (
            Triples(*(new[column] for column in self._triples.where(slice(*bounds))))
            for bounds, new in zip(pairwise(self._triple_starts), numbers, strict=True)
        )
        leaving = paged_triples(
            sorted_triples(*piece, len(terms))
            for piece in _merged(
                runs, "subjects", "predicates", lambda share: progress(_SORTING, 1 + share, 3)
            )
        )
        size = max(_PIECES_IN_RUN * memory.piece_bytes() // _TRIPLE_BYTES, 1)
        starts = range(0, len(leaving.subjects), size)
        runs = (_by_object(leaving.where(slice(start, start + size))) for start in starts)
        pieces = _merged(runs, "objects", "subjects", lambda share: progress(_SORTING, 2 + share, 3))
        return Dump(terms, *leaving, dict(prefixes), arriving=paged_triples(map(_by_object, pieces)))

    def _merged_terms(self, tell: Callable[[float], None]) -> tuple[Terms, Iterator[Ints]]:
        """The distinct terms of all runs, and for each run its terms' new numbers."""
        cuts = sorted(self._samples)[_SAMPLES::_SAMPLES]
        found = []
        for start, stop in pairwise(self._text_starts):
            run = self._texts[start:stop]
            within = (bisect_left(run, cut, key=lambda text: text.as_py()) for cut in cuts)
            found.append([start, *(start + at for at in within), stop])
        bounds = np.array(found).T  # a row for each cut, a column for each run
        texts, numbers = PagedTexts.of(), Paged(np.int32)
        for done, (starts, stops) in enumerate(pairwise(bounds.tolist())):
            tell(done / len(bounds))
            shares = [self._texts[start:stop] for start, stop in zip(starts, stops, strict=True)]
            ordered, ranks = ranked(pa.concat_arrays(shares))
            if len(texts) + len(ordered) >= 2**31:
                raise InputError(
                    "The graph has over 2 billion terms, the limit. Load it into a SPARQL server."
                )
            numbers.append(ranks + len(texts))
            texts.append(ordered)
        sizes = np.diff(bounds, axis=0)
        ends = np.cumsum(sizes).reshape(sizes.shape)
        return Terms(texts), (
            numbers[spread(end - size, end)[1]] for end, size in zip(ends.T, sizes.T, strict=True)
        )


def _merged(
    runs: Iterator[Triples], first: str, second: str, tell: Callable[[float], None]
) -> Iterator[Triples]:
    """Deals runs that are sorted by two columns into pieces, so that sorting each piece sorts them all."""
    step = max(memory.piece_bytes() // _TRIPLE_BYTES // _SAMPLES, 1)
    starts = [0]
    samples: list[Ints] = []

    def keys(run: Triples) -> Ints:
        return getattr(run, first).astype(np.int64) << 32 | getattr(run, second)

    def sampled(run: Triples) -> Triples:
        tell(0)
        starts.append(starts[-1] + len(run.subjects))
        samples.append(keys(run.where(slice(None, None, step))))
        return run

    triples = paged_triples(map(sampled, runs))
    cuts = distinct(np.sort(np.concatenate(samples))[_SAMPLES::_SAMPLES])
    bounds = [
        np.r_[start, start + np.searchsorted(keys(triples.where(slice(start, stop))), cuts), stop]
        for start, stop in pairwise(starts)
    ]
    for done in range(len(cuts) + 1):
        tell(done / (len(cuts) + 1))
        yield Triples.joined(triples.where(slice(each[done], each[done + 1])) for each in bounds)


def _by_object(triples: Triples) -> Triples:
    return triples.where(stable_order(triples.objects))
