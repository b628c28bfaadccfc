"""The cache of one batched query, which knows each value's rows whatever batch they came in."""

import json
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from lodmine.sources.sparql.answers import Row
from lodmine.store import Arrays, Store, digest, pack_json, unpack_json

_adding = threading.Lock()


@dataclass(frozen=True)
class Page:
    """One batch. Its rows stay JSON until one of its values is wanted."""

    values: list[str]
    rows: bytes

    @property
    def nbytes(self) -> int:
        return len(self.rows) + 100 * len(self.values)

    def pack(self) -> Arrays:
        return {"values": pack_json(self.values), "rows": np.frombuffer(self.rows, np.uint8)}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        return cls(unpack_json(arrays["values"]), arrays["rows"].tobytes())


class Shelf:
    """Pages in the store, numbered from 0. A lost page hides those after it until its place is filled."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name
        self._free = 0

    def find(self, values: Iterable[str]) -> dict[str, list[Row]]:
        """The rows of those values that are on the shelf."""
        missing, found = set(values), {}
        for number in count():
            if not missing or not (page := self._page(number)):
                break
            if not missing.isdisjoint(page.values):
                for value, rows in zip(page.values, json.loads(page.rows), strict=True):
                    if value in missing:
                        found[value] = list(map(tuple, rows))
                missing.difference_update(page.values)
        return found

    def add(self, rows: Mapping[str, list[Row]]) -> None:
        page = Page(list(rows), json.dumps(list(rows.values())).encode())
        with _adding:
            while self._page(self._free):
                self._free += 1
            self._store.put(digest(self._name, self._free), page, 0, on_disk=True)

    def _page(self, number: int) -> Page | None:
        entry = self._store.find(digest(self._name, number), Page)
        return entry.value if entry else None
