"""Clients for DBpedia Lookup and Spotlight, Wikidata's search, and the Reconciliation API."""

import html
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode
from urllib.request import Request

from lodmine.graph.vocabulary import PREFIXES
from lodmine.progress import Progress
from lodmine.sources.http import Json, ServiceError, TooMuch, checked_address, get_json, send
from lodmine.sources.sparql.batches import in_batches
from lodmine.store import default_store, digest

MOST_HITS = 10
SPOTLIGHT_CONFIDENCE = 0.4
_RECONCILED_AT_ONCE = 10
_FAILURES_OF_AN_OUTAGE = 10  # in a row; the remaining cells then fail without being sent


class Proposal(NamedTuple):
    """An entity that a service offers."""

    iri: str
    names: Sequence[str]
    """Its label, then other names."""
    confidence: float = 0.0
    """The service's own, where that is a probability."""


Answer = list[Proposal] | ServiceError


@dataclass(frozen=True)
class Client:
    service: str
    address: str
    language: str
    type: str | None = None
    """The IRI of the class wanted, for the services that can filter by it."""

    def ask(self, texts: Sequence[str], progress: Progress) -> list[Answer]:
        """For each text, the service's proposals or its failure. Only successes are cached."""
        checked_address(self.address)
        store = default_store()
        keys = {
            text: digest("proposals", self.service, self.address, self.language, self.type, text)
            for text in texts
        }
        answers: dict[str, Answer] = {}
        for text, key in keys.items():
            if entry := store.find(key, Json):
                answers[text] = [Proposal(*proposal) for proposal in entry.value.value]
        failures: list[ServiceError] = []

        def settle(some: Sequence[str], obey: Progress) -> None:
            if len(failures) >= _FAILURES_OF_AN_OUTAGE:
                answers.update(dict.fromkeys(some, failures[-1]))
                return
            try:
                found = self._request(some, obey)
            except ServiceError as error:
                if len(some) > 1 and isinstance(error, TooMuch):
                    for text in some:
                        settle([text], obey)
                else:
                    failures.append(error)
                    answers.update(dict.fromkeys(some, error))
                return
            for text, proposals in zip(some, found, strict=True):
                answers[text] = proposals
                store.put(keys[text], Json(proposals), 0, on_disk=True)
            if len(failures) < _FAILURES_OF_AN_OUTAGE:
                failures.clear()

        size = _RECONCILED_AT_ONCE if self.service == "reconciliation" else 1

        def settle_all(batch: Sequence[str], obey: Progress) -> None:
            for first in range(0, len(batch), size):
                obey("", 0, 0)
                settle(batch[first : first + size], obey)

        missing = [text for text in keys if text not in answers]
        list(in_batches(missing, settle_all, progress, "Asking the service", size))
        return [answers[text] for text in texts]

    def _request(self, texts: Sequence[str], progress: Progress) -> list[list[Proposal]]:
        try:
            if self.service == "reconciliation":
                return self._reconcile(texts, progress)
            ask: dict[str, Callable[[str, Progress], list[Proposal]]] = {
                "dbpedia": self._look_up,
                "wikidata": self._search,
                "spotlight": self._annotate,
            }
            return [ask[self.service](text, progress) for text in texts]
        except ServiceError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise TooMuch(
                f'{self.address} did not answer as a "{self.service}" service does. Check the address.'
            ) from error

    def _look_up(self, text: str, progress: Progress) -> list[Proposal]:
        # Lookup reads some punctuation as Lucene's query syntax.
        query = " ".join(re.sub(r'[+!(){}\[\]^"~*?:\\/&|]', " ", text).split()) or text
        parameters = {"query": query, "maxResults": MOST_HITS, "format": "JSON_RAW"}
        if self.type and self.type.startswith(PREFIXES["dbo"]):
            parameters["typeName"] = self.type.removeprefix(PREFIXES["dbo"])
        return [
            Proposal(
                _text(document["resource"][0]),
                [
                    re.sub("</?B>", "", name)
                    for field in ("label", "redirectlabel")
                    for name in document.get(field, ())
                ],
            )
            for document in self._json(progress, parameters)["docs"]
            if document.get("resource")
        ]

    def _search(self, text: str, progress: Progress) -> list[Proposal]:
        language = self.language.lower()
        parameters = {"action": "wbsearchentities", "format": "json", "limit": 2 * MOST_HITS}
        reply = self._json(progress, parameters | {"search": text, "language": language, "uselang": language})
        if "error" in reply:
            raise ServiceError(f"{self.address} reports: {reply['error'].get('info', 'an error')}")
        return [
            Proposal(
                _text(hit["concepturi"]),
                [_text(name) for name in (hit.get("label"), hit.get("match", {}).get("text")) if name],
            )
            for hit in reply["search"]
            if hit.get("description") != "Wikimedia disambiguation page"
        ]

    def _reconcile(self, texts: Sequence[str], progress: Progress) -> list[list[Proposal]]:
        space = _text(get_json(self.address, {}, progress)["identifierSpace"])
        query: dict[str, Any] = {"limit": MOST_HITS}
        if self.type and self.type.startswith(space):
            query["type"] = self.type.removeprefix(space)
        queries = {f"q{at}": query | {"query": text} for at, text in enumerate(texts)}
        reply = self._json(progress, form={"queries": json.dumps(queries)})
        return [
            [
                Proposal(
                    str(hit["id"]) if re.match("https?://", str(hit["id"])) else f"{space}{hit['id']}",
                    [html.unescape(hit["name"])] if hit.get("name") else [],
                    0.9 * (hit.get("match") is True),  # scores have no fixed scale, but "match" has a meaning
                )
                for hit in reply[key]["result"]
            ]
            for key in queries
        ]

    def _annotate(self, text: str, progress: Progress) -> list[Proposal]:
        reply = self._json(progress, form={"text": text, "confidence": SPOTLIGHT_CONFIDENCE})
        if "@text" not in reply and "Resources" not in reply:
            raise KeyError("@text")
        return [
            Proposal(
                _text(hit["@URI"]), [str(hit["@surfaceForm"])], min(max(float(hit["@similarityScore"]), 0), 1)
            )
            for hit in reply.get("Resources") or ()
        ]

    def _json(
        self,
        progress: Progress,
        parameters: Mapping[str, Any] | None = None,
        form: Mapping[str, Any] | None = None,
    ) -> Any:
        """Uncached, since services also report failures as JSON with status 200."""
        address = self.address
        if parameters:
            address += ("&" if "?" in address else "?") + urlencode(parameters)
        body = urlencode(form).encode() if form else None
        return json.loads(send(Request(address, body, {"Accept": "application/json"}), progress).body)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value
