"""The triples that an RDFS schema implies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from lodmine.arrays import Ints, distinct, spread
from lodmine.graph.builder import sorted_triples
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import closure
from lodmine.graph.terms import Terms
from lodmine.graph.vocabulary import SUBCLASS, TYPE, iris

RDF_TYPE = iris("rdf:type")
SUBPROPERTY, DOMAIN, RANGE = iris("rdfs:subPropertyOf"), iris("rdfs:domain"), iris("rdfs:range")


def with_rdfs(graph: Graph, nodes: Ints) -> tuple[Graph, Ints]:
    """The graph with all that follows from subclasses, subproperties, domains and ranges, made once.

    Also gives the numbers of some nodes in it: they shift if `rdf:type` had to be added to the terms.
    """
    entailed = graph.derived("rdfs", lambda: _entailed(_knowing_type(graph)))
    if entailed.terms is graph.terms:
        return entailed, nodes
    return entailed, nodes + (nodes >= entailed.terms.find(RDF_TYPE)[0])


def _knowing_type(graph: Graph) -> Graph:
    if len(graph.terms.known(RDF_TYPE)):
        return graph
    texts, text = graph.terms.texts, f"<{RDF_TYPE[0]}>"
    at = graph.terms.position(text)
    terms = Terms(pa.concat_arrays([texts[:at], pa.array([text], texts.type), texts[at:]]))
    subjects, predicates, objects = (ids + (ids >= at) for ids in graph.triples)
    return Graph(terms, subjects, predicates, objects, graph.prefixes, names=graph.names)


def _entailed(graph: Graph) -> Graph:
    while True:  # an implied triple may itself belong to the schema
        columns = map(np.concatenate, zip(graph.triples, *_implied(graph), strict=True))
        subjects, predicates, objects = sorted_triples(
            next(columns), next(columns), next(columns), len(graph.terms)
        )
        if len(subjects) == len(graph):
            return graph
        graph = replace(graph, subjects=subjects, predicates=predicates, objects=objects)


def _implied(graph: Graph) -> Iterator[tuple[Ints, Ints, Ints]]:
    subjects, predicates, objects = graph.triples
    triple, wider = _above(graph, predicates, SUBPROPERTY)
    yield subjects[triple], wider, objects[triple]

    for stating, above in ((TYPE + SUBCLASS, SUBCLASS), (SUBPROPERTY, SUBPROPERTY)):
        stated = np.flatnonzero(graph.having(stating))
        triple, wider = _above(graph, objects[stated], above)
        yield subjects[stated[triple]], predicates[stated[triple]], wider

    size, rdf_type = len(graph.terms), graph.terms.find(RDF_TYPE)[0]
    for ends, via in ((subjects, DOMAIN), (objects, RANGE)):
        typing = np.isin(predicates, subjects[graph.having(via)]) & ~graph.terms.is_literal(ends)
        uses = distinct(ends[typing].astype(np.int64) * size + predicates[typing])
        classes = graph.edges(uses % size, via=via)
        classes = classes.where(graph.terms.is_iri(classes.other))
        yield uses[classes.owner] // size, np.full(len(classes.other), rdf_type), classes.other


def _above(graph: Graph, nodes: Ints, via: Sequence[str]) -> tuple[Ints, Ints]:
    """The IRIs strictly above each node, as (its position, the IRI). Each distinct node is climbed once."""
    codes, bottoms = pd.factorize(nodes)
    owners, tops = closure(graph, np.arange(len(bottoms)), bottoms, via)
    strict = tops != bottoms[owners]
    starts = np.searchsorted(owners[strict], np.arange(len(bottoms) + 1))
    positions, found = spread(starts[codes], starts[codes + 1])
    return positions, tops[strict][found]
