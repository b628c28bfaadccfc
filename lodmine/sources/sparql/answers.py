"""Reading a server's JSON results into terms, and knowing a cut answer from a whole one."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyoxigraph as ox

from lodmine.graph.vocabulary import PREFIXES
from lodmine.sources.http import Reply, ServiceError, TooMuch
from lodmine.sources.sparql.syntax import text_of
from lodmine.store import Arrays, pack_json, unpack_json

Row = tuple[str, ...]
"""Terms in N-Triples syntax, as a `Graph` holds them, in the order of the variables; "" where unbound."""

LASTING_BLANK = "_:nodeID://"
"""Virtuoso's blank nodes, unlike those of the standard, have the same names in every answer."""

_STRING = PREFIXES["xsd"] + "string"
_FLOAT, _DOUBLE = (f'"^^<{PREFIXES["xsd"]}{name}>' for name in ("float", "double"))
_BYTES_PER_TERM = 120


@dataclass(frozen=True)
class Answer:
    variables: tuple[str, ...]
    rows: list[Row]

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_TERM * len(self.variables) * len(self.rows)

    def pack(self) -> Arrays:
        return {"json": pack_json([self.variables, self.rows])}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        variables, rows = unpack_json(arrays["json"])
        return cls(tuple(variables), list(map(tuple, rows)))


def read_answer(reply: Reply, address: str) -> Answer:
    """The rows of a reply, unless it shows that the server ran out of time."""
    if reply.status == 206 or "X-SQL-State" in reply.headers:
        raise TooMuch(f"{address} ran out of time, and gave only a part of the answer.")
    try:
        content = json.loads(reply.body, strict=False)
        variables = tuple(content["head"]["vars"])
        bindings = content["results"]["bindings"]
        columns = [[_term(row[name]) if name in row else "" for row in bindings] for name in variables]
    except (ValueError, KeyError, TypeError) as error:
        if isinstance(error, ValueError) and reply.body.lstrip().startswith(b"{"):
            raise TooMuch(f"The answer from {address} broke off, as it does when time runs out.") from error
        raise ServiceError(
            f"{address} gave no SPARQL results. Check that it is the endpoint itself, not a page about it."
        ) from error
    return Answer(variables, list(zip(*columns, strict=True)))


def stated_cap(reply: Reply) -> int | None:
    """The most rows that the server gives, if it says so."""
    cap = reply.headers.get("X-SPARQL-MaxRows", "").strip()
    return int(cap) if cap.isdecimal() else None


def rounded_variables(reply: Reply, answer: Answer) -> list[str]:
    """Virtuoso writes floating-point numbers with six digits only."""
    if "Virtuoso" not in reply.headers.get("Server", "") and b'"typed-literal"' not in reply.body:
        return []
    columns = zip(answer.variables, zip(*answer.rows, strict=True), strict=False)
    return [name for name, terms in columns if any(term.endswith((_FLOAT, _DOUBLE)) for term in terms)]


def with_digits(answer: Answer, rounded: list[str]) -> Answer:
    """Put the last columns, which hold the full text of the rounded ones' numbers, in their place."""
    width = len(answer.variables) - len(rounded)
    places = [answer.variables.index(name) for name in rounded]
    rows = []
    for row in answer.rows:
        terms = list(row[:width])
        for at, digits in zip(places, map(text_of, row[width:]), strict=True):
            if digits and terms[at].endswith(_DOUBLE):
                terms[at] = f'"{digits}{_DOUBLE}'
            elif digits and terms[at].endswith(_FLOAT):
                terms[at] = f'"{np.float32(digits)!s}{_FLOAT}'
        rows.append(tuple(terms))
    return Answer(answer.variables[:width], rows)


def _term(binding: dict[str, Any]) -> str:
    kind, value = binding["type"], binding["value"]
    if kind == "uri":
        return f"<{value}>"
    if kind == "bnode":
        return f"_:{value}"
    if kind == "triple":
        return f"_:<<( {' '.join(_term(value[part]) for part in ('subject', 'predicate', 'object'))} )>>"
    # pyoxigraph escapes the text as it does that of files. Digits need no escapes, and counts are many.
    quoted = f'"{value}"' if value.isalnum() else str(ox.Literal(value))
    if language := binding.get("xml:lang"):
        return f"{quoted}@{language.lower()}"
    datatype = binding.get("datatype", _STRING)
    return quoted if datatype == _STRING else f"{quoted}^^<{datatype}>"
