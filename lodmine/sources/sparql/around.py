"""Fetching the part of an endpoint's graph that some needs ask for."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from lodmine.errors import InputError, listing
from lodmine.graph.graph import DIRECTIONS, Direction, Graph, Unfetched
from lodmine.graph.needs import Needs
from lodmine.progress import Progress
from lodmine.sources.sparql import queries
from lodmine.sources.sparql.answers import Row
from lodmine.sources.sparql.blanks import BlankNodes, in_answer, is_blank
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.reader import EndpointReader
from lodmine.sources.sparql.survey import fetch_labels, graph_of, resolve_at
from lodmine.sources.sparql.syntax import is_valid_iri, text_of
from lodmine.sources.walk import Walked, valued_predicates, walk

MOST_WHOLE = 1_000_000
"""The most triples that an endpoint may have for all of them to be fetched."""
TYPING_SAMPLE = 2_000
"""The most literals of one predicate that are fetched to tell what kind of values it holds."""

_SMALL_HUB = 200  # up to so many triples, a place in a batch costs less than a query with a LIMIT
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:\S")


def fetch_around(endpoint: Endpoint, iris: Sequence[str], needs: Needs, progress: Progress) -> Graph:
    """The needed triples, with degrees counted by the server and labels kept apart."""
    fetch = _Fetch(endpoint, iris, needs, progress)
    reader = fetch.reader
    for direction in sorted(needs.degrees):
        reader.count(fetch.entities, direction)
    walked = fetch.walk()
    tables = reader.degrees.values()
    counted = {node for table in tables for node, counts in table.items() if counts}
    predicates = {predicate for table in tables for counts in table.values() for predicate in counts}
    known = fetch.known(fetch.entities - counted) | (fetch.entities & counted)
    graph = graph_of(reader.triples, known | counted | predicates)
    # Counts are named after their predicates alone, and the entities' labels would cost as much again.
    named = set() if needs.degrees and not needs.routes else (walked.named - fetch.entities) | known
    names = graph_of(fetch.labels(named | predicates))
    unfetched = {each: _unfetched(graph, each, table) for each, table in reader.degrees.items() if table}
    return replace(graph, notes=fetch.notes, unfetched=unfetched, names=names)


def fetch_plain(endpoint: Endpoint, iris: Sequence[str], needs: Needs, progress: Progress) -> Graph:
    """Triples alone, from which the same features come out."""
    fetch = _Fetch(endpoint, iris, needs.as_triples(), progress)
    walked = fetch.walk()
    fetch.reader.ground.update(fetch.labels(walked.named))
    fetch.exceed(walked.hubs | dict.fromkeys(fetch.known(fetch.entities) - fetch.terms(), 0))
    return replace(graph_of(fetch.reader.triples), notes=fetch.notes)


class _Fetch:
    """The steps that both kinds of graph are made by."""

    def __init__(self, endpoint: Endpoint, iris: Sequence[str], needs: Needs, progress: Progress) -> None:
        self.endpoint = endpoint
        self.progress = progress
        self.entities = {f"<{iri}>" for iri in iris if _ABSOLUTE.match(iri)}
        self.reader = EndpointReader(endpoint, progress)
        self.needs = needs.resolved(lambda name: resolve_at(endpoint, name, "predicate", progress))
        self.notes: tuple[str, ...] = ()
        lengths = (sum(1 if hop.times == math.inf else hop.times for hop in route) for route in needs.routes)
        steps = int(max(lengths, default=1))
        self._blank_nodes = BlankNodes(endpoint, steps, progress)
        self._anchors = 0

    def walk(self) -> Walked[str]:
        if self.needs.whole:
            self._add_everything()
            return Walked(set(self.entities))
        walked = walk(self.reader, self.entities, self.needs)
        while self._add_blank_nodes():  # they can lead to more IRIs, and those to more blank nodes
            walked = walk(self.reader, self.entities, self.needs)
        for predicate in self.needs.predicates:
            self._add_example(predicate)
        if self.needs.typings:
            self._add_typings()
        return walked

    def exceed(self, limits: dict[str, int]) -> None:
        """Fetch enough of each node's triples for it to stay above its limit: to stay a hub, or known."""
        iris = {node for node in limits if node[0] == "<"}
        large = self.reader.hubs(iris, _SMALL_HUB)
        shown = {
            node for node in large if is_valid_iri(text_of(node)) and self._add_some(node, limits[node] + 1)
        }
        for direction in DIRECTIONS:
            self.reader.step(iris - shown, direction, None)
        self._add_blank_nodes()

    def terms(self) -> set[str]:
        return {term for triple in self.reader.triples for term in triple}

    def known(self, entities: set[str]) -> set[str]:
        """Those of the entities that are in any triple of the endpoint."""
        missing = entities - self.terms()
        for pattern in ("?key ?p ?o", "?s ?p ?key"):
            query = queries.occurring(pattern)
            found = self.endpoint.select_each(query, missing, self.progress, step="Looking for the entities")
            missing = {entity for entity in missing if not found[entity]}
        return entities - missing

    def labels(self, nodes: Iterable[str]) -> list[Row]:
        """The labels of the nodes and of the fetched predicates, where they are not among the triples."""
        reader, preset = self.reader, self.endpoint.preset
        wanted = {each for each in (*nodes, *(p for _, p, _ in reader.triples)) if each[0] == "<"}
        if not (preset and preset.condition):  # which may have kept labels out
            wanted = {node for node in wanted if not reader.has_read(node, "out")}
        found = fetch_labels(self.endpoint, wanted, self.progress)
        return [triple for triple in found if triple[1] not in reader.excluded]

    def _add_some(self, node: str, wanted: int) -> bool:
        """Whether the node has so many triples without blank nodes."""
        excluded = sorted(map(text_of, self.reader.excluded))
        for direction in DIRECTIONS:
            query = queries.some_edges(node, direction, wanted, excluded, self.endpoint.preset)
            edges = self.endpoint.select(query, self.progress).rows
            self.reader.keep(node, direction, edges)
            if (wanted := wanted - len(edges)) <= 0:
                return True
        return False

    def _add_blank_nodes(self) -> bool:
        if len(self.reader.anchors) == self._anchors:
            return False
        self._anchors = len(self.reader.anchors)
        self.reader.use_blank(self._blank_nodes.at(self.reader.anchors))
        return True

    def _add_everything(self) -> None:
        count = self.endpoint.select(queries.triple_count(MOST_WHOLE + 1), self.progress).rows[0][0]
        if int(text_of(count)) > MOST_WHOLE:
            raise InputError(
                f'"incoming" together with "inference" needs the whole graph, and {self.endpoint.address} '
                f"has more than {MOST_WHOLE:,} triples. Turn one of them off."
            )
        rows = self.endpoint.select(queries.all_triples(self.endpoint.preset), self.progress).rows
        kept = (row for row in rows if row[1] not in self.reader.excluded)
        self.reader.ground.update((in_answer(0, s), p, in_answer(0, o)) for s, p, o in kept)

    def _add_example(self, predicate: str) -> None:
        term = f"<{predicate}>"
        if term not in self.reader.excluded and all(p != term for _, p, _ in self.reader.triples):
            for s, o in self.endpoint.select(queries.example(predicate), self.progress).rows:
                # These blank nodes are in no other triple, so that no route can meet them.
                self.reader.ground.add(("_:s", term, "_:o") if is_blank(s) or is_blank(o) else (s, term, o))

    def _add_typings(self) -> None:
        graph = graph_of(self.reader.triples)
        entities = graph.terms.find_texts(list(self.entities))
        predicates, sampled = graph.terms.iris(valued_predicates(graph, entities[entities >= 0])), []
        for done, predicate in enumerate(predicates):
            self.progress("Finding the kinds of values", done, len(predicates))
            rows = self.endpoint.select(queries.literals_of(predicate, TYPING_SAMPLE), self.progress).rows
            self.reader.ground.update((s, f"<{predicate}>", o) for s, o in rows)
            if len(rows) == TYPING_SAMPLE:
                sampled.append(predicate)
        if sampled:
            self.notes += (f"The kind of value was told from a sample for {listing(sampled, most=3)}.",)


def _unfetched(graph: Graph, direction: Direction, table: dict[str, dict[str, int]]) -> Unfetched:
    """The server's counts, less the triples that the graph has."""
    nodes = sorted(node for node, counts in table.items() if counts)
    ids = graph.terms.find_texts(nodes)
    owners = np.repeat(np.arange(len(nodes)), [len(table[node]) for node in nodes])
    predicates = graph.terms.find_texts([predicate for node in nodes for predicate in table[node]])
    counts = np.array([count for node in nodes for count in table[node].values()], np.int64)
    if len(counts):
        counts -= graph.degrees(ids, direction).tocsr()[owners, predicates].astype(np.int64)
    return Unfetched(ids[owners][counts > 0], predicates[counts > 0], counts[counts > 0])
