"""Reading an endpoint's triples and degrees at some nodes, and keeping them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lodmine.graph.graph import DIRECTIONS, Direction
from lodmine.progress import Progress
from lodmine.sources.sparql import queries
from lodmine.sources.sparql.answers import Row
from lodmine.sources.sparql.blanks import Anchor, is_blank
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.survey import excluded_from
from lodmine.sources.sparql.syntax import text_of

_WORDS = {"out": "outgoing", "in": "incoming"}


class EndpointReader:
    """Nodes are terms in N-Triples syntax. Triples with blank nodes are not fetched here, but handed in."""

    def __init__(self, endpoint: Endpoint, progress: Progress) -> None:
        self.endpoint = endpoint
        self.progress = progress
        self.excluded = {f"<{predicate}>" for predicate in excluded_from(endpoint, progress)}
        self.ground: set[Row] = set()
        self.blank: list[Row] = []
        self.anchors: set[Anchor] = set()
        self.degrees: dict[Direction, dict[str, dict[str, int]]] = {"out": {}, "in": {}}
        self._edges: dict[tuple[Direction, tuple[str, ...] | None], dict[str, list[Row]]] = defaultdict(dict)
        self._blank_edges: dict[Anchor, list[Row]] = {}

    @property
    def triples(self) -> list[Row]:
        return [*self.ground, *self.blank]

    def use_blank(self, triples: Iterable[Row]) -> None:
        self.blank = [triple for triple in triples if triple[1] not in self.excluded]
        self._blank_edges = defaultdict(list)
        for s, p, o in self.blank:
            self._blank_edges[s, "out"].append((p, o))
            self._blank_edges[o, "in"].append((p, s))

    def keep(self, node: str, direction: Direction, edges: Iterable[Row]) -> None:
        for predicate, far in edges:
            if predicate in self.excluded:
                continue
            if is_blank(far):
                self.anchors.add((node, direction))
            else:
                self.ground.add((node, predicate, far) if direction == "out" else (far, predicate, node))

    def has_read(self, node: str, direction: Direction) -> bool:
        """Whether all of a node's triples in one direction are here."""
        return node in self._edges[direction, None]

    def nodes(self, iris: Sequence[str]) -> set[str]:
        return {f"<{iri}>" for iri in iris}

    def predicates_at(self, nodes: set[str]) -> set[str]:
        query, iris = queries.witnesses(self.endpoint.preset), [node for node in nodes if node[0] == "<"]
        reaching = self.endpoint.select_each(query, iris, self.progress, step="Fetching incoming predicates")
        for node, edges in reaching.items():
            self.keep(node, "in", edges)
        leaving = self._edges["out", None]
        around = [*reaching.values(), *(leaving.get(node, []) for node in nodes)]
        around += [edges for (node, _), edges in self._blank_edges.items() if node in nodes]
        return {predicate for edges in around for predicate, _ in edges} - self.excluded

    def step(self, nodes: set[str], direction: Direction, via: tuple[str, ...] | None) -> set[str]:
        everything, some = self._edges[direction, None], self._edges[direction, via]
        # A preset's "everything" lacks its housekeeping, which may still be asked for by name.
        served = everything if via is None or not self.endpoint.preset else {}
        missing = [node for node in nodes if node[0] == "<" and node not in served and node not in some]
        query = queries.edges(direction, via, self.endpoint.preset)
        step = f"Fetching {_WORDS[direction]} triples"
        for node, edges in self.endpoint.select_each(query, missing, self.progress, step=step).items():
            self.keep(node, direction, edges)
            some[node] = [edge for edge in edges if edge[0] not in self.excluded and not is_blank(edge[1])]
        wanted = None if via is None else {f"<{predicate}>" for predicate in via}
        return {
            far
            for node in nodes
            for edges in (
                some.get(node) or served.get(node, []),
                self._blank_edges.get((node, direction), ()),
            )
            for predicate, far in edges
            if far[0] != '"' and (wanted is None or predicate in wanted)
        }

    def count(self, nodes: Iterable[str], direction: Direction) -> None:
        """Have the server count the nodes' triples by predicate."""
        table = self.degrees[direction]
        missing = [node for node in nodes if node[0] == "<" and node not in table]
        query = queries.degrees(direction, self.endpoint.preset)
        step = f"Counting {_WORDS[direction]} triples"
        for node, rows in self.endpoint.select_each(query, missing, self.progress, step=step).items():
            table[node] = {p: int(text_of(n)) for p, n in rows if p and p not in self.excluded}

    def hubs(self, nodes: set[str], limit: int) -> set[str]:
        for direction in DIRECTIONS:
            self.count(nodes, direction)
        return {node for node in nodes if self.degree(node) > limit}

    def degree(self, node: str) -> int:
        """Of a node that was counted, or a blank one."""
        if node[0] == "<":
            return sum(sum(table[node].values()) for table in self.degrees.values())
        return sum(len(self._blank_edges.get((node, direction), ())) for direction in DIRECTIONS)
