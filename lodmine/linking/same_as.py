"""Linking by following owl:sameAs, or other predicates, from one graph's IRIs into another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from lodmine.graph.graph import DIRECTIONS
from lodmine.graph.names import expand, iris_in, labels
from lodmine.graph.needs import Hop, Needs
from lodmine.linking.links import Candidate, Match, Mention
from lodmine.progress import Progress
from lodmine.sources.source import Source, graph_around


def by_same_as(
    source: Source,
    mentions: Sequence[Mention],
    progress: Progress,
    *,
    predicates: Sequence[str],
    hops: int,
    bridges: Sequence[Source] = (),
) -> list[Match]:
    """The nearest IRI that `source` describes. The statements are followed both ways, in it and in `bridges`."""
    sources = [source, *bridges]
    prefixes = {name: iri for each in sources for name, iri in each.prefixes.items()}
    via = tuple(expand(name, prefixes) for name in predicates)
    starts = [iris_in(mention.text, prefixes) for mention in mentions]
    ties: dict[str, set[str]] = defaultdict(set)
    seen = frontier = {iri for iris in starts for iri in iris}
    for _ in range(hops):
        for each in sources:
            for near, far in _stated(each, sorted(frontier), via, progress):
                ties[near].add(far)
        frontier = {far for near in frontier for far in ties[near]} - seen
        seen = seen | frontier
    described = _described(source, sorted(seen), via, progress)

    def nearest(start: str) -> list[Candidate]:
        reached = {start}
        for _ in range(hops):
            if described.keys().isdisjoint(reached):
                reached |= {far for near in reached for far in ties[near]}
        found = sorted(iri for iri in reached if iri in described)
        return [Candidate(iri, described[iri], 1 / len(found)) for iri in found]

    return [_match(list(map(nearest, iris))) for iris in starts]


def _match(found: Sequence[Sequence[Candidate]]) -> Match:
    chosen = tuple(dict.fromkeys(each[0] for each in found if len(each) == 1))
    candidates = tuple(dict.fromkeys(candidate for each in found for candidate in each))
    return Match("linked" if chosen else "unsure" if candidates else "not found", chosen, candidates)


def _stated(
    source: Source, iris: Sequence[str], via: tuple[str, ...], progress: Progress
) -> Iterable[tuple[str, str]]:
    graph = graph_around(source, iris, Needs.along(Hop(DIRECTIONS, via, named=False)), progress)
    nodes = graph.terms.known(iris)
    for direction in DIRECTIONS:
        edges = graph.edges(nodes, direction, via)
        edges = edges.where(graph.terms.is_iri(edges.other))
        yield from zip(graph.terms.iris(nodes[edges.owner]), graph.terms.iris(edges.other), strict=True)


def _described(
    source: Source, iris: Sequence[str], via: tuple[str, ...], progress: Progress
) -> dict[str, str]:
    """The labels of those IRIs of which the graph says more than what they are the same as."""
    graph = graph_around(source, iris, Needs(degrees=frozenset(["out"])), progress)
    nodes = graph.terms.known(iris)
    degrees = graph.degrees(nodes, "out")
    nodes = nodes[np.unique(degrees.row[~np.isin(degrees.col, graph.terms.known(via))])]
    return dict(zip(graph.terms.iris(nodes), labels(graph, nodes), strict=True))
