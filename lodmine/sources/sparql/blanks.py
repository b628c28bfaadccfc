"""Fetching blank nodes, which have no name that a second query could use.

Blank nodes that are joined by triples form a cluster. A cluster is fetched whole, with the triples that reach
it too, from an IRI next to it (an anchor). So it can be recognised when it comes again from another anchor.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from scipy.cluster.hierarchy import DisjointSet

from lodmine.graph.graph import DIRECTIONS, Direction
from lodmine.progress import Progress
from lodmine.sources.http import ServiceError, TooMuch
from lodmine.sources.sparql import queries
from lodmine.sources.sparql.answers import Answer, Row
from lodmine.sources.sparql.batches import in_batches
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.store import digest

DEPTHS = (0, 1, 3)
"""How far to look for a cluster's end. Most clusters are one node."""

Anchor = tuple[str, Direction]


def is_blank(term: str) -> bool:
    """A quoted triple is written like a blank node, but is named by its content."""
    return term.startswith("_:") and not term.startswith("_:<<(")


def in_answer(number: int, term: str) -> str:
    """A blank node gets a name that is valid in N-Triples and is its answer's own. Other terms stay."""
    return f"_:a{number}x{term[2:].encode().hex()}" if is_blank(term) else term


@dataclass(frozen=True)
class Cluster:
    triples: list[Row]
    is_whole: bool

    @property
    def anchors(self) -> set[Anchor]:
        leaving: set[Anchor] = {(s, "out") for s, _, _ in self.triples if not is_blank(s)}
        return leaving | {(o, "in") for _, _, o in self.triples if not is_blank(o)}


class BlankNodes:
    """The clusters at a growing set of anchors, each of them once."""

    def __init__(self, endpoint: Endpoint, steps: int, progress: Progress) -> None:
        self._endpoint = endpoint
        self._steps = steps
        self._progress = progress
        self._settled: set[Anchor] = set()
        self._whole: list[Row] = []
        self._endless: set[Anchor] = set()
        self._answers = 0

    def at(self, anchors: set[Anchor]) -> list[Row]:
        """The triples with blank nodes around these anchors, and around all that were asked for before."""
        for direction in DIRECTIONS:
            keys = sorted(key for key, way in anchors - self._settled - self._endless if way == direction)
            for depth in DEPTHS:
                keys = self._settle(keys, direction, depth)
            self._endless |= {(key, direction) for key in keys}
        return self._whole + self._endless_triples()

    def _settle(self, keys: list[str], direction: Direction, depth: int) -> list[str]:
        """Take the clusters of the keys that have only whole ones, and give the other keys."""
        ask = partial(self._ask, queries.blank_triples([direction], depth))
        unsettled: set[Anchor] = set()
        for batch, answer in in_batches(keys, ask, self._progress, "Fetching blank nodes"):
            clusters = list(self._clusters(answer))
            unsettled |= {anchor for each in clusters if not each.is_whole for anchor in each.anchors}
            settled = {(key, direction) for key in batch} - unsettled
            for cluster in clusters:
                if cluster.anchors & settled and not cluster.anchors & self._settled:
                    self._whole += cluster.triples
            self._settled |= settled
        return [key for key in keys if (key, direction) not in self._settled]

    def _endless_triples(self) -> list[Row]:
        """Clusters whose end was not seen, such as long lists, keep their identity only within one answer."""
        if not self._endless:
            return []
        ways = [way for way in DIRECTIONS if any(way == each for _, each in self._endless)]
        query = queries.blank_triples(ways, max(self._steps - 1, 0))
        try:
            answer = self._ask(query, sorted({key for key, _ in self._endless}), self._progress, paged=True)
        except TooMuch as error:
            raise ServiceError(
                f"The long chains of blank nodes at {min(self._endless)[0]} and elsewhere must come in one "
                f"answer, and do not. {error} Use fewer rows, or a file of the graph."
            ) from error
        clusters = self._clusters(answer)
        return [triple for each in clusters if not each.anchors & self._settled for triple in each.triples]

    def _ask(self, query: str, keys: Sequence[str], progress: Progress, *, paged: bool = False) -> Answer:
        key = digest("blank nodes", self._endpoint.key, query, keys)
        ask = partial(self._endpoint.ask_about, query, keys, progress, paged=paged)
        return self._endpoint.store.remember(key, ask, Answer)

    def _clusters(self, answer: Answer) -> Iterator[Cluster]:
        self._answers += 1
        renamed = partial(in_answer, self._answers)
        triples = {(renamed(s or node), p, renamed(o or node)) for node, p, s, o in answer.rows}
        described = {renamed(row[0]) for row in answer.rows}
        joined = DisjointSet(term for triple in triples for term in triple if is_blank(term))
        for s, _, o in triples:
            if is_blank(s) and is_blank(o):
                joined.merge(s, o)
        members: dict[str, list[Row]] = defaultdict(list)
        for s, p, o in triples:
            members[joined[s if is_blank(s) else o]].append((s, p, o))
        for root, rows in members.items():
            yield Cluster(rows, joined.subset(root) <= described)
