"""Trying the rules on routes of one length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Ints, distinct
from lodmine.evaluation.leaks.agreement import FEWEST_ROWS, Match
from lodmine.evaluation.leaks.answers import Answers, Stated
from lodmine.evaluation.leaks.forms import UNKNOWN, other_form
from lodmine.evaluation.leaks.links import ITSELF, TermReader, bands, classes_renamed
from lodmine.evaluation.leaks.naming import Claim, Claims, Hearing
from lodmine.evaluation.leaks.routes import Route
from lodmine.graph.graph import Graph
from lodmine.graph.names import local_name
from lodmine.graph.values import literal_values
from lodmine.progress import Progress

_MOST_NAMES = 500  # of a route's terms, the commonest; all are read once some are proven
_FEWEST_ECHOES = 2
_CROWD = 10


@dataclass(frozen=True, eq=False)
class Suspect:
    route: Route
    match: Match
    terms: Ints | None = None
    """The terms at the route's end that restate the target, unless all do."""


class Search:
    """The routes' terms are read together, since reading has a high fixed cost."""

    def __init__(self, graph: Graph, routes: Sequence[Route], answers: Answers, trials: int) -> None:
        self._graph, self._routes, self._answers, self._trials = graph, routes, answers, trials
        self._reader = TermReader(graph, answers)
        ends = _united([route.stated.keys for route in routes])
        self._literals = ends[graph.terms.is_literal(ends)]
        self._numbers = literal_values(graph, self._literals).value
        texts = graph.terms.literals(self._literals).text
        unknown = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), pa.array(UNKNOWN, texts.type))
        self._known = ~unknown.to_numpy(zero_copy_only=False)
        named = self._worded(_united([_commonest(route.stated.keys) for route in routes]))
        self._claims = Claims.of(self._reader.claims(named))
        self._stand_ins: list[Claim] = []

    def suspects(self, progress: Progress) -> list[Suspect]:
        found: list[Suspect] = []
        for done, route in enumerate(self._routes):
            progress("Looking for leaks", done, len(self._routes))
            if len(route.stated.rows) >= FEWEST_ROWS:
                found += self._on(route)
        return [*found, *self._echoes(), *self._named_predicates()]

    def _named_predicates(self) -> Iterator[Suspect]:
        """Predicates such as is_red, which give a class away by being stated at all."""
        routes = {route.predicates[0]: route for route in self._routes if len(route.predicates) == 1}
        if not self._answers.classes or not routes:
            return
        pairs = np.unique(
            np.vstack(
                [
                    np.c_[route.stated.rows, np.full(len(route.stated.rows), key)]
                    for key, route in routes.items()
                ]
            ),
            axis=0,
        )
        claims = Claims.of(self._reader.claims(np.array(sorted(routes))))
        hearing = Hearing(Stated(*pairs.T), claims, self._answers)
        if proven := hearing.proven(self._trials):
            for route in map(routes.__getitem__, claims.keys_of(proven).tolist()):
                yield Suspect(
                    route,
                    Match.of(
                        "is named after the row's own", route.stated, np.ones(len(route.stated.rows), bool)
                    ),
                )

    def _worded(self, terms: Ints) -> Ints:
        """Without the literals that are numbers, which have rules of their own."""
        return np.setdiff1d(terms, self._literals[np.isfinite(self._numbers)], assume_unique=True)

    def _on(self, route: Route) -> Iterator[Suspect]:
        literal = self._graph.terms.is_literal(route.witnesses.keys)
        match = self._among_literals(route, route.witnesses.where(literal)) if literal.any() else None
        if match:
            yield Suspect(route, match)
            return
        yield from self._named(route)
        nodes = route.witnesses.where(~literal)
        if len(nodes.rows) < FEWEST_ROWS or np.ptp(nodes.keys) == 0:
            return
        if self._answers.classes:
            for match, meanings in classes_renamed(nodes, self._answers, self._trials):
                self._stand_ins += [Claim(node, ITSELF, value, value) for node, value in meanings.items()]
                yield Suspect(route, match, np.array(list(meanings)))
        elif banded := bands(nodes, self._answers, self._trials):
            yield Suspect(route, *banded)

    def _among_literals(self, route: Route, stated: Stated) -> Match | None:
        at = np.searchsorted(self._literals, stated.keys)
        name = local_name(self._graph.terms.iris(np.array(route.predicates))[-1])
        known = self._known[at]
        return other_form(name, stated.where(known), self._numbers[at][known], self._answers, self._trials)

    def _named(self, route: Route) -> Iterator[Suspect]:
        if not np.isin(route.stated.keys, self._claims.keys).any():
            return
        nodes_only = not self._graph.terms.is_literal(route.stated.keys[:1])[0]
        proven = Hearing(route.stated, self._claims, self._answers).proven(self._trials, pooled=nodes_only)
        if not proven or (ITSELF not in proven and _lost_in_a_crowd(route, self._claims.keys_of(proven))):
            return
        # Rows that the guard may not read have other members of the same families.
        everywhere = self._graph.ends(np.array(route.predicates[-1:]), "in" if route.arrives else "out")
        claims = list(self._reader.claims(self._worded(everywhere)))
        every_claim = Claims.of(claims)
        hearing = Hearing(route.stated, every_claim, self._answers)
        # Beside "1995 films", a few rows are enough for "1995 horror films".
        families = proven | hearing.agreeing(1)
        terms = every_claim.keys_of(families)
        if nodes_only:
            self._stand_ins += [each._replace(family=ITSELF) for each in claims if each.family in proven]
        verb = "names" if ITSELF not in proven else "comes from" if route.arrives else "links to"
        yield Suspect(route, hearing.match(f"{verb} the row's own", families), terms)

    def _echoes(self) -> Iterator[Suspect]:
        """Once nodes are known to be the target's values, a few direct links to the right ones are enough."""
        claims = Claims.of(self._stand_ins)
        for route in self._routes if self._stand_ins else ():
            if len(route.predicates) == 1 and np.isin(route.stated.keys, claims.keys).any():
                hearing = Hearing(route.stated, claims, self._answers)
                if hearing.agreeing(_FEWEST_ECHOES):
                    verb = "comes from the row's own" if route.arrives else "links to the row's own"
                    yield Suspect(route, hearing.match(verb, {ITSELF}), distinct(claims.keys))


def _lost_in_a_crowd(route: Route, named: Ints) -> bool:
    """Among the hundreds of things that point at a country, some name holds any word."""
    stated = route.stated
    telling = np.isin(stated.keys, named)
    return route.arrives and telling.sum() * _CROWD < np.isin(stated.rows, stated.rows[telling]).sum()


def _united(parts: Sequence[Ints]) -> Ints:
    return distinct(np.concatenate([np.zeros(0, np.int64), *parts]))


def _commonest(keys: Ints) -> Ints:
    terms, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return terms if len(terms) <= _MOST_NAMES else terms[np.lexsort((firsts, -counts))[:_MOST_NAMES]]
