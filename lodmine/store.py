"""The one store of results: each stage's output, under a digest of its inputs and options."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
import platformdirs
from numpy.typing import NDArray

from lodmine import memory
from lodmine.errors import unreadable
from lodmine.paged import Paged

MEMORY_BYTES = 1_500_000_000
"""The most that results take in memory. Under a low limit, they take a third of the room for data."""
DISK_BYTES = 5_000_000_000
ENTRY_BYTES = 50_000  # what a value that does not state its size is taken to weigh
_PAGED = ".paged"

Arrays = Mapping[str, NDArray[Any]]
T = TypeVar("T")


class Packable(Protocol):
    """A value that can be kept on disk, as plain arrays and never as a pickle."""

    def pack(self) -> Arrays: ...

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self: ...


def pack_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack_json(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


def digest(*parts: object) -> str:
    """A short name for some JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def array_digest(array: NDArray[Any]) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """A digest of a file's bytes, which are read again only when the file has changed."""
    try:
        status = path.stat()
        return _digest_bytes(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise unreadable(path, error) from error


@lru_cache(maxsize=1024)
def _digest_bytes(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@cache
def code_digest() -> str:
    """What other code computed must not pass for a result of this code."""
    return digest([file_digest(path) for path in sorted(Path(__file__).parent.rglob("*.py"))])[:8]


@dataclass(frozen=True)
class Entry:
    value: Any
    seconds: float
    size: int


class Store:
    """Recent results in memory, and packable ones on disk too. Both are bounded; the least used go first."""

    def __init__(self, folder: Path, *, memory_bytes: int = MEMORY_BYTES, disk_bytes: int = DISK_BYTES):
        self.folder = folder
        self._memory_bytes = memory_bytes
        self._disk_bytes = disk_bytes
        self._written_since_trim = disk_bytes
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._held_bytes = 0
        self._lock = threading.Lock()
        self._makers: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def remember(self, key: str, make: Callable[[], T], kind: type[Packable] | None = None) -> T:
        """The value under `key`, made now if it is not there. Two threads never make the same value."""
        with self._lock:
            maker = self._makers.setdefault(key, threading.RLock())
        with maker:
            if entry := self.find(key, kind):
                return cast(T, entry.value)
            started = time.perf_counter()
            value = make()
            self.put(key, value, time.perf_counter() - started, on_disk=kind is not None)
            return value

    def find(self, key: str, kind: type[Packable] | None = None) -> Entry | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key]
        if kind is None:
            return None
        try:
            place = self._place(key)
            os.utime(place)
            arrays = {file.stem: _load(file) for file in place.iterdir()}
            seconds = float(arrays.pop("_seconds")[0])
            return self._hold(key, kind.unpack(arrays), seconds)
        except (OSError, ValueError, KeyError, EOFError):  # absent or damaged: it can be made again
            return None

    def put(self, key: str, value: Any, seconds: float, *, on_disk: bool = False) -> None:
        self._hold(key, value, seconds)
        memory.release()
        if on_disk:
            with suppress(OSError):  # a full or read-only cache costs time, never a result
                self._write(key, {**value.pack(), "_seconds": np.array([seconds])})

    def forget(self, key: str) -> None:
        """Let go of a value that is held in memory only."""
        with self._lock:
            if entry := self._entries.pop(key, None):
                self._held_bytes -= entry.size

    def _hold(self, key: str, value: Any, seconds: float) -> Entry:
        entry = Entry(value, seconds, ENTRY_BYTES + getattr(value, "nbytes", 0))
        most = min(self._memory_bytes, memory.room() // 3)
        with self._lock:
            replaced = self._entries.pop(key, None)
            self._held_bytes += entry.size - (replaced.size if replaced else 0)
            self._entries[key] = entry
            while self._held_bytes > most and len(self._entries) > 1:
                self._held_bytes -= self._entries.popitem(last=False)[1].size
        return entry

    def _place(self, key: str) -> Path:
        return self.folder / f"{code_digest()}-{key}"

    def _write(self, key: str, arrays: Arrays) -> None:
        size = sum(array.nbytes for array in arrays.values())
        if size > self._disk_bytes:  # it would push all else out, and then go itself
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as draft:
            for name, array in arrays.items():
                if isinstance(array, Paged):
                    array.save(Path(draft, name + _PAGED))
                else:
                    np.save(Path(draft, name), array, allow_pickle=False)
            shutil.rmtree(self._place(key), ignore_errors=True)
            os.rename(draft, self._place(key))
        self._written_since_trim += ENTRY_BYTES + size
        if self._written_since_trim > self._disk_bytes / 20:
            self._written_since_trim = 0
            self._trim()

    def _trim(self) -> None:
        kept = 0
        for place in sorted(self.folder.iterdir(), key=lambda path: -path.stat().st_mtime_ns):
            kept += sum(file.stat().st_size for file in place.iterdir())
            if kept > self._disk_bytes:
                shutil.rmtree(place, ignore_errors=True)


def _load(file: Path) -> Any:
    return Paged.open(file) if file.suffix == _PAGED else np.asarray(np.load(file, mmap_mode="r"))


def default_store() -> Store:
    """The store in the user's cache folder."""
    return _store_at(platformdirs.user_cache_path("lodmine") / "results")


_store_at = lru_cache(maxsize=1)(Store)
