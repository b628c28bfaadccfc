"""The store stays within its bounds, and a bad cache costs only time."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Barrier

import numpy as np
import pytest

from lodmine.errors import InputError
from lodmine.store import Store, digest, file_digest

MEGABYTE = 1_000_000


@dataclass
class Value:
    numbers: np.ndarray

    @property
    def nbytes(self):
        return self.numbers.nbytes

    def pack(self):
        return {"numbers": self.numbers}

    @classmethod
    def unpack(cls, arrays):
        return cls(arrays["numbers"])


class Maker:
    def __init__(self):
        self.calls = 0

    def __call__(self):
        self.calls += 1
        return Value(np.full(MEGABYTE, 7, np.uint8))


def test_a_value_is_made_once_across_threads_and_restarts(tmp_path):
    store, make, together = Store(tmp_path), Maker(), Barrier(4)

    def ask(_):
        together.wait()
        return store.remember("key", make, Value)

    with ThreadPoolExecutor(4) as pool:
        values = [*pool.map(ask, range(4)), Store(tmp_path).remember("key", make, Value)]
    assert make.calls == 1
    assert all(value.numbers.sum() == 7 * MEGABYTE for value in values)


def test_a_failure_is_not_kept(tmp_path):
    store = Store(tmp_path)
    with pytest.raises(ZeroDivisionError):
        store.remember("key", lambda: 1 / 0)
    assert store.remember("key", lambda: 1) == 1


def test_memory_lets_go_of_the_least_used(tmp_path):
    store = Store(tmp_path, memory_bytes=int(2.5 * MEGABYTE))
    for key in "abac":
        store.remember(key, Maker())
    assert [key for key in "abc" if store.find(key)] == ["a", "c"]
    store.forget("a")
    store.remember("d", Maker())
    assert [key for key in "abcd" if store.find(key)] == ["c", "d"]


def test_the_disk_lets_go_of_the_least_used(tmp_path):
    for key in "abac":
        for place in tmp_path.iterdir():  # a file system's clock may be too coarse to order them
            os.utime(place, (0, place.stat().st_mtime - 10))
        Store(tmp_path, disk_bytes=int(2.5 * MEGABYTE)).remember(key, Maker(), Value)
    assert [key for key in "abc" if Store(tmp_path).find(key, Value)] == ["a", "c"]


@pytest.mark.parametrize("name", ["numbers.npy", "_seconds.npy"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:-1]),
        lambda file: file.write_text("no array"),
        lambda file: np.save(file, np.array([print], object)),
    ],
    ids=["absent", "empty", "cut short", "other bytes", "pickle"],
)
def test_a_damaged_entry_is_made_again_and_mended(tmp_path, name, damage):
    make = Maker()
    Store(tmp_path).remember("key", make, Value)
    damage(next(tmp_path.glob(f"*/{name}")))
    for _ in range(2):
        assert Store(tmp_path).remember("key", make, Value).numbers.sum() == 7 * MEGABYTE
        assert make.calls == 2


def test_a_cache_that_cannot_be_written_loses_no_result(tmp_path):
    (tmp_path / "file").touch()
    assert Store(tmp_path / "file" / "cache").remember("key", Maker(), Value).nbytes == MEGABYTE


def test_digests_follow_content(tmp_path):
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})
    path = tmp_path / "file"
    with pytest.raises(InputError, match="No such file"):
        file_digest(path)
    path.write_text("one")
    first = file_digest(path)
    path.write_text("other")
    assert file_digest(path) != first
    path.write_text("one")
    assert file_digest(path) == first
