"""Linking names through a search service, whose hits are ranked like any other candidates."""

from collections.abc import Sequence

import numpy as np

from lodmine.errors import InputError
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import classes_of
from lodmine.graph.names import expand, labels, resolve
from lodmine.linking.cells import read_cells
from lodmine.linking.clients import Answer, Client, Proposal
from lodmine.linking.index import Hits, hits_of
from lodmine.linking.links import Match, Mention
from lodmine.linking.ranking import Ranking
from lodmine.linking.remote import around_cells
from lodmine.linking.services import service_addresses
from lodmine.progress import Progress
from lodmine.sources.source import Source


def by_lookup(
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
    [address] = service_addresses("lookup", {"service": service, "address": address})
    client = Client(service, address, language, _class_iri(source, type) if type else None)
    cells = read_cells(mentions)
    answers = client.ask([cell.text for cell in cells], progress)
    # Searches want every word to match, which a qualifier's often do not.
    again = [at for at, cell in enumerate(cells) if cell.qualifier and answers[at] == []]
    bases = [cells[at].text.removesuffix(cells[at].qualifier).strip() for at in again]
    for at, answer in zip(again, client.ask(bases, progress), strict=True):
        answers[at] = answer

    proposals = proposals_in(answers)
    iris = [[proposal.iri for proposal in each] for each in proposals]
    around = around_cells(source, cells, progress, type=type, language=language, proposed=iris)
    ranking = Ranking(around.graph, cells, progress, type)
    ranking.add(_hits(around.graph, proposals))
    if not any(around.failures):
        check_same_graph(around.graph, iris, address)
    return with_failures(around.marked(ranking.matches(threshold)), answers)


def proposals_in(answers: Sequence[Answer]) -> list[list[Proposal]]:
    return [answer if isinstance(answer, list) else [] for answer in answers]


def with_failures(matches: Sequence[Match], answers: Sequence[Answer]) -> list[Match]:
    return [
        match if isinstance(answer, list) else Match("failed", reason=str(answer))
        for match, answer in zip(matches, answers, strict=True)
    ]


def check_same_graph(graph: Graph, iris: Sequence[Sequence[str]], address: str) -> None:
    """A service for another graph would otherwise look like one that finds nothing."""
    offered = [iri for each in iris for iri in each]
    sites = {"<" + "/".join(iri.split("/")[:3]) for iri in offered}
    if offered and all(graph.terms.position(site) == graph.terms.position(site + "\x7f") for site in sites):
        raise InputError(
            f'{address} proposes IRIs such as "{offered[0]}", and the graph has none like them. '
            "Choose the service that belongs to this graph."
        )


def _class_iri(source: Source, name: str) -> str:
    if isinstance(source, Graph):
        return resolve(source, name, "class", classes_of(source))
    return expand(name, source.prefixes)


def _hits(graph: Graph, proposals: Sequence[Sequence[Proposal]]) -> Hits:
    """A hit for each name of each proposal that the graph knows, the graph's own label included."""
    flat = [(at, rank, proposal) for at, each in enumerate(proposals) for rank, proposal in enumerate(each)]
    entities = graph.terms.find([proposal.iri for _, _, proposal in flat])
    known = np.flatnonzero(entities >= 0)
    names = [
        [label, *flat[at][2].names] for at, label in zip(known, labels(graph, entities[known]), strict=True)
    ]
    owners = np.repeat(known, np.array([len(each) for each in names], int))
    about = np.array([(at, rank, proposal.confidence) for at, rank, proposal in flat]).reshape(-1, 3)[owners]
    alternative = np.array([place > 1 for each in names for place in range(len(each))], bool)
    hits = hits_of(
        about[:, 0],
        entities[owners],
        [name for each in names for name in each],
        alternative,
        np.zeros(len(owners), bool),
    )
    return hits.assign(service_rank=np.log1p(about[:, 1]), vouched=np.maximum(about[:, 2], 0.05))
