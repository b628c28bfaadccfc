"""Linking a text to all the entities that it mentions."""

from collections.abc import Iterable, Sequence

import numpy as np

from lodmine.graph import vocabulary
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import instances_of, memberships
from lodmine.graph.names import labels
from lodmine.graph.vocabulary import SUBCLASS, TYPE
from lodmine.linking.cells import read_cells
from lodmine.linking.clients import Client
from lodmine.linking.folding import folded
from lodmine.linking.index import NameIndex
from lodmine.linking.links import Candidate, Match, Mention
from lodmine.linking.lookup import check_same_graph, proposals_in, with_failures
from lodmine.linking.ranking import Ranking, decided
from lodmine.linking.remote import around_cells, around_iris
from lodmine.linking.services import service_addresses
from lodmine.linking.signposts import followed
from lodmine.linking.spotting import longest, spans_in
from lodmine.progress import Progress
from lodmine.sources.source import Source

Shortlists = dict[str, tuple[Candidate, ...]]

_CANDIDATES_OF_A_NAME = 3
_SURNAME_CHANCE = 0.8
_PERSON = (
    *vocabulary.iris("dbo:Person", "foaf:Person", "schema:Person", "wd:Q5"),
    "https://schema.org/Person",
)


def by_text(
    source: Source,
    mentions: Sequence[Mention],
    progress: Progress,
    *,
    service: str,
    address: str | None,
    type: str | None,
    language: str,
    threshold: float,
) -> list[Match]:
    texts = [mention.text for mention in mentions]
    if addresses := service_addresses("text", {"service": service, "address": address, "language": language}):
        return _by_spotlight(
            source, texts, progress, Client("spotlight", addresses[0], language), type, threshold
        )
    return _by_labels(source, texts, progress, type, language, threshold)


def _by_labels(
    source: Source,
    texts: Sequence[str],
    progress: Progress,
    type: str | None,
    language: str,
    threshold: float,
) -> list[Match]:
    spans = spans_in(texts, language)
    written = sorted({span.text for each in spans for span in each})
    cells = read_cells([Mention(text) for text in written])
    around = around_cells(source, cells, progress, type=type, language=language, exact=True)
    progress("Indexing labels", 0, 0)
    index = NameIndex.of(around.graph)
    ranking = Ranking(around.graph, cells, progress, type, in_prose=True)
    ranking.add(index.hits(*index.equal(folded(written)), language))
    shortlists = dict(zip(written, ranking.shortlists(_CANDIDATES_OF_A_NAME), strict=True))
    shortlists |= _surnames(around.graph, shortlists, threshold)
    failures = dict(zip(written, around.failures, strict=True))

    matches = []
    for each in spans:
        named = [shortlists[span.text] for span in longest([span for span in each if shortlists[span.text]])]
        chosen = (candidate for shortlist in named for candidate in decided(shortlist, threshold).chosen)
        match = _match(chosen, (candidate for shortlist in named for candidate in shortlist))
        reason = next(filter(None, (failures[span.text] for span in each)), "")
        matches.append(Match("failed", reason=reason) if reason else match)
    return matches


def _surnames(graph: Graph, shortlists: Shortlists, threshold: float) -> Shortlists:
    """Texts that name Ada Lovelace in full, and no other Lovelace, mean her by "Lovelace"."""
    bearers: dict[str, dict[str, Candidate]] = {}
    for text, shortlist in shortlists.items():
        last = text.split()[-1]
        if last != text and last in shortlists and not decided(shortlists[last], threshold).chosen:
            for bearer in decided(shortlist, threshold).chosen:
                bearers.setdefault(last, {})[bearer.iri] = bearer
    sole = {last: bearer for last, found in bearers.items() for bearer in found.values() if len(found) == 1}
    nodes = graph.terms.find([bearer.iri for bearer in sole.values()])
    owners, classes = memberships(graph, nodes, TYPE, SUBCLASS, np.inf)
    people = set(owners[np.isin(classes, graph.terms.known(_PERSON))].tolist())
    return {
        last: (bearer._replace(score=round(_SURNAME_CHANCE * bearer.score, 4)), *shortlists[last])
        for at, (last, bearer) in enumerate(sole.items())
        if at in people
    }


def _by_spotlight(
    source: Source,
    texts: Sequence[str],
    progress: Progress,
    client: Client,
    type: str | None,
    threshold: float,
) -> list[Match]:
    answers = client.ask(texts, progress)
    proposals = proposals_in(answers)
    iris = [[proposal.iri for proposal in each] for each in proposals]
    around = around_iris(source, iris, progress, type)
    graph = around.graph
    if not any(around.failures):
        check_same_graph(graph, iris, client.address)
    flat = [(at, proposal) for at, each in enumerate(proposals) for proposal in each]
    nodes = graph.terms.find([proposal.iri for _, proposal in flat])
    known = np.flatnonzero(nodes >= 0)
    places, entities, _ = followed(graph, nodes[known])
    kept = np.isin(entities, instances_of(graph, type)) if type else np.ones(len(entities), bool)
    places, entities = known[places[kept]], entities[kept]
    rivals = np.bincount(places)

    found: list[list[Candidate]] = [[] for _ in texts]
    for place, iri, label in zip(
        places.tolist(), graph.terms.iris(entities), labels(graph, entities), strict=True
    ):
        at, proposal = flat[place]
        found[at].append(Candidate(iri, label, round(proposal.confidence / int(rivals[place]), 4)))
    matches = [_match((each for each in some if each.score > threshold), some) for some in found]
    return with_failures(around.marked(matches), answers)


def _match(chosen: Iterable[Candidate], candidates: Iterable[Candidate]) -> Match:
    """The links in the text's order and the candidates by score, each entity once with its best score."""
    best: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.iri, candidate)
    linked = tuple(best[iri] for iri in dict.fromkeys(candidate.iri for candidate in chosen))
    return Match("linked" if linked else "unsure" if best else "not found", linked, tuple(best.values()))
