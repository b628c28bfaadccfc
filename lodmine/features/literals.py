"""The numbers, dates and booleans that are stated of an entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lodmine.arrays import Bools, Ints, distinct, mixed
from lodmine.features.block import Block, Feature, Step, count_matrix
from lodmine.graph.graph import Graph
from lodmine.graph.names import labels
from lodmine.graph.terms import hash_texts
from lodmine.graph.values import LiteralValues, ValueKind, literal_values


class Typing(NamedTuple):
    """What a property holds."""

    kind: ValueKind
    unit: str = ""


@dataclass(frozen=True)
class PropertyCounts:
    """What became of the literals that one property gives some entities."""

    predicate: str
    typing: Typing
    used: int
    malformed: int
    """Those that do not keep their datatype's promise, such as "about 40" as an integer."""
    unfitting: int
    """Those that are text, or of another kind or unit than the property."""


class _Readings(NamedTuple):
    """The literal triples of some entities, for the properties that hold values."""

    predicates: Ints
    typings: list[Typing]
    rows: Ints
    columns: Ints
    values: LiteralValues
    fitting: Bools


def literals(graph: Graph, entities: Ints) -> list[Block]:
    """A column for each property that holds values. Several values of one entity give their mean."""
    read = _readings(graph, entities)
    rows, columns = read.rows[read.fitting], read.columns[read.fitting]
    filled, columns = np.unique(columns, return_inverse=True)
    shape = (len(entities), len(filled))
    matrix = count_matrix(rows, columns, shape, read.values.value[read.fitting])
    matrix.data /= count_matrix(rows, columns, shape).data

    predicates, typings = read.predicates[filled], [read.typings[at] for at in filled]
    # With the typing in the key, years from one graph never line up with metres from another.
    keys = mixed(
        graph.terms.hashes(predicates), hash_texts([f"{kind.name} {unit}" for kind, unit in typings])
    )

    def describe(wanted: Ints) -> list[Feature]:
        named = zip(
            wanted, labels(graph, predicates[wanted]), graph.terms.iris(predicates[wanted]), strict=True
        )
        return [Feature(_name(label, typings[at]), ((Step(iri),),)) for at, label, iri in named]

    return [Block(matrix, keys, describe, "values")]


def literal_counts(graph: Graph, entities: Ints) -> list[PropertyCounts]:
    """For each property that holds values: how many literals were used, and why the rest were not."""
    read = _readings(graph, entities)
    malformed = read.values.malformed
    used, bad, unfitting = (
        np.bincount(read.columns[which], minlength=len(read.predicates)).tolist()
        for which in (read.fitting, malformed, ~read.fitting & ~malformed)
    )
    return list(map(PropertyCounts, graph.terms.iris(read.predicates), read.typings, used, bad, unfitting))


def _name(label: str, typing: Typing) -> str:
    unit = "year" if typing.kind == ValueKind.DATE else typing.unit
    return f"{label} ({unit})" if unit else label


def _readings(graph: Graph, entities: Ints) -> _Readings:
    edges = graph.edges(entities)
    edges = edges.where(graph.terms.is_literal(edges.other))
    stated = distinct(edges.predicate)
    typings = _typings(graph, stated.tolist())
    predicates = stated[np.array([typing.kind != ValueKind.TEXT for typing in typings], bool)]
    typings = [typing for typing in typings if typing.kind != ValueKind.TEXT]

    edges = edges.where(np.isin(edges.predicate, predicates))
    columns = np.searchsorted(predicates, edges.predicate)
    values = literal_values(graph, edges.other)
    kinds = np.array([typing.kind for typing in typings], int)[columns]
    units = np.array([typing.unit for typing in typings], object)[columns]
    return _Readings(predicates, typings, edges.owner, columns, values, _fitting(values, kinds, units))


def _fitting(values: LiteralValues, kinds: Ints, units: np.ndarray) -> Bools:
    """Whether each value suits its property. A bare number may stand for a year, or for a boolean."""
    number = values.value
    is_year = (kinds == ValueKind.DATE) & (number >= 1000) & (number <= 9999) & (number == np.floor(number))
    is_flag = (kinds == ValueKind.BOOLEAN) & np.isin(number, (0, 1))
    same_kind = (values.kind == kinds) | ((values.kind == ValueKind.NUMBER) & (is_year | is_flag))
    return same_kind & (values.unit == units) & ~np.isnan(number)


def _typings(graph: Graph, predicates: Sequence[int]) -> list[Typing]:
    """Each property is typed from the whole graph, so that a row's values never depend on the other rows."""
    known: dict[int, Typing] = graph.derived("typings", dict)
    if new := [predicate for predicate in predicates if predicate not in known]:
        triples = np.flatnonzero(np.isin(graph.predicates, new) & graph.terms.is_literal(graph.objects))
        values = literal_values(graph, graph.objects[triples])
        ballots = pd.DataFrame(
            {"predicate": graph.predicates[triples], "kind": values.kind, "unit": values.unit}
        )
        votes: dict[int, dict[Typing, int]] = {predicate: {} for predicate in new}
        for (predicate, kind, unit), count in ballots.groupby(["predicate", "kind", "unit"]).size().items():
            votes[predicate][Typing(ValueKind(kind), unit)] = count
        known.update({predicate: _elected(cast) for predicate, cast in votes.items()})
    return [known[predicate] for predicate in predicates]


def _elected(votes: dict[Typing, int]) -> Typing:
    """Text if more than half are; else the commonest kind and unit. Ties go to numbers, then dates."""
    text = Typing(ValueKind.TEXT)
    if 2 * votes.get(text, 0) > sum(votes.values()):
        return text
    return min(votes.keys() - {text}, key=lambda typing: (-votes[typing], typing))
