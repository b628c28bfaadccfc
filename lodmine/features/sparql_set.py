"""Features from a person's own SELECT query, run on just the triples that it can reach from the entities."""

from collections.abc import Sequence

import numpy as np
import pyoxigraph as ox

from lodmine.arrays import Ints, mixed
from lodmine.errors import InputError, listing
from lodmine.features.block import Block, Feature, Step, count_matrix
from lodmine.features.entity_query import EntityQuery
from lodmine.features.reach import ROWS
from lodmine.graph.graph import Edges, Graph
from lodmine.graph.names import labels
from lodmine.graph.terms import hash_texts
from lodmine.graph.values import ValueKind, literal_values
from lodmine.progress import silent
from lodmine.sources.sparql.answers import Answer
from lodmine.sources.sparql.local import answer_from, store_of
from lodmine.sources.sparql.survey import graph_of
from lodmine.sources.write import neighbourhood


def sparql(graph: Graph, entities: Ints, *, query: str) -> list[Block]:
    """A block that counts each variable's IRIs and texts, and one with the mean of its numbers and dates."""
    asked = EntityQuery.read(query)
    rows, variables, terms = _bindings(graph, entities, asked)
    found = graph_of([], set(terms))  # a query can compute terms that the graph lacks
    # A binding is a triple of sorts: an entity, a variable's position, and a term of `found`.
    bindings = Edges(rows, variables, found.terms.find_texts(terms))
    values = literal_values(found, bindings.other)
    counted = bindings.where(values.kind == ValueKind.TEXT)

    # Sorted, so that the order of the answers cannot move a sum's last digit.
    order = np.argsort(values.value)[: np.count_nonzero(~np.isnan(values.value))]
    places, shape = (rows[order], variables[order]), (len(entities), len(asked.variables))
    means = count_matrix(*places, shape, values.value[order])
    means.data /= count_matrix(*places, shape).data
    filled = np.unique(variables[order])
    names = [asked.variables[at] for at in filled]
    return [
        _counts(graph, found, counted, len(entities), asked.variables),
        Block(
            means[:, filled], hash_texts(names), lambda some: [Feature(names[at]) for at in some], "values"
        ),
    ]


def _counts(graph: Graph, found: Graph, bindings: Edges, size: int, variables: Sequence[str]) -> Block:
    shape = (len(variables), max(len(found.terms), 1))
    codes, columns = np.unique(np.ravel_multi_index(bindings[1:], shape), return_inverse=True)
    variable, term = np.unravel_index(codes, shape)

    def describe(some: Ints) -> list[Feature]:
        names, iris = np.array(labels(found, term[some]), object), found.terms.iris(term[some])
        there = graph.terms.find(iris)
        names[there >= 0] = labels(graph, there[there >= 0])
        return [
            Feature(f"{variables[at]} = {name}", ((Step("", iri),),) if iri else ())
            for at, name, iri in zip(variable[some], names, iris, strict=True)
        ]

    keys = mixed(hash_texts(variables)[variable], found.terms.hashes(term))
    return Block(count_matrix(bindings.owner, columns, (size, len(codes))), keys, describe)


def _bindings(graph: Graph, entities: Ints, asked: EntityQuery) -> tuple[Ints, Ints, list[str]]:
    """For each IRI and literal in the answers: its entity's position, its variable's position, and itself."""
    texts = graph.terms.texts.take(entities).to_pylist()
    answer = answer_from(_store(graph, entities, asked), asked.text, silent)
    positions, column = {text: at for at, text in enumerate(texts)}, answer.variables.index("entity")
    owners = [positions[row[column]] for row in answer.rows]
    cells = _cells(answer, asked.variables)
    if asked.unmatched:  # so that a COUNT of nothing is 0, and not missing
        unmatched = sorted(set(range(len(texts))).difference(owners))
        for row in _cells(answer_from(ox.Store(), asked.unmatched, silent), asked.variables):
            owners, cells = owners + unmatched, cells + [row] * len(unmatched)
    terms = np.array(cells, object).reshape(len(owners), len(asked.variables))
    rows, variables = np.nonzero(terms != "")
    return np.array(owners, int)[rows], variables, terms[rows, variables].tolist()


def _cells(answer: Answer, variables: Sequence[str]) -> list[list[str]]:
    """Blank nodes count as unbound, since their names mean nothing."""
    columns = [answer.variables.index(name) for name in variables]
    return [["" if row[at].startswith("_") else row[at] for at in columns] for row in answer.rows]


def _store(graph: Graph, entities: Ints, asked: EntityQuery) -> ox.Store:
    iris = graph.terms.iris(entities)
    part = neighbourhood(graph, iris, asked.reach.needs)
    literal = part.terms.is_literal(part.objects)
    for via in sorted(asked.reach.turns, key=repr):
        if (stating := literal & part.having(via) if via else literal).any():
            raise InputError(
                f"The query goes backwards from the values of {listing(via) if via else 'an open predicate'}, and "
                f"some are literals, such as {part.terms.texts[part.objects[stating][0]].as_py()[:60]}. "
                "It can go on only from resources: name that value with a variable, and add FILTER isIRI(...)."
            )
    store = store_of(part, silent)
    places = ["", f"<{ROWS}>"] if asked.reach.needs_presence else [f"<{ROWS}>"]
    listed = "".join(f"<{iri}> <{ROWS}> <{ROWS}> {place} .\n" for iri in iris for place in places)
    store.extend(ox.parse(listed, ox.RdfFormat.N_QUADS, lenient=True))
    return store
