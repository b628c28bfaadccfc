"""A table whose rows are the observations of an RDF Data Cube."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lodmine.errors import InputError, plural, unknown
from lodmine.graph.graph import Direction, Graph
from lodmine.graph.names import expand, labels, last_name
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.vocabulary import LABEL, PREFIXES, TYPE, iris
from lodmine.progress import Progress, silent
from lodmine.sources.rows import GraphRows, cell_of, table_of
from lodmine.sources.source import Source, graph_around
from lodmine.sources.sparql.syntax import literal, text_of
from lodmine.table.cells import distinct_names

QB = "http://purl.org/linked-data/cube#"
ROLES = ("dimension", "attribute", "measure")

_TIME = re.compile(r"(?i:(?<![a-z])(?:ref)?(?:period|time|year|date))|(?<=[a-z])(?:Period|Time|Year|Date)")
_PARENT = iris("rdfs:subPropertyOf")
_OF_ANY_CODE = {*LABEL, *TYPE, *iris("rdfs:comment", "rdfs:isDefinedBy")}

Stated = Mapping[str, Mapping[str, set[str]]]
"""For each subject and predicate, the objects; all in N-Triples syntax."""


def _qb(*names: str) -> tuple[str, ...]:
    return tuple(QB + name for name in names)


_TO_COMPONENTS = tuple(Hop(via=_qb(name), named=False) for name in ("structure", "component"))
_CUBE = (
    Needs.along(Hop())
    | Needs.along(*_TO_COMPONENTS, Hop(), Hop())
    | Needs.along(Hop(("in",), _qb("dataSet"), named=False), Hop())
    | Needs.along(Hop(via=_qb("slice"), named=False), Hop())
    | Needs.along(*(Hop(via=_qb(name), named=False) for name in ("slice", "observation")), Hop())
)


def cubes_of(source: Source, progress: Progress = silent) -> list[tuple[str, str]]:
    """The IRI and label of each data set: whatever is a qb:DataSet, or has a qb:structure."""
    if isinstance(source, Graph):
        typed = source.edges(source.terms.known(_qb("DataSet")), "in", TYPE[:1]).other
        found = source.terms.iris(np.r_[typed, source.ends(source.terms.known(_qb("structure")), "in")])
    else:
        query = (
            f"SELECT DISTINCT ?cube {{ {{ ?cube a <{QB}DataSet> }} UNION {{ ?cube <{QB}structure> ?s }} }}"
        )
        found = [text_of(term) for (term,) in source.select(query, progress).rows]
    cubes = sorted(set(found) - {""})
    graph = graph_around(source, cubes, Needs(), progress) if cubes else None
    return list(zip(cubes, labels(graph, graph.terms.find(cubes)), strict=True)) if graph is not None else []


def rows_of_cube(
    source: Source, dataset: str, target: str | None = None, progress: Progress = silent
) -> GraphRows:
    """A row for each observation, and a column for each dimension, attribute and measure.

    `dataset` and `target` are each an IRI, a prefixed name, a last name or a label.
    """
    if not (cubes := dict(cubes_of(source, progress))):
        raise InputError(
            "The graph has no RDF Data Cube: nothing in it is a qb:DataSet. Take rows from a class."
        )
    iri = _meant("data cube", dataset, cubes, source.prefixes)
    cube = _Cube(graph_around(source, [iri], _CUBE, progress), iri)
    if not cube.observations:
        raise InputError(f'The data cube "{cubes[iri]}" has no observations. Choose another.')
    roles = cube.components()
    values = {component: cube.column(component) for component in roles}
    components = [component for component in roles if any(values[component])]
    terms = {each: [min(cell) if len(cell) == 1 else "" for cell in values[each]] for each in components}
    columns = dict(zip(components, distinct_names(cube.labels(components)), strict=True))

    by_iri = {text_of(component): name for component, name in columns.items()}
    predicate = _meant("column of the cube", target, by_iri, source.prefixes) if target else None
    dimensions = [each for each in components if roles[each] == "dimension" and text_of(each) != predicate]
    entity = _entity_dimension(source, cube, {each: terms[each] for each in dimensions}, progress)
    cells = [terms[each] if each == entity else cube.readable(terms[each]) for each in components]
    rows = sorted(zip(*cells, strict=True), key=lambda row: list(map(cell_of, row)))
    notes = tuple(
        f'"{columns[each]}" is empty for {plural(several, "observation")} with several values of it.'
        for each in components
        if (several := sum(len(cell) > 1 for cell in values[each]))
    )
    table = table_of(list(columns.values()), rows)
    if not predicate:
        return GraphRows(table, columns[entity], None, (), notes)
    return GraphRows(table, columns[entity], by_iri[predicate], (predicate,), notes)


class _Cube:
    """One data set, with what is stated of its observations, slices and structure."""

    def __init__(self, graph: Graph, iri: str) -> None:
        self.graph, self.term = graph, f"<{iri}>"
        slices = self.linked([self.term], _qb("slice"))
        self.slices: dict[str, list[str]] = defaultdict(list)
        of_slices = self.stated([*slices, self.term])
        for each in slices:
            for observation in of_slices[each][f"<{QB}observation>"]:
                self.slices[observation].append(each)
        self.observations = sorted({*self.slices, *self.linked([self.term], _qb("dataSet"), "in")})
        self.specifications = self.linked(self.linked([self.term], _qb("structure")), _qb("component"))
        properties = self.linked(self.specifications, _qb(*ROLES, "componentProperty"))
        self.facts = {**of_slices, **self.stated([*self.observations, *self.specifications, *properties])}

    def linked(self, terms: Sequence[str], via: Sequence[str], direction: Direction = "out") -> list[str]:
        ids = self.graph.terms.find_texts(terms)
        far_ends = self.graph.edges(ids[ids >= 0], direction, via).other
        return self.graph.terms.texts.take(np.unique(far_ends)).to_pylist()

    def stated(self, terms: Sequence[str]) -> Stated:
        edges = self.graph.edges(self.graph.terms.find_texts(terms))
        predicates, objects = (self.graph.terms.texts.take(ids).to_pylist() for ids in edges[1:])
        facts: dict[str, dict[str, set[str]]] = {term: defaultdict(set) for term in terms}
        for owner, predicate, value in zip(edges.owner.tolist(), predicates, objects, strict=True):
            facts[terms[owner]][predicate].add(value)
        return facts

    def labels(self, terms: Sequence[str]) -> list[str]:
        return labels(self.graph, self.graph.terms.find_texts(terms))

    def components(self) -> dict[str, str]:
        """Each component's role: dimensions, then attributes, then measures, each by qb:order."""
        found = []
        for specification in map(self.facts.__getitem__, self.specifications):
            stated = [text_of(each) for each in specification[f"<{QB}order>"]]
            order = min((int(each) for each in stated if each.isdecimal()), default=math.inf)
            for rank, role in enumerate(ROLES):
                typed = {
                    each
                    for each in specification[f"<{QB}componentProperty>"]
                    if f"<{QB}{role.title()}Property>" in self.facts[each][f"<{TYPE[0]}>"]
                }
                found += [(rank, order, each) for each in specification[f"<{QB}{role}>"] | typed]
        declared = {component: ROLES[rank] for rank, _, component in sorted(found) if component[0] == "<"}
        return declared | self._undeclared(declared)

    def _undeclared(self, declared: Mapping[str, str]) -> dict[str, str]:
        """Dumps often lack the structure. A predicate with resources as values then passes for a dimension."""
        used: dict[str, set[str]] = defaultdict(set)
        for subject in {*self.observations, *(each for slices in self.slices.values() for each in slices)}:
            for predicate, values in self.facts[subject].items():
                used[predicate].update(value[0] for value in values)
        listed = {
            each for spec in self.specifications for each in self.facts[spec][f"<{QB}componentProperty>"]
        }
        return {
            predicate: "dimension" if "<" in used[predicate] else "measure"
            for predicate in sorted(used.keys() | listed, key=lambda each: ("<" not in used[each], each))
            if predicate not in declared
            and (predicate in listed or not self.specifications)
            and (predicate == f"<{QB}measureType>" or not predicate.startswith(f"<{QB}"))
            and text_of(predicate) not in _OF_ANY_CODE
        }

    def column(self, component: str) -> list[set[str]]:
        """Each observation's values: its own, else its slices', else its measures', else the data set's."""

        def of(subjects: Iterable[str]) -> set[str]:
            return {value for each in subjects for value in self.facts.get(each, {}).get(component, ())}

        shared = of([self.term])
        return [
            of([each]) or of(self.slices.get(each, ())) or of(self._measured(each)) or shared
            for each in self.observations
        ]

    def _measured(self, observation: str) -> Iterable[str]:
        kinds = self.facts[observation].get(f"<{QB}measureType>")
        return kinds or (each for each, values in self.facts[observation].items() if values)

    def readable(self, terms: Sequence[str]) -> list[str]:
        """Labels in place of IRIs, unless two IRIs would then look alike."""
        named = sorted({term for term in terms if term[:1] == "<"})
        names = dict(zip(named, map(literal, self.labels(named)), strict=True))
        return (
            [names.get(term, term) for term in terms] if len(set(names.values())) == len(names) else [*terms]
        )

    def is_time(self, dimension: str) -> bool:
        kin = [dimension, *self.linked([dimension], _PARENT)]
        return any(_TIME.search(last_name(text_of(each))) for each in kin)


def _entity_dimension(
    source: Source, cube: _Cube, terms: Mapping[str, Sequence[str]], progress: Progress
) -> str:
    """The dimension with the most values that the graph says more of than a code list would. Time comes last."""
    values = {
        dimension: sorted(resources)
        for dimension, column in terms.items()
        if dimension != f"<{QB}measureType>" and (resources := {text_of(t) for t in column if t[:1] == "<"})
    }
    if not values:
        raise InputError("No dimension of the cube has IRIs as values, so its rows would link to nothing.")
    wanted = [iri for resources in values.values() for iri in resources]
    graph = graph_around(source, wanted, Needs(degrees=frozenset(["out"])), progress)

    def merit(dimension: str) -> tuple[bool, int, int]:
        degrees = graph.degrees(graph.terms.known(values[dimension]), "out")
        telling = [
            iri not in _OF_ANY_CODE and not iri.startswith(PREFIXES["skos"])
            for iri in graph.terms.iris(degrees.col)
        ]
        described = len(set(degrees.row[np.array(telling, bool)]))
        return not cube.is_time(dimension), described, len(values[dimension])

    return max(values, key=merit)


def _meant(kind: str, name: str, labelled: Mapping[str, str], prefixes: Mapping[str, str]) -> str:
    """The one IRI that a name stands for."""
    if (iri := expand(name, prefixes)) in labelled:
        return iri
    by_label = [iri for iri, label in labelled.items() if label == name.strip()]
    by_last_name = [iri for iri in labelled if last_name(iri) == name.strip().rpartition(":")[2]]
    if len(alike := by_label or by_last_name) == 1:
        return alike[0]
    raise unknown(f"{kind} called", name, alike or labelled.values())
