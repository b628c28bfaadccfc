"""Fetching the part of an endpoint's graph that some needs ask for."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from lodmine.graph.graph import DIRECTIONS, Direction, Graph, Unfetched
from lodmine.graph.needs import Needs
from lodmine.progress import Progress
from lodmine.sources.sparql import queries
from lodmine.sources.sparql.blanks import BlankNodes, is_blank
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.reader import EndpointReader
from lodmine.sources.sparql.survey import fetch_labels, graph_of, resolve_at
from lodmine.sources.sparql.syntax import is_valid_iri, text_of
from lodmine.sources.walk import Walked, walk

_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:\S")


def fetch_around(endpoint: Endpoint, iris: Sequence[str], needs: Needs, progress: Progress) -> Graph:
    """The needed triples, with degrees counted by the server and labels kept apart."""
    fetch = _Fetch(endpoint, iris, needs, progress)
    reader = fetch.reader
    for direction in sorted(needs.degrees):
        reader.count(fetch.entities, direction)
    named = fetch.walk().named
    tables = reader.degrees.values()
    counted = {
        term for table in tables for node, counts in table.items() for p in counts for term in (node, p)
    }
    known = fetch.known(fetch.entities - counted)
    graph = graph_of([*reader.ground, *reader.blank], known | counted)
    predicates = {p for table in tables for counts in table.values() for p in counts}
    names = graph_of(fetch.labels((named - fetch.entities) | known | predicates | (counted & fetch.entities)))
    unfetched = {each: _unfetched(graph, each, table) for each, table in reader.degrees.items() if table}
    return replace(graph, unfetched=unfetched, names=names)


def fetch_plain(endpoint: Endpoint, iris: Sequence[str], needs: Needs, progress: Progress) -> Graph:
    """Triples alone, from which the same features come out."""
    fetch = _Fetch(endpoint, iris, needs.as_triples(), progress)
    reader = fetch.reader
    walked = fetch.walk()
    for hub, limit in walked.hubs.items():
        fetch.show(hub, limit + 1)
    reader.ground.update(fetch.labels(walked.named))
    for entity in fetch.known(fetch.entities) - fetch.terms():
        fetch.show(entity, 1)
    fetch.walk()
    return graph_of([*reader.ground, *reader.blank])


class _Fetch:
    def __init__(self, endpoint: Endpoint, iris: Sequence[str], needs: Needs, progress: Progress) -> None:
        self.endpoint = endpoint
        self.progress = progress
        self.entities = {f"<{iri}>" for iri in iris if _ABSOLUTE.match(iri)}
        self.reader = EndpointReader(endpoint, progress)
        self.needs = needs.resolved(lambda name: resolve_at(endpoint, name, "predicate", progress))
        lengths = (sum(1 if hop.times == math.inf else hop.times for hop in route) for route in needs.routes)
        self.blank_nodes = BlankNodes(endpoint, int(max(lengths, default=1)), progress)
        self._anchors = 0
        for predicate in self.needs.predicates:
            self._add_example(predicate)

    def walk(self) -> Walked[str]:
        """Blank nodes can lead to more IRIs, and those to more blank nodes."""
        while True:
            walked = walk(self.reader, self.entities, self.needs)
            if len(self.reader.anchors) == self._anchors:
                return walked
            self._anchors = len(self.reader.anchors)
            self.reader.use_blank(self.blank_nodes.at(self.reader.anchors))

    def terms(self) -> set[str]:
        return {
            term for triples in (self.reader.ground, self.reader.blank) for row in triples for term in row
        }

    def known(self, entities: set[str]) -> set[str]:
        """Those of the entities that are in any triple of the endpoint."""
        missing = entities - self.terms()
        for pattern in ("?key ?p ?o", "?s ?p ?key"):
            query = queries.occurring(pattern)
            found = self.endpoint.select_each(query, missing, self.progress, step="Looking for the entities")
            missing = {entity for entity in missing if not found[entity]}
        return entities - missing

    def labels(self, nodes: Iterable[str]) -> list[tuple[str, ...]]:
        """The labels of the nodes and of the fetched predicates, where they are not among the triples."""
        reader = self.reader
        wanted = {*nodes, *(p for triples in (reader.ground, reader.blank) for _, p, _ in triples)}
        has_all = not (self.endpoint.preset and self.endpoint.preset.condition)
        iris = [each for each in wanted if each[0] == "<" and not (has_all and reader.has_read(each, "out"))]
        return [
            row for row in fetch_labels(self.endpoint, iris, self.progress) if row[1] not in reader.excluded
        ]

    def show(self, node: str, triples: int) -> None:
        """Fetch at least so many of a node's triples, if it has them."""
        if is_valid_iri(text_of(node)):
            excluded = sorted(map(text_of, self.reader.excluded))
            for direction in DIRECTIONS:
                query = queries.some_edges(node, direction, triples, excluded, self.endpoint.preset)
                edges = self.endpoint.select(query, self.progress).rows
                self.reader.keep(node, direction, edges)
                if (triples := triples - len(edges)) <= 0:
                    return
        for direction in DIRECTIONS:
            self.reader.step({node}, direction, None)

    def _add_example(self, predicate: str) -> None:
        for s, o in self.endpoint.select(queries.example(predicate), self.progress).rows:
            if f"<{predicate}>" not in self.reader.excluded:
                # A blank node here is in no other triple, so that no route can meet it.
                ends = ("_:subject", "_:object") if is_blank(s) or is_blank(o) else (s, o)
                self.reader.ground.add((ends[0], f"<{predicate}>", ends[1]))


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
