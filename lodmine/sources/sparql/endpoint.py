"""A SPARQL endpoint as a source: where it is, what to leave out, and its cached answers."""

import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from typing import Any, Self

from lodmine.graph.vocabulary import PREFIXES
from lodmine.progress import Progress, silent
from lodmine.sources.credentials import Credentials
from lodmine.sources.http import Json, TooMuch, checked_address
from lodmine.sources.presets import PRESETS, Preset
from lodmine.sources.sparql import queries
from lodmine.sources.sparql.answers import Answer, Row
from lodmine.sources.sparql.batches import FIRST_SIZE, FetchFailed, in_batches
from lodmine.sources.sparql.client import Client
from lodmine.sources.sparql.shelf import Shelf
from lodmine.sources.sparql.syntax import KEYS, Select, iri, is_valid_iri, text_of
from lodmine.store import Store, default_store, digest


class Endpoint:
    """An address or a preset's name. Making one sends nothing.

    `preset` gives a preset's ways to another address, such as a mirror's. `exclude` names predicates whose
    triples stay out of every graph that is fetched; it does not act on `select`.
    """

    address: str
    preset: Preset | None
    default_graph: str | None
    exclude: tuple[str, ...]
    _store: Store | None
    _client: Client
    _identity: str

    def __init__(
        self,
        address_or_preset: str,
        *,
        default_graph: str | None = None,
        credentials: Credentials | None = None,
        exclude: Iterable[str] = (),
        store: Store | None = None,
        preset: str | None = None,
    ) -> None:
        given = address_or_preset.strip()
        is_name = given.isalpha()
        address = PRESETS[given.lower()].address if is_name else checked_address(given)
        home = next((each for each in PRESETS if each.address == address), None)
        if default_graph:
            iri(default_graph)
        default_graph = default_graph or (home.default_graph if home else None)
        credentials = credentials or Credentials.from_environment(address, *([home.name] if home else []))
        vars(self).update(
            address=address,
            preset=PRESETS[preset] if preset else home,
            default_graph=default_graph,
            exclude=(exclude,) if isinstance(exclude, str) else tuple(exclude),
            _store=store,
            _client=Client(address, default_graph, credentials),
            _identity=digest(address, default_graph, credentials and credentials.fingerprint(address)),
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("An Endpoint cannot be changed. Make another.")

    def __repr__(self) -> str:
        return f"<Endpoint {self.address}>"

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Without credentials, which the copy looks for in its own environment, and without the store."""
        preset = self.preset.name if self.preset else None
        make = partial(Endpoint, default_graph=self.default_graph, exclude=self.exclude, preset=preset)
        return make, (self.address,)

    @property
    def prefixes(self) -> Mapping[str, str]:
        return PREFIXES

    @property
    def store(self) -> Store:
        return self._store or default_store()

    @property
    def key(self) -> str:
        """Names all that comes from here in the store. Other credentials, or a refresh, give another."""
        return digest(self._edition, sorted(self.exclude), self.preset and self.preset.name)

    @property
    def fetched_at(self) -> datetime | None:
        """When the oldest answer in the cache came; None if there is none."""
        entry = self.store.find(digest("fetched", self._edition), Json)
        return datetime.fromtimestamp(entry.value.value, UTC) if entry else None

    def refresh(self) -> None:
        """Forget the cached answers, so that they are fetched again when next needed.

        If the endpoint does not answer now, that is an error, and the cache stays.
        """
        self._client.ask("SELECT ?s { ?s ?p ?o } LIMIT 1", silent, paged=False)
        self.store.put(digest("edition", self._identity), _new_edition(), 0, on_disk=True)

    def excluding(self, predicates: Iterable[str]) -> "Endpoint":
        """The same endpoint, with the same cache, less some more predicates."""
        other = object.__new__(Endpoint)
        vars(other).update(vars(self), exclude=tuple(dict.fromkeys([*self.exclude, *predicates])))
        return other

    def select(self, query: str, progress: Progress = silent) -> Answer:
        """The whole answer to a SELECT query, or an error. The well-known prefixes need no declaring."""
        text, edition = Select.read(query, self.prefixes).text, self._edition

        def fetch() -> Answer:
            answer = self._client.ask(text, progress, paged=True)
            self._note_fetch(edition)
            return answer

        return self.store.remember(digest("select", edition, text), fetch, Answer)

    def select_each(
        self,
        query: str,
        keys: Iterable[str],
        progress: Progress = silent,
        *,
        step: str = "Asking the endpoint",
        size: int = FIRST_SIZE,
    ) -> dict[str, list[Row]]:
        """For each key, the rows of a query, without their first column.

        The query selects ?key first and has the text `VALUES ?key {}`, where batches of keys are put in. Keys
        are terms: IRIs in angle brackets, or what `syntax.literal` gives. A key's rows must not depend on the
        other keys, as they would under a LIMIT. Keys that fail raise `FetchFailed`, with the others' rows.
        """
        if KEYS not in query:
            raise ValueError(f"The query lacks {KEYS}")
        text, edition = Select.read(query, self.prefixes).text, self._edition
        wanted = list(dict.fromkeys(keys))
        shelf = Shelf(self.store, digest("each", edition, text))
        found = shelf.find(wanted)
        missing = sorted(key for key in wanted if key not in found)
        try:
            for _, rows in in_batches(missing, partial(self._rows_by_key, text), progress, step, size):
                shelf.add(rows)
                self._note_fetch(edition)
                found |= rows
        except FetchFailed as error:
            raise FetchFailed(error.failed, error.reason, found) from error
        return {key: found[key] for key in wanted}

    def ask_about(
        self, query: str, keys: Sequence[str], progress: Progress, *, paged: bool = False
    ) -> Answer:
        """The uncached answer for one batch of keys. It comes in pages for a single key, or if `paged`."""
        batched = query.replace(KEYS, self._binding(keys, progress))
        return self._client.ask(batched, progress, paged=paged or len(keys) == 1)

    def _binding(self, keys: Sequence[str], progress: Progress) -> str:
        """The pattern that binds ?key to each key. Real graphs have invalid IRIs, which go in as text."""
        if not any(map(_is_invalid, keys)):
            return f"VALUES ?key {{ {' '.join(keys)} }}"
        iris = list(map(text_of, keys))
        made = queries.made_from_text(iris)
        is_lenient = len(self.select(f"SELECT ?key WHERE {{ {made} }}", progress).rows) == len(keys)
        return made if is_lenient else queries.found_by_text(iris)

    def _rows_by_key(self, query: str, keys: Sequence[str], progress: Progress) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = {key: [] for key in keys}
        for _, alike in groupby(sorted(keys, key=_is_invalid), _is_invalid):
            batch = list(alike)
            for row in self.ask_about(query, batch, progress).rows:
                key = batch[0] if len(batch) == 1 else row[0]
                if key in rows:
                    rows[key].append(row[1:])
                elif key:  # an unbound key is the empty group that some servers add to a count
                    raise TooMuch(f"{self.address} spells {key} in a way of its own.")
        return rows

    @property
    def _edition(self) -> str:
        return str(self.store.remember(digest("edition", self._identity), _new_edition, Json).value)

    def _note_fetch(self, edition: str) -> None:
        self.store.remember(digest("fetched", edition), lambda: Json(time.time()), Json)


def _is_invalid(key: str) -> bool:
    return key.startswith("<") and not is_valid_iri(text_of(key))


def _new_edition() -> Json:
    return Json(uuid.uuid4().hex)
