"""Reading a server's JSON results into terms, and knowing a cut answer from a whole one."""

import json
from dataclasses import dataclass
from typing import Any, Self

import pyoxigraph as ox

from lodmine.graph.vocabulary import PREFIXES
from lodmine.sources.http import Reply, ServiceError, TooMuch
from lodmine.store import Arrays, pack_json, unpack_json

Row = tuple[str, ...]
"""Terms in N-Triples syntax, as a `Graph` holds them, in the order of the variables; "" where unbound."""

LASTING_BLANK = "_:nodeID://"
"""Virtuoso's blank nodes, unlike those of the standard, have the same names in every answer."""

_STRING = PREFIXES["xsd"] + "string"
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


class Capped(TooMuch):
    """The answer has as many rows as the server ever gives, so there may be more."""

    def __init__(self, address: str, answer: Answer) -> None:
        super().__init__(f"{address} gives at most {len(answer.rows):,} rows for a query.")
        self.answer = answer


def read_answer(reply: Reply, address: str) -> Answer:
    """The rows of a reply, unless it shows any sign of being partial."""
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
            f"{address} gave no SPARQL results. Check that it is the endpoint itself, and not a page about it."
        ) from error
    answer = Answer(variables, list(zip(*columns, strict=True)))
    if "X-SPARQL-MaxRows" in reply.headers and answer.rows:
        cap = reply.headers["X-SPARQL-MaxRows"].strip()
        if not cap.isdecimal() or len(answer.rows) >= int(cap):
            raise Capped(address, answer)
    return answer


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
