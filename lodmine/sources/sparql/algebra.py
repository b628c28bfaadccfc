"""Reading from a query's algebra which predicates it uses, and which ones a column comes from."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rdflib import BNode, URIRef, Variable
from rdflib.paths import MulPath, NegatedPath, Path
from rdflib.plugins.sparql.algebra import translateQuery
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue

from lodmine.errors import InputError
from lodmine.graph.vocabulary import RELATIVE_BASE
from lodmine.sources.sparql.syntax import NOT_CODE, Select, blanked

Pattern = tuple[Any, Any, Any]

_parsing = threading.Lock()  # rdflib's parser is not safe across threads


class Algebra:
    """A SELECT query as rdflib understands it."""

    def __init__(self, query: str, prefixes: Mapping[str, str]) -> None:
        self.select = Select.read(query, prefixes)
        try:
            with _parsing:
                self.root = translateQuery(parseQuery(self.select.text), base=RELATIVE_BASE).algebra
        except Exception as error:  # rdflib raises a bare Exception for an unknown prefix
            raise InputError(
                f"The query cannot be read: {' '.join(str(error).split())}. "
                "Check its brackets, and that each prefix has a PREFIX line."
            ) from error
        self._patterns = _patterns(self.root)

    @property
    def code(self) -> str:
        """The query's body with its strings, IRIs and comments blanked, so that keywords can be found."""
        return NOT_CODE.sub(blanked, self.select.body)

    @property
    def predicates(self) -> list[str] | None:
        """All predicates whose triples bear on the answer; None if any may."""
        pieces = parts([predicate for _, predicate, _ in self._patterns])
        if any(isinstance(part, Variable | NegatedPath | MulPath | CompValue) for part in pieces):
            return None
        return _predicates(self._patterns)

    def in_written_order(self, variables: Sequence[str]) -> list[str]:
        """Servers differ in the order that they give to the variables of SELECT *."""
        if not re.match(r"SELECT\s*(DISTINCT|REDUCED)?\s*\*", self.select.body, re.IGNORECASE):
            return list(variables)
        written = re.findall(r"[?$](\w+)", self.select.body) + list(variables)
        return sorted(variables, key=written.index)

    def predicates_behind(self, column: str, entity_column: str) -> tuple[str, ...]:
        """The predicates that lead from the entity to a column, or to what it is computed from."""
        entities, _ = self._origins(Variable(entity_column))
        variables, patterns = self._origins(Variable(column))
        from_entity = self._distances(entities)
        for variable in variables - entities:
            patterns += [pattern for pattern in self._patterns if variable == pattern[2]]
            from_here = self._distances({variable})
            patterns += [
                (s, p, o)
                for s, p, o in self._patterns
                for near, far in ((s, o), (o, s))
                if near in from_entity
                and far in from_here
                and from_entity[near] + 1 + from_here[far] == from_entity.get(variable)
            ]
        open_ones = {predicate for _, predicate, _ in patterns if isinstance(predicate, Variable)}
        return tuple(sorted(set(_predicates(patterns)).union(*map(self._listed_values, open_ones))))

    def _listed_values(self, predicate: Variable) -> set[str]:
        tables = (
            node["res"] for node in parts(self.root) if isinstance(node, CompValue) and node.name == "values"
        )
        listed = {str(row[predicate]) for table in tables for row in table if predicate in row}
        if not listed:
            raise InputError(
                f"The target is read through ?{predicate}, so it cannot be kept out of the features. "
                "Name the predicate, or list the choices with VALUES."
            )
        return listed

    def _origins(self, variable: Variable) -> tuple[set[Variable], list[Pattern]]:
        """The variables that one is computed from, itself included, and the patterns that it tests."""
        found, patterns, waiting = {variable}, [], [variable]
        while waiting:
            for formula, scope in self._definitions(waiting.pop()):
                used = {part for part in parts(formula) if isinstance(part, Variable)}
                patterns += _patterns(formula)  # those of an EXISTS
                if not used:  # COUNT(*), or a constant that marks one branch of a UNION
                    patterns += _telling(
                        _patterns(scope), is_count=isinstance(formula, str) and formula == "*"
                    )
                waiting += used - found
                found |= used
        return found, patterns

    def _definitions(self, variable: Variable) -> Iterator[tuple[Any, Any]]:
        for node in parts(self.root):
            if isinstance(node, CompValue) and node.name == "Extend" and node["var"] == variable:
                yield node["expr"], node["p"]
            elif isinstance(node, CompValue) and node.name == "AggregateJoin":
                yield from ((each["vars"], node["p"]) for each in node["A"] if each["res"] == variable)

    def _distances(self, start: set[Variable]) -> dict[Any, int]:
        """How many patterns lie between these variables and each other one."""
        distances: dict[Any, int] = dict.fromkeys(start, 0)
        for steps in range(1, len(self._patterns) + 1):
            distances |= {
                far: steps
                for s, _, o in self._patterns
                for near, far in ((s, o), (o, s))
                if near in distances and far not in distances and isinstance(far, Variable | BNode)
            }
        return distances


def _telling(patterns: list[Pattern], *, is_count: bool) -> list[Pattern]:
    """A pattern with a fixed object picks the rows, but adds nothing to what is counted of them."""
    return [each for each in patterns if not is_count or isinstance(each[2], Variable | BNode)]


def parts(node: Any) -> Iterator[Any]:
    """A piece of algebra and all that is inside it."""
    yield node
    for child in children(node):
        yield from parts(child)


def children(node: Any) -> list[Any]:
    """What is directly inside a piece of algebra."""
    if isinstance(node, CompValue):
        # rdflib keeps the translated pattern of an EXISTS in an attribute, beside the half-emptied original.
        return [vars(node).get("graph", value) if key == "graph" else value for key, value in node.items()]
    if isinstance(node, Path):
        return list(vars(node).values())
    return [] if isinstance(node, str | set | dict) or not hasattr(node, "__iter__") else list(node)


def _patterns(node: Any) -> list[Pattern]:
    blocks = (part["triples"] for part in parts(node) if isinstance(part, CompValue) and "triples" in part)
    terms = [term for block in blocks for run in block for term in run]
    return list(zip(terms[::3], terms[1::3], terms[2::3], strict=True))


def _predicates(patterns: Sequence[Pattern]) -> list[str]:
    pieces = parts([predicate for _, predicate, _ in patterns])
    return sorted({str(part) for part in pieces if isinstance(part, URIRef)})
