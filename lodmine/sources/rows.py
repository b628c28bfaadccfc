"""A table whose rows come from the graph: the instances of a class, or the answer to a query."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from lodmine.errors import InputError, listing, plural
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import instances_of
from lodmine.graph.names import compact, last_name, resolve_predicate
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.vocabulary import PREFIXES, SUBCLASS, TYPE
from lodmine.progress import Progress, silent
from lodmine.sources.source import Source
from lodmine.sources.sparql.answers import Row
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.queries import edges
from lodmine.sources.sparql.reader import EndpointReader
from lodmine.sources.sparql.survey import resolve_at
from lodmine.sources.sparql.syntax import text_of
from lodmine.sources.walk import walk
from lodmine.table.cells import distinct_names, typed_frame
from lodmine.table.read import Table

_BOOLEANS = {
    f'"{digit}"^^<{PREFIXES["xsd"]}boolean>': word for digit, word in (("0", "false"), ("1", "true"))
}


@dataclass(frozen=True)
class GraphRows:
    table: Table
    entity_column: str
    target_column: str | None
    target_predicates: tuple[str, ...]
    """The predicates that the target was read from, whose triples must not become features."""
    notes: tuple[str, ...] = ()
    """What was left out or left empty, in sentences."""

    @property
    def nbytes(self) -> int:
        return self.table.nbytes


def rows_of_class(
    source: Source, class_name: str, target_predicate: str | None = None, progress: Progress = silent
) -> GraphRows:
    """A row for each instance of a class or its subclasses, in the order of their IRIs.

    Blank nodes are left out. An instance with no value of the target, or with several, has an empty cell.
    """
    class_name = _known_spelling(class_name, source)
    target_predicate = target_predicate and _known_spelling(target_predicate, source)
    if isinstance(source, Graph):
        predicate = resolve_predicate(source, target_predicate) if target_predicate else None
        instances, values = _instances_in(source, class_name, predicate)
    else:
        predicate = resolve_at(source, target_predicate, "predicate", progress) if target_predicate else None
        instances, values = _instances_at(source, class_name, predicate, progress)
    named = sorted((term for term in instances if term[0] == "<"), key=text_of)
    if not named:
        raise InputError(
            f'"{class_name}" has no instance with an IRI; a blank node cannot be a row. Choose another.'
        )
    notes = []
    if len(named) < len(instances):
        notes.append(f'Instances of "{class_name}" that are blank nodes were left out, as they have no IRI.')
    if not predicate:
        return GraphRows(table_of(["iri"], [(term,) for term in named]), "iri", None, (), tuple(notes))

    texts = {term: {cell_of(value): value for value in values.get(term, ())} for term in named}
    single = {term: value for term in named if len(texts[term]) == 1 for value in texts[term].values()}
    if not any(map(cell_of, single.values())):
        raise InputError(
            f'No instance of "{class_name}" has exactly one value of "{target_predicate}". '
            "Choose another target, or make one value of several in a query, with MAX or COUNT."
        )
    if several := [term for term in named if len(texts[term]) > 1]:
        notes.append(
            f"The target is empty for {plural(len(several), 'instance')} with several values of "
            f'"{target_predicate}", such as {several[0]}. A query can choose among them.'
        )
    columns = distinct_names(["iri", last_name(predicate.rstrip("/#"))])
    table = table_of(columns, [(term, single.get(term, "")) for term in named])
    return GraphRows(table, columns[0], columns[1], (predicate,), tuple(notes))


def rows_of_query(
    source: Source, query: str, target_column: str | None = None, progress: Progress = silent
) -> GraphRows:
    """The answer to a SELECT query, sorted unless the query orders it.

    The entities are in the first column, other than the target, that holds IRIs and no literals.
    """
    # rdflib takes a while to import and to build its grammar, and only queries need it.
    from lodmine.sources.sparql.algebra import Algebra
    from lodmine.sources.sparql.local import select_in

    algebra = Algebra(query, {**PREFIXES, **source.prefixes})
    answer = (
        select_in(source, algebra, progress) if isinstance(source, Graph) else source.select(query, progress)
    )
    if not answer.rows:
        asked = listing(compact(iri, source.prefixes) for iri in algebra.predicates or ())
        raise InputError(
            f"The query for the rows has no answers{asked and f'; it asks for {asked}'}. "
            "Add the RDF files that state this, or check the query against the graph's classes and predicates."
        )
    columns = algebra.in_written_order(answer.variables)
    places = [answer.variables.index(name) for name in columns]
    rows = [tuple(row[at] for at in places) for row in answer.rows]
    if not algebra.select.is_ordered:
        rows.sort(key=lambda row: list(map(cell_of, row)))
    table = table_of(columns, rows)
    target = table.column(target_column.strip().lstrip("?$")) if target_column else None
    kinds = {name: {row[at][:1] for row in rows} for at, name in enumerate(columns) if name != target}
    entity = next((name for name, found in kinds.items() if "<" in found and '"' not in found), None)
    if entity is None:
        raise InputError("The query must select the rows' entities: a variable that is bound to IRIs.")
    notes = [f"Where ?{entity} is a blank node, the row has no link."] if "_" in kinds[entity] else []
    predicates = algebra.predicates_behind(target, entity) if target else ()
    return GraphRows(table, entity, target, predicates, tuple(notes))


def _known_spelling(name: str, source: Source) -> str:
    """Dumps often declare ns1:, ns2: and so on. Under a prefix that they lack, the last name must tell."""
    prefixed = re.fullmatch(r"([\w-]+):([\w-]+)", name.strip())
    return prefixed[2] if prefixed and prefixed[1] not in {**PREFIXES, **source.prefixes} else name


def _instances_in(
    graph: Graph, class_name: str, predicate: str | None
) -> tuple[list[str], dict[str, list[str]]]:
    ids = instances_of(graph, class_name)
    instances = graph.terms.texts.take(ids).to_pylist()
    stated = graph.edges(ids, via=[predicate] if predicate else [])
    values = defaultdict(list)
    for owner, value in zip(stated.owner, graph.terms.texts.take(stated.other).to_pylist(), strict=True):
        values[instances[owner]].append(value)
    return instances, values


def _instances_at(
    endpoint: Endpoint, class_name: str, predicate: str | None, progress: Progress
) -> tuple[list[str], dict[str, list[str]]]:
    top = f"<{resolve_at(endpoint, class_name, 'class', progress)}>"
    below = Needs.along(Hop(("in",), SUBCLASS, math.inf))
    classes = walk(EndpointReader(endpoint, progress), {top}, below).named
    members = endpoint.select_each(edges("in", TYPE, None), classes, progress, step="Fetching the instances")
    instances = list({member for rows in members.values() for _, member in rows})
    if not predicate:
        return instances, {}
    named = [term for term in instances if term[0] == "<"]
    stated = endpoint.select_each(
        edges("out", [predicate], None), named, progress, step="Fetching the target"
    )
    return instances, {term: [value for _, value in rows] for term, rows in stated.items()}


def cell_of(term: str) -> str:
    return _BOOLEANS.get(term) or text_of(term).strip()


def table_of(columns: Sequence[str], rows: Sequence[Row]) -> Table:
    text = pd.DataFrame([list(map(cell_of, row)) for row in rows], columns=list(columns), dtype="str")
    return Table(typed_frame(text, ".", "."), text)
