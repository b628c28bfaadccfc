"""Which triples a query can touch when it starts at an entity, read from its algebra."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyoxigraph as ox
from rdflib import BNode, URIRef, Variable
from rdflib.paths import AlternativePath, InvPath, MulPath, SequencePath
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.term import Identifier

from lodmine.errors import InputError
from lodmine.graph.graph import DIRECTIONS, Direction
from lodmine.graph.needs import Hop, Needs, Route
from lodmine.graph.vocabulary import RELATIVE_BASE
from lodmine.sources.sparql.algebra import Pattern, children

ENTITY = Variable("entity")
ROWS = "urn:lodmine:rows"
"""The named graph that lists the entities. A pattern in it binds ?entity."""
MOST_ROUTES = 200

Bound = Mapping[Any, frozenset[Route]]
"""The variables that surely have a value, each with the routes that lead from the entity to all its values."""

_AT_ENTITY: frozenset[Route] = frozenset([()])
_PASSED_THROUGH = {"SelectQuery", "ToMultiSet", "Distinct", "Reduced", "OrderBy", "AggregateJoin", "Extend"}
_REFUSED = {
    "ServiceGraphPattern": "A query for features cannot call another endpoint, so leave SERVICE out of it.",
    "Graph": "A query for features sees one merged graph, so leave GRAPH out of it.",
    "Slice": "LIMIT and OFFSET would make a row's features depend on the other rows. Use MIN, MAX or FILTER.",
}


class Reach:
    """The routes of a query. On their triples alone, it answers for an entity as on the whole graph."""

    def __init__(self, root: CompValue) -> None:
        self.turns: set[tuple[str, ...] | None] = set()
        """The predicates from whose objects the query goes backwards, which no route can do from a literal."""
        self._routes: set[Route] = set()
        self._resources: frozenset[Any] = frozenset()
        self._may_stay = False
        self._bind(root, {})

    @property
    def needs(self) -> Needs:
        routes = self._routes - {route[:-1] for route in self._routes}
        if self._may_stay and not self.needs_presence:
            routes.add((Hop(DIRECTIONS),))
        return Needs(routes=frozenset(routes))

    @property
    def needs_presence(self) -> bool:
        """Whether each entity needs a made-up triple, as a path of no steps matches only what is in one.

        A pattern with an open predicate would see that triple. Then the entity's real ones are read.
        """
        return self._may_stay and all(hop.via for route in self._routes for hop in route)

    def _bind(self, node: Any, given: Bound) -> Bound:
        """What a pattern binds, when it is joined with patterns that bind `given`."""
        name = getattr(node, "name", "values")  # an empty VALUES is a bare list
        if name == "BGP":
            return self._bind_triples(node["triples"], given)
        if name == "values":
            return {}
        if name == "Graph" and node["term"] == URIRef(ROWS):
            return {ENTITY: _AT_ENTITY}
        if name == "Join":
            first = self._bind(node["p1"], given)
            return {**first, **self._bind(node["p2"], {**given, **first})}
        if name == "Union":
            first, second = self._bind(node["p1"], given), self._bind(node["p2"], given)
            return {each: first[each] | second[each] for each in first if each in second}
        if name in ("LeftJoin", "Minus"):  # the second part is matched against the first alone
            first = self._bind(node["p1"], given)
            self._bind_filtered(node["p2"], node.expr, first, first)
            return first
        if name in ("Project", "Group"):
            shown = node["PV"] if name == "Project" else node["expr"] or []
            bound = self._bind(node["p"], _only(given, shown))
            self._bind_tests(shown, bound)
            return _only(bound, shown)
        if name == "Filter":
            return self._bind_filtered(node["p"], node["expr"], given, {})
        if name in _PASSED_THROUGH:
            bound = self._bind(node["p"], given)
            self._bind_tests([node.expr, node.A], bound)
            return bound
        raise InputError(_REFUSED.get(name, "In a query for features, EXISTS can stand only inside WHERE."))

    def _bind_filtered(self, node: Any, condition: Any, given: Bound, visible: Bound) -> Bound:
        outside = self._resources
        self._resources |= set(_tested_as_iris(condition))
        bound = self._bind(node, given)
        self._bind_tests(condition, {**visible, **bound})
        self._resources = outside
        return bound

    def _bind_tests(self, expression: Any, given: Bound) -> None:
        if isinstance(expression, CompValue) and expression.name in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
            self._bind(children(expression)[0], given)
        else:
            for child in children(expression):
                self._bind_tests(child, given)

    def _bind_triples(self, triples: Iterable[Pattern], given: Bound) -> Bound:
        waiting, bound = sorted(triples, key=str), dict(given)
        subjects, mentioned = {s for s, _, _ in waiting}, {end for s, _, o in waiting for end in (s, o)}
        while waiting:
            # Forwards where possible: what points to a resource can be far more than what it states.
            pattern = min(waiting, key=lambda each: (each[0] not in bound, each[2] not in bound))
            waiting.remove(pattern)
            s, path, o = pattern
            if s not in bound and o not in bound:
                raise InputError(
                    f"Nothing leads from ?entity to the pattern {' '.join(map(_written, pattern))}. "
                    "Each pattern must share its subject or object with ?entity or an earlier pattern. Use an "
                    "OPTIONAL's variables only inside it, and let a subquery select the variable that it starts at."
                )
            near, far = (s, o) if s in bound else (o, s)
            is_resource = near in subjects or near in self._resources
            routes = self._along(bound[near], path, "out" if s in bound else "in", is_resource)
            if isinstance(far, Variable | BNode):
                bound.setdefault(far, routes)
        return _only(bound, mentioned)

    def _along(
        self, routes: frozenset[Route], path: Any, direction: Direction, is_resource: bool
    ) -> frozenset[Route]:
        """The routes that go on along a predicate or a property path."""
        if isinstance(path, InvPath):
            return self._along(routes, path.arg, _OPPOSITE[direction], is_resource)
        if isinstance(path, SequencePath):
            for at, step in enumerate(path.args if direction == "out" else path.args[::-1]):
                routes = self._along(routes, step, direction, is_resource and not at)
            return routes
        if isinstance(path, AlternativePath):
            return frozenset().union(*(self._along(routes, arg, direction, is_resource) for arg in path.args))
        if not isinstance(path, MulPath):
            return self._extended(routes, _hop(path, direction, 1), is_resource)
        self._may_stay |= path.zero and () in routes
        if path.more:
            further = self._extended(routes, _hop(path.path, direction, math.inf), is_resource)
        else:
            further = self._along(routes, path.path, direction, is_resource)
        return further | routes if path.more or path.zero else further

    def _extended(self, routes: frozenset[Route], hop: Hop, is_resource: bool) -> frozenset[Route]:
        if "in" in hop.directions:
            before = [route[-1] for route in routes if route and not is_resource] + [hop] * (hop.times > 1)
            self.turns |= {each.via for each in before if "out" in each.directions}
        longer = frozenset((*route, hop) for route in routes)
        self._routes |= longer
        if len(self._routes) > MOST_ROUTES:
            raise InputError(
                f"The query leads from ?entity in more than {MOST_ROUTES} ways. Simplify its paths."
            )
        return longer


_OPPOSITE: dict[Direction, Direction] = {"out": "in", "in": "out"}


def _hop(path: Any, direction: Direction, times: float) -> Hop:
    """One hop over all that a path may follow."""
    steps = set(_steps(path, direction))
    named = {iri for _, iri in steps if iri}
    directions = tuple(each for each in DIRECTIONS if any(each == way for way, _ in steps))
    return Hop(directions, tuple(sorted(named)) if all(iri for _, iri in steps) else None, times)


def _steps(path: Any, direction: Direction) -> Iterator[tuple[Direction, str | None]]:
    if isinstance(path, URIRef):
        yield direction, _absolute(path)
    elif isinstance(path, InvPath):
        yield from _steps(path.arg, _OPPOSITE[direction])
    elif isinstance(path, MulPath):
        yield from _steps(path.path, direction)
    elif isinstance(path, SequencePath | AlternativePath):
        yield from (step for arg in path.args for step in _steps(arg, direction))
    else:  # a variable, or a negated set, whose members can be inverse
        yield direction, None
        if not all(isinstance(arg, URIRef) for arg in getattr(path, "args", ())):
            yield _OPPOSITE[direction], None


def _absolute(iri: URIRef) -> str:
    """rdflib leaves an IRI relative under a base whose scheme it does not know."""
    if ":" in iri.partition("/")[0]:
        return str(iri)
    (triple,) = ox.parse(f"[] <{iri}> [] .", ox.RdfFormat.TURTLE, base_iri=RELATIVE_BASE, lenient=True)
    return triple.predicate.value


def _tested_as_iris(condition: Any) -> Iterator[Any]:
    """The variables that must be IRIs for a condition to hold."""
    name = condition.name if isinstance(condition, CompValue) else ""
    if name in ("Builtin_isIRI", "Builtin_isURI") and isinstance(condition["arg"], Variable):
        yield condition["arg"]
    elif name == "ConditionalAndExpression":
        for each in (condition["expr"], *(condition.other or ())):
            yield from _tested_as_iris(each)


def _only(bound: Bound, variables: Iterable[Any]) -> Bound:
    return {each: bound[each] for each in variables if isinstance(each, Variable | BNode) and each in bound}


def _written(term: Any) -> str:
    return "[]" if isinstance(term, BNode) else term.n3() if isinstance(term, Identifier) else "(a path)"
