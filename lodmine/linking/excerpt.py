"""Fetching the part of an endpoint's graph that linking needs, to work on it as on a file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyoxigraph as ox

from lodmine.arrays import Ints
from lodmine.graph.builder import GraphBuilder
from lodmine.graph.graph import Graph, Unfetched
from lodmine.graph.names import expand, local_name
from lodmine.graph.vocabulary import LABEL, PREFIXES, SUBCLASS, TYPE
from lodmine.linking.cells import LONGEST_NAME
from lodmine.linking.index import NAMING
from lodmine.linking.services import main_language
from lodmine.linking.signposts import LISTS, MOST_REDIRECTS, REDIRECT, SAME_AS
from lodmine.progress import Progress
from lodmine.sources.sparql.answers import Row
from lodmine.sources.sparql.batches import FetchFailed
from lodmine.sources.sparql.endpoint import KEYS, Endpoint
from lodmine.sources.sparql.syntax import is_valid_iri, literal, text_of

MOST_LABELS = 100_000
"""Up to this many, all are fetched, which allows for misspellings. Beyond it, they are asked for by name."""
_TARGETS_AT_ONCE = 500
_ITEM = f"<{PREFIXES['wd']}Q"
_PRESENT = "urn:lodmine:present"


class Excerpt:
    """Triples collected from an endpoint. Terms are in N-Triples syntax."""

    def __init__(self, endpoint: Endpoint, progress: Progress, language: str = "en") -> None:
        self._endpoint = endpoint
        self._progress = progress
        self._language = language
        self._triples: set[Row] = set()
        self._incoming: dict[str, list[Row]] = {}
        self._present: set[str] = set()
        self._onward: dict[str, list[str]] = {}
        self._failures: dict[str, str] = {}
        self._naming = endpoint.preset.labels if endpoint.preset else NAMING

    def add_all_names(self) -> bool:
        """Fetch every name if there are few enough, and say whether there were."""
        preset = self._endpoint.preset
        if preset and preset.address == self._endpoint.address:
            return False
        pattern = f"{_values('p', _terms(self._naming))} ?s ?p ?o"
        count = self._count(f"SELECT ?s {{ {pattern} }} LIMIT {MOST_LABELS + 1}")
        if count > MOST_LABELS:
            return False
        if count:
            rows = self._endpoint.select(
                f"SELECT DISTINCT ?s ?p ?o {{ {pattern} FILTER(isIRI(?s) && isLiteral(?o)) }}", self._progress
            ).rows
            self._triples.update(rows)
            return True
        nodes = (
            "SELECT DISTINCT ?s { { ?s ?p ?o } UNION { ?o ?p ?s FILTER(?p != rdf:type) } FILTER(isIRI(?s)) }"
        )
        if self._count(f"{nodes} LIMIT {MOST_LABELS + 1}") > MOST_LABELS:
            return False
        for (term,) in self._endpoint.select(nodes, self._progress).rows:
            self._triples.add((term, f"<{LABEL[0]}>", str(ox.Literal(local_name(term[1:-1])))))
        return True

    def add_named(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each name, what has exactly it as a label. A failure is noted under the name itself."""
        tags = dict.fromkeys([self._language.lower(), main_language(self._language), "mul", None])
        keys = {literal(name, tag): name for name in names for tag in tags}
        pattern = f"{_values('p', _terms(self._naming))} ?s ?p ?key FILTER(isIRI(?s))"
        found: dict[str, list[str]] = {name: [] for name in keys.values()}
        for key, rows in self._each("?s ?p", pattern, keys, "Looking up names").items():
            found[keys[key]] += [subject for subject, _ in rows]
            tag = key[key.rindex('"') + 1 :]
            self._triples.update(
                (subject, predicate, f"{ox.Literal(keys[key])}{tag}") for subject, predicate in rows
            )
        self._failures |= {name: self._failures[key] for key, name in keys.items() if key in self._failures}
        return found

    def add_entities(self, terms: Iterable[str]) -> set[str]:
        """Fetch labels and types, going on through redirects and lists. Returns all that was reached."""
        onward = _terms(REDIRECT + LISTS)
        wanted = onward + _terms(TYPE + LABEL + SAME_AS)
        pattern = f"{_values('p', wanted)} ?key ?p ?o FILTER({self._readable})"
        reached: set[str] = set()
        fresh = set(terms)
        for _ in range(2 * MOST_REDIRECTS):
            reached |= fresh
            for key, rows in self._add_edges(pattern, fresh, "Fetching candidates").items():
                self._onward[key] = [
                    other
                    for predicate, other in rows
                    if other[0] == "<"
                    and (predicate in onward or (predicate[1:-1] in SAME_AS and _between_items(key, other)))
                ]
            fresh = {other for key in fresh for other in self._onward.get(key, ())} - reached
        return reached

    def add_superclasses(self) -> None:
        pattern = f"{_values('p', _terms(SUBCLASS))} ?key ?p ?o FILTER(isIRI(?o))"
        typing = _terms(TYPE)
        fresh = seen = {
            other for _, predicate, other in self._triples if predicate in typing and other[0] == "<"
        }
        while fresh:
            found = self._add_edges(pattern, fresh, "Fetching classes", must_succeed=True)
            fresh = {other for rows in found.values() for _, other in rows} - seen
            seen = seen | fresh

    def add_incoming(self, terms: Iterable[str]) -> None:
        """Count the triples that reach each term, by predicate."""
        query = f"SELECT ?key ?p (COUNT(DISTINCT ?s) AS ?n) {{ {KEYS} ?s ?p ?key }} GROUP BY ?key ?p"
        found = self._select(query, terms, "Counting mentions")
        self._incoming |= {key: [row for row in rows if row[0]] for key, rows in found.items() if rows}

    def add_if_present(self, terms: Iterable[str]) -> None:
        """Make sure that each term which the endpoint knows at all is in the graph."""
        subjects = {subject for subject, _, _ in self._triples}
        unseen = set(terms) - subjects
        found = self._each("?p", "?key ?p ?o", unseen, "Checking IRIs")
        self._present.update(key for key, rows in found.items() if rows)
        self.add_incoming(unseen - self._present)

    def add_facts(self, terms: Iterable[str], longest: int = LONGEST_NAME) -> set[str]:
        """Fetch what is stated about some terms, with literals up to a length. Returns their neighbours."""
        preset = self._endpoint.preset
        conditions = [self._readable, f"(isIRI(?o) || STRLEN(STR(?o)) <= {longest})"]
        if preset and preset.housekeeping:
            conditions.append(f"?p NOT IN ({', '.join(_terms(preset.housekeeping))})")
        if preset and preset.condition:
            conditions.append(f"(isLiteral(?o) || ({preset.condition}))")
        found = self._add_edges(f"?key ?p ?o FILTER({' && '.join(conditions)})", terms, "Fetching context")
        return {other for rows in found.values() for _, other in rows if other[0] == "<"}

    def add_between(self, subjects: Iterable[str], objects: Iterable[str]) -> None:
        subjects = sorted(subjects)
        targets = sorted(term for term in objects if is_valid_iri(term[1:-1]))
        for first in range(0, len(targets), _TARGETS_AT_ONCE):
            pattern = f"?key ?p ?o FILTER(?o IN ({', '.join(targets[first : first + _TARGETS_AT_ONCE])}))"
            self._add_edges(pattern, subjects, "Fetching context", must_succeed=True)

    def add_class(self, name: str) -> None:
        """Note a class that the endpoint has, even if no candidate has it: that is no misspelling."""
        term = f"<{expand(name, self._endpoint.prefixes)}>"
        pattern = f"{_values('p', _terms(TYPE + SUBCLASS))} ?s ?p {term}"
        if is_valid_iri(term[1:-1]) and self._count(f"SELECT ?s {{ {pattern} }} LIMIT 1"):
            self._triples.add(("_:member", f"<{TYPE[0]}>", term))

    def failure(self, keys: Iterable[str]) -> str:
        """Why something about these names or terms, or what they lead to, is missing; "" if nothing is."""
        waiting, seen = list(keys) if self._failures else [], set()
        while waiting:
            if (key := waiting.pop()) in self._failures:
                return self._failures[key]
            seen.add(key)
            waiting += [other for other in self._onward.get(key, ()) if other not in seen]
        return ""

    def graph(self) -> Graph:
        counted = [(key, *row) for key, rows in sorted(self._incoming.items()) for row in rows]
        # A term is in a graph only through a triple, so these get one, which is dropped again.
        present = self._present.union(*(row[:2] for row in counted))
        triples = [*self._triples, *((term, f"<{_PRESENT}>", term) for term in present)]
        builder = GraphBuilder()
        builder.add(*([triple[at] for triple in triples] for at in range(3)))
        graph = builder.build()
        held = Counter((other, predicate) for _, predicate, other in self._triples)
        beyond = [max(int(text_of(count)) - held[key, predicate], 0) for key, predicate, count in counted]
        nodes, predicates = (graph.terms.find_texts([row[at] for row in counted]) for at in range(2))
        unfetched = Unfetched(nodes, predicates, np.array(beyond, np.int64))
        return replace(graph.without(graph.having([_PRESENT])), unfetched={"in": unfetched})

    @property
    def _readable(self) -> str:
        """A condition on ?o that spares the hundreds of languages of the public endpoints."""
        if not self._endpoint.preset:
            return "(isIRI(?o) || isLiteral(?o))"
        tags = ", ".join(map(literal, dict.fromkeys([main_language(self._language), "en", "mul", ""])))
        return f"(isIRI(?o) || (isLiteral(?o) && LANG(?o) IN ({tags})))"

    def _count(self, query: str) -> int:
        rows = self._endpoint.select(f"SELECT (COUNT(*) AS ?n) {{ {query} }}", self._progress).rows
        return int(text_of(rows[0][0])) if rows else 0

    def _add_edges(
        self, pattern: str, keys: Iterable[str], step: str, *, must_succeed: bool = False
    ) -> dict[str, list[Row]]:
        found = self._each("?p ?o", pattern, keys, step, must_succeed)
        self._triples.update((key, *row) for key, rows in found.items() for row in rows)
        return found

    def _each(
        self, variables: str, pattern: str, keys: Iterable[str], step: str, must_succeed: bool = False
    ) -> dict[str, list[Row]]:
        return self._select(
            f"SELECT DISTINCT ?key {variables} {{ {KEYS} {pattern} }}", keys, step, must_succeed
        )

    def _select(
        self, query: str, keys: Iterable[str], step: str, must_succeed: bool = False
    ) -> dict[str, list[Row]]:
        if not (wanted := sorted(keys)):
            return {}
        try:
            return self._endpoint.select_each(query, wanted, self._progress, step=step)
        except FetchFailed as error:
            if must_succeed:  # no single cell can be blamed, and all would be ranked wrongly
                raise
            self._failures |= dict.fromkeys(error.failed, error.reason)
            return dict(error.found)


def terms_of(graph: Graph, ids: Ints) -> list[str]:
    return list(graph.terms.texts.take(ids).to_pylist())


def _terms(iris: Sequence[str]) -> list[str]:
    return [f"<{iri}>" for iri in iris]


def _values(variable: str, terms: Sequence[str]) -> str:
    return f"VALUES ?{variable} {{ {' '.join(terms)} }}"


def _between_items(term: str, other: str) -> bool:
    """Whether an owl:sameAs is one of Wikidata's redirects."""
    return term.startswith(_ITEM) and other.startswith(_ITEM)
