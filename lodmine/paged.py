"""Arrays that stay in a file, of which only a piece at a time is in memory.

Mapping the whole file would not do: each page that was ever touched counts as the process's memory.
"""

import mmap
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import platformdirs
from numpy.typing import DTypeLike, NDArray

from lodmine import memory
from lodmine.arrays import Ints
from lodmine.errors import InputError


class Paged:
    """One dimension, filled by `append` and then read like a NumPy array, from any thread."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        self._file: IO[bytes] | None = None
        self._start = self._length = 0
        self._lock = threading.Lock()

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        paged = cls(array.dtype)
        paged.append(array)
        return paged

    @classmethod
    def open(cls, path: Path) -> Self:
        """A saved array. It stays readable if the file is deleted."""
        mapped = np.load(path, mmap_mode="r")
        paged = cls(mapped.dtype)
        paged._use(path.open("rb"))
        paged._start, paged._length = mapped.offset, len(mapped)
        return paged

    def save(self, path: Path) -> None:
        with path.open("wb") as file, self._lock:
            header = {"descr": self.dtype.str, "fortran_order": False, "shape": (len(self),)}
            np.lib.format.write_array_header_1_0(file, header)
            if self._file:
                self._file.seek(self._start)
                shutil.copyfileobj(self._file, file)

    def append(self, values: NDArray[Any]) -> None:
        # The usual temporary folder may itself lie in memory.
        folder = platformdirs.user_cache_path("lodmine")
        try:
            if self._file is None:
                folder.mkdir(parents=True, exist_ok=True)
            file = self._file or self._use(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
            file.seek(self.nbytes)
            file.write(np.ascontiguousarray(values, self.dtype).view(np.uint8).data)
            file.flush()
        except OSError as error:
            raise InputError(
                f'A graph that does not fit in memory is kept in "{folder}", which cannot be written: '
                f"{error.strerror}. Make room there, or allow more memory ({memory.MEMORY_VARIABLE})."
            ) from error
        self._length += len(values)

    def _use(self, file: IO[bytes]) -> IO[bytes]:
        weakref.finalize(self, file.close)
        self._file = file
        return file

    def __len__(self) -> int:
        return self._length

    @property
    def nbytes(self) -> int:
        return self._length * self.dtype.itemsize

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Paged.of, (self[:],)

    def __getitem__(self, where: slice | Ints) -> NDArray[Any]:
        if isinstance(where, slice):
            start, stop, _ = where.indices(len(self))
            found = np.empty(max(stop - start, 0), self.dtype)
            if self._file:
                with self._lock:
                    self._file.seek(self._start + start * self.dtype.itemsize)
                    self._file.readinto(found.view(np.uint8).data)  # type: ignore[attr-defined]
            return found
        found, size = np.empty(len(where), self.dtype), self._piece_length
        for piece, at in grouped(where // size):
            found[at] = self.mapped(piece * size, (piece + 1) * size)[where[at] - piece * size]
        return found

    def searchsorted(self, values: NDArray[Any], side: Any = "left", sorter: None = None) -> Ints:
        """What `np.searchsorted` calls."""
        wanted, size = values.ravel().astype(self.dtype), self._piece_length
        found = np.zeros(len(wanted), np.int64)
        for piece, at in grouped(np.searchsorted(self._firsts, wanted, side) - 1):
            if piece >= 0:
                within = np.searchsorted(self.mapped(piece * size, (piece + 1) * size), wanted[at], side)
                found[at] = piece * size + within
        return found.reshape(values.shape)

    def mapped(self, start: int, stop: int) -> NDArray[Any]:
        """A stretch whose pages are read as they are touched, and given back with it."""
        length = min(stop, len(self)) - start
        if length <= 0 or not self._file:
            return np.zeros(0, self.dtype)
        first = self._start + start * self.dtype.itemsize
        before = first % mmap.ALLOCATIONGRANULARITY
        size = before + length * self.dtype.itemsize
        pages = mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=first - before)
        return np.frombuffer(pages, self.dtype, length, before)

    @cached_property
    def _piece_length(self) -> int:
        return max(memory.piece_bytes() // self.dtype.itemsize, 1)

    @cached_property
    def _firsts(self) -> NDArray[Any]:
        return self[np.arange(0, len(self), self._piece_length)]


def joined(pieces: Iterable[NDArray[Any]], dtype: DTypeLike) -> Paged:
    paged = Paged(dtype)
    for piece in pieces:
        paged.append(piece)
    return paged


def stretches(length: int, item_bytes: int) -> Iterator[slice]:
    """Cuts so many items into pieces, of which there is at least one."""
    size = max(memory.piece_bytes() // item_bytes, 1)
    return (slice(start, min(start + size, length)) for start in range(0, max(length, 1), size))


def grouped(groups: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct number, with its positions."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order])) + 1
    for start, stop in pairwise([0, *starts.tolist(), len(groups)]) if len(groups) else ():
        yield int(groups[order[start]]), order[start:stop]
