"""What a person needs to check and correct links: an order, descriptions, and a search."""

import re
from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from lodmine.arrays import Ints
from lodmine.graph.graph import Edges, Graph
from lodmine.graph.hierarchy import closure
from lodmine.graph.names import expand, labels, local_name
from lodmine.graph.vocabulary import SUBCLASS, TYPE, iris
from lodmine.linking.cells import read_cells
from lodmine.linking.direct import by_iri, looks_like_iri
from lodmine.linking.excerpt import Excerpt
from lodmine.linking.index import NAMING, in_language
from lodmine.linking.label import rank_names
from lodmine.linking.links import Candidate, Links, Mention
from lodmine.linking.near import best_of_each
from lodmine.linking.remote import around_cells
from lodmine.linking.signposts import SAME_AS
from lodmine.linking.suggestion import suggest_link
from lodmine.progress import silent
from lodmine.sources.http import ServiceError
from lodmine.sources.source import Source

__all__ = ["Description", "candidates_for", "describe", "review_order", "search", "suggest_link"]

_DESCRIBING = iris(
    "schema:description",
    "rdfs:comment",
    "dbo:abstract",
    "dcterms:description",
    "dc:description",
    "skos:definition",
)
_LONGEST_DESCRIPTION = 200
_LONGEST_FETCHED = 5_000
_MOST_TYPES = 3
_MOST_FACTS = 4
_URGENCY = {"failed": 0, "unsure": 1, "not found": 2, "linked": 3, "corrected": 4, "no match": 4}


class Description(NamedTuple):
    iri: str
    label: str
    types: tuple[str, ...] = ()
    """The names of its most specific classes."""
    text: str = ""


def search(source: Source, text: str, *, type: str | None = None, limit: int = 10) -> tuple[Candidate, ...]:
    """The entities that a typed name, or a pasted IRI, may mean, best first."""
    mention = Mention(text.strip())
    if not mention.text:
        return ()
    if looks_like_iri(mention.text, source.prefixes):
        [match] = by_iri(source, [mention], silent)
        if match.state == "failed":
            raise ServiceError(match.reason)
        if match.candidates:
            return match.candidates[:limit]
    cells = read_cells([mention])
    around = around_cells(source, cells, silent, type=type, language="en")
    if around.failures[0]:
        raise ServiceError(around.failures[0])
    return rank_names(around.graph, cells, silent, type, "en", settled=np.inf).shortlists(limit, least=0)[0]


def candidates_for(source: Source, iris: Sequence[str]) -> tuple[Candidate, ...]:
    """One candidate for each IRI that a person chose. The choice stands even if the graph lacks it."""
    full = [expand(iri, source.prefixes) for iri in iris]
    matches = by_iri(source, [Mention(iri) for iri in full], silent)
    return tuple(
        match.chosen[0] if match.chosen else Candidate(iri, local_name(iri), 1.0)
        for iri, match in zip(full, matches, strict=True)
    )


def review_order(links: Links) -> Ints:
    """The first row of each distinct match: failed, unsure, not found, linked (by score), corrected."""
    used, rows = np.unique(links.match_of_row, return_index=True)
    matches = [links.matches[at] for at in used.tolist()]
    urgency = np.array([_URGENCY.get(match.state, np.nan) for match in matches], float)
    scores = np.array(
        [
            match.score if match.chosen else match.candidates[0].score if match.candidates else 0
            for match in matches
        ],
        float,
    )
    order = np.lexsort((rows, scores, urgency))
    return rows[order[~np.isnan(urgency[order])]]


def describe(source: Source, iris: Sequence[str]) -> list[Description]:
    """For each IRI: its label, its most specific types, and its comment or else a few facts."""
    graph = source if isinstance(source, Graph) else _fetched(Excerpt(source, silent), iris)
    return [
        Description(
            iri, labels(graph, node)[0], _types(graph, node), _comment(graph, node) or _facts(graph, node)
        )
        if node[0] >= 0
        else Description(iri, local_name(iri))
        for iri, node in zip(iris, graph.terms.find(iris)[:, None], strict=True)
    ]


def _fetched(excerpt: Excerpt, iris: Sequence[str]) -> Graph:
    terms = [f"<{iri}>" for iri in iris]
    excerpt.add_entities(terms)
    neighbours = excerpt.add_facts(terms, _LONGEST_FETCHED)
    if reason := excerpt.failure(terms):
        raise ServiceError(reason)
    excerpt.add_superclasses()
    excerpt.add_entities(neighbours)
    return excerpt.graph()


def _types(graph: Graph, node: Ints) -> tuple[str, ...]:
    classes = graph.edges(node, via=TYPE).other
    classes = classes[graph.terms.is_iri(classes)]
    owners, above = closure(graph, np.arange(len(classes)), classes, SUBCLASS)
    depths = np.bincount(owners, minlength=len(classes))
    # Of two classes that are each other's subclass, neither is the more general.
    general = above[
        depths[owners] > np.array([depths[classes == each].max(initial=0) for each in above], int)
    ]
    narrow = ~np.isin(classes, general) & ~np.isin(
        classes, graph.terms.known(iris("owl:Thing", "owl:NamedIndividual"))
    )
    # Without a hierarchy, the rarer class is the more specific.
    members = graph.degrees(classes, "in").sum(axis=1)
    order = np.lexsort((members, -depths))
    return tuple(dict.fromkeys(labels(graph, classes[order[narrow[order]]])))[:_MOST_TYPES]


def _comment(graph: Graph, node: Ints) -> str:
    for predicate in _DESCRIBING:
        others = graph.edges(node, via=[predicate]).other
        found = graph.terms.literals(others[graph.terms.is_literal(others)])
        if len(found.text):
            text = found.text[int(np.argmax(in_language(found.language, "en")))].as_py()
            return _shortened(text)
    return ""


def _facts(graph: Graph, node: Ints) -> str:
    """One value for each of a few predicates, entities before literals; failing that, who refers to it."""
    edges = graph.edges(node)
    dull = np.isin(edges.predicate, graph.terms.known(NAMING + TYPE + SAME_AS))
    edges = edges.where(~dull & (edges.other < graph.terms.first_blank))
    if len(edges.other):
        return _shortened("; ".join(f"{name}: {value}" for name, value in _samples(graph, edges)))
    return _shortened(
        "; ".join(f"{name} of {value}" for name, value in _samples(graph, graph.edges(node, "in")))
    )


def _samples(graph: Graph, edges: Edges) -> list[tuple[str, str]]:
    firsts = best_of_each(edges.predicate, np.zeros(len(edges.other)), 1)
    firsts = firsts[np.argsort(graph.terms.is_literal(edges.other[firsts]), kind="stable")][:_MOST_FACTS]
    names = [
        re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower() for name in labels(graph, edges.predicate[firsts])
    ]
    return list(zip(names, labels(graph, edges.other[firsts]), strict=True))


def _shortened(text: str) -> str:
    words = shorten(text, _LONGEST_DESCRIPTION, placeholder="…")
    return words if words != "…" else text[: _LONGEST_DESCRIPTION - 1] + "…"  # a script without spaces
