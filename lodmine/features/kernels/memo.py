"""A small memory of recent work, which the points of a sweep share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar, cast

from scipy import sparse

from lodmine import memory

T = TypeVar("T")

MOST_BYTES = 256 * 2**20
MOST_ITEMS = 200


@dataclass
class _Slot:
    lock: Lock = field(default_factory=Lock)
    value: Any = None
    nbytes: int = 0


class Memo:
    """Keeps the results that were used last. A thread that asks for one in the making waits for it."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._slots: dict[Hashable, _Slot] = {}
        self._lock = Lock()

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """The result under `key`: an array, a sparse matrix, or a tuple of such. Nobody may change it."""
        with self._lock:
            slot = self._slots[key] = self._slots.pop(key, _Slot())  # now the newest
        with slot.lock:
            if slot.value is None:
                slot.value = make()
                slot.nbytes = _nbytes(slot.value)
        most_bytes = min(self._most_bytes, memory.room() // 4)
        with self._lock:
            if slot.nbytes > most_bytes:  # it would push out all else, and then itself
                self._slots.pop(key, None)
            while len(self._slots) > MOST_ITEMS or self._held() > most_bytes:
                del self._slots[next(iter(self._slots))]
        return cast(T, slot.value)

    def _held(self) -> int:
        return sum(slot.nbytes for slot in self._slots.values())


MEMO = Memo()
"""One for all graphs, so that many visitors' graphs together keep no more than one would."""


def _nbytes(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_nbytes, value))
    if sparse.issparse(value):
        return _nbytes((value.data, value.indices, value.indptr))
    return int(value.nbytes)
