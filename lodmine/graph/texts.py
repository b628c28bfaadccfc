"""An Arrow array of text that stays in files."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lodmine import memory
from lodmine.arrays import Ints
from lodmine.paged import Paged, grouped, stretches


def buffers_of(texts: pa.LargeStringArray) -> tuple[Ints, NDArray[np.uint8]]:
    """The offsets, from 0, and the characters."""
    _, offsets, characters = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    letters = np.frombuffer(characters or b"", np.uint8)[starts[0] : starts[-1]]
    return starts - starts[0] if starts[0] else starts, letters


def texts_from(offsets: Ints, characters: NDArray[np.uint8]) -> pa.LargeStringArray:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(characters))


def pieces_of(texts: "pa.Array | PagedTexts", copies: int = 1) -> Iterator[pa.LargeStringArray]:
    """Some texts at a time; fewer for work that makes many copies of them."""
    mean = texts.nbytes // max(len(texts), 1) + 1
    return (texts[stretch] for stretch in stretches(len(texts), copies * mean))


class PagedTexts:
    """Has as much of an Arrow array's ways as `Terms` needs. What is taken from it is a plain Arrow array."""

    def __init__(self, offsets: Paged, characters: Paged) -> None:
        self.offsets, self.characters = offsets, characters

    @classmethod
    def of(cls, pieces: Iterable[pa.LargeStringArray] = ()) -> Self:
        texts = cls(Paged.of(np.zeros(1, np.int64)), Paged(np.uint8))
        for piece in pieces:
            texts.append(piece)
        return texts

    def append(self, texts: pa.LargeStringArray) -> None:
        offsets, characters = buffers_of(texts)
        self.offsets.append(offsets[1:] + len(self.characters))
        self.characters.append(characters)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def nbytes(self) -> int:
        return self.offsets.nbytes + self.characters.nbytes

    def __getitem__(self, where: int | slice) -> Any:
        if not isinstance(where, slice):
            return self[where : where + 1][0]
        start, stop, _ = where.indices(len(self))
        offsets = self.offsets[start : stop + 1]
        return texts_from(offsets - offsets[0], self.characters[offsets[0] : offsets[-1]])

    def take(self, ids: Ints) -> pa.LargeStringArray:
        wanted, places = np.unique(np.asarray(ids, np.int64), return_inverse=True)
        starts, stops = self.offsets[wanted], self.offsets[wanted + 1]
        found = [pa.array([], pa.large_string())]
        for _, at in grouped(starts // memory.piece_bytes()):
            # Every other text is the gap between two that are wanted.
            bounds = np.column_stack([starts[at], stops[at]]).ravel()
            with_gaps = texts_from(
                bounds - bounds[0], self.characters.mapped(int(bounds[0]), int(bounds[-1]))
            )
            found.append(with_gaps.take(2 * np.arange(len(at))))
        return pa.concat_arrays(found).take(places)
