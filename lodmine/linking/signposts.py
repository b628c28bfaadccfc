"""Redirects and disambiguation pages: IRIs that point to entities, and are none themselves."""

import numpy as np

from lodmine.arrays import Bools, Ints
from lodmine.graph.graph import Graph
from lodmine.graph.vocabulary import PREFIXES, TYPE, iris

REDIRECT = iris("dbo:wikiPageRedirects")
SAME_AS = iris("owl:sameAs")
LISTS = iris("dbo:wikiPageDisambiguates")
_LIST_CLASS = iris("wd:Q4167410")  # Wikidata's disambiguation pages, which do not say what they list
MOST_REDIRECTS = 5


def followed(graph: Graph, nodes: Ints) -> tuple[Ints, Ints, Bools]:
    """The entities that some nodes stand for, as (the node's position, the entity, whether from a list)."""
    nodes = redirected(graph, nodes)
    entities = np.flatnonzero(~_is_list(graph, nodes))
    listed = graph.edges(nodes, via=LISTS)
    listed = listed.where(graph.terms.is_iri(listed.other))
    members = redirected(graph, listed.other)
    plain = ~_is_list(graph, members)
    return (
        np.r_[entities, listed.owner[plain]],
        np.r_[nodes[entities], members[plain]],
        np.arange(len(entities) + plain.sum()) >= len(entities),
    )


def redirected(graph: Graph, nodes: Ints) -> Ints:
    """Where each node's redirects end. One that is caught in a circle stays where it is."""
    ends, moving = nodes.astype(np.int64), np.arange(len(nodes))
    for _ in range(MOST_REDIRECTS + 1):
        edges = graph.edges(ends[moving], via=REDIRECT + SAME_AS)
        # Wikidata writes a redirect as owl:sameAs between two of its items.
        between_items = _is_item(graph, ends[moving][edges.owner]) & _is_item(graph, edges.other)
        redirects = between_items | np.isin(edges.predicate, graph.terms.known(REDIRECT))
        edges = edges.where(redirects & graph.terms.is_iri(edges.other))
        owners, firsts = np.unique(edges.owner, return_index=True)
        moving = moving[owners]
        ends[moving] = edges.other[firsts]
        if not len(moving):
            break
    ends[moving] = nodes[moving]
    return ends


def _is_item(graph: Graph, nodes: Ints) -> Bools:
    first, last = (graph.terms.position(f"<{PREFIXES['wd']}{letter}") for letter in "QR")
    return (nodes >= first) & (nodes < last)


def _is_list(graph: Graph, nodes: Ints) -> Bools:
    edges = graph.edges(nodes, via=LISTS + TYPE)
    marks = np.isin(edges.predicate, graph.terms.known(LISTS)) | np.isin(
        edges.other, graph.terms.known(_LIST_CLASS)
    )
    return np.bincount(edges.owner[marks], minlength=len(nodes)) > 0
