"""Sending one SELECT query, and getting all of its rows or an error."""

import threading
from urllib.request import Request

from SPARQLWrapper import JSON, POST, SELECT, SPARQLWrapper

from lodmine.progress import Progress
from lodmine.sources.credentials import Credentials
from lodmine.sources.http import Reply, TooMuch, send
from lodmine.sources.sparql.answers import (
    LASTING_BLANK,
    Answer,
    Row,
    read_answer,
    rounded_variables,
    stated_cap,
    with_digits,
)
from lodmine.sources.sparql.syntax import Select, text_of

MOST_PAGES = 2_000


class _Form(SPARQLWrapper):
    """SPARQLWrapper writes the request. `send` carries it, since urllib would pass on the credentials."""

    def _parseQueryType(self, query: str) -> str:
        return SELECT  # its own guess takes "PREFIX address: <...>" in a comment for the update ADD

    def request(self, query: str) -> Request:
        self.setMethod(POST)
        self.setOnlyConneg(True)
        self.setQuery(query)
        return self._createRequest()


class Client:
    """The line to one server, and what has been learnt of its limit on rows."""

    def __init__(self, address: str, default_graph: str | None, credentials: Credentials | None) -> None:
        self.address = address
        self._default_graph = default_graph
        self._credentials = credentials
        self._most_rows = 1
        self._cap: int | None = None
        self._probing = threading.Lock()

    def ask(self, query: str, progress: Progress, *, paged: bool) -> Answer:
        """The whole answer. If one reply cannot hold it, it is fetched in pages, or else is `TooMuch`."""
        answer = self._request(query, progress)
        if not self._reaches_cap(len(answer.rows), progress):
            return answer
        if not paged:
            raise TooMuch(f"{self.address} gives at most {len(answer.rows):,} rows for a query.")
        return self._paged(Select.read(query, {}), answer, progress)

    def _request(self, query: str, progress: Progress) -> Answer:
        reply = self._send(query, progress)
        answer = read_answer(reply, self.address)
        if rounded := rounded_variables(reply, answer):
            digits = [f'(IF(isNumeric(?{name}), STR(?{name}), "") AS ?{name}_in_full)' for name in rounded]
            again = Select.read(query, {}).inside(" ".join([_listed(answer), *digits]))
            answer = with_digits(read_answer(self._send(again, progress), self.address), rounded)
        return answer

    def _send(self, query: str, progress: Progress) -> Reply:
        request = _Form(self.address, returnFormat=JSON, defaultGraph=self._default_graph).request(query)
        if self._credentials:
            request.add_unredirected_header("Authorization", self._credentials.header)
        reply = send(request, progress)
        if cap := stated_cap(reply):
            self._cap = cap
        return reply

    def _reaches_cap(self, rows: int, progress: Progress) -> bool:
        """Some servers cut without a word. So an answer counts as whole only if a longer one can be had."""
        with self._probing:
            if self._cap is None and rows >= self._most_rows:
                wanted = rows + rows // 4 + 1
                filler = self._request(_filler(wanted), progress)
                given = len(filler.rows) if filler.variables == ("d0",) else wanted
                self._most_rows = max(given, rows)
                if given < wanted:
                    self._cap = self._most_rows
            return self._cap is not None and rows >= self._cap

    def _paged(self, select: Select, first: Answer, progress: Progress) -> Answer:
        variables = _listed(first)
        size, total = len(first.rows), self._count(select, "{}", progress)
        if total == size:
            return first
        if total > size * MOST_PAGES:
            raise TooMuch(f"The answer has {total:,} rows, and {self.address} gives {size:,} at a time.")
        # Sorted in a subquery, because Virtuoso refuses to sort past a fixed offset.
        pattern = "{}" if select.is_ordered else f"{{ SELECT {variables} {{ {{}} }} ORDER BY {variables} }}"
        rows: list[Row] = []
        for offset in range(0, total, size):
            progress("Fetching a long answer", offset, total)
            page = select.inside(variables, pattern, f"LIMIT {size} OFFSET {offset}")
            rows += self._request(page, progress).rows
        if any(term[:2] == "_:" and not term.startswith(LASTING_BLANK) for row in rows for term in row):
            raise TooMuch(
                f"{self.address} gives {size:,} rows a page, and blank nodes lose their names between pages."
            )
        # A server need not break ties alike each time, so pages can overlap and leave gaps.
        distinct = len(set(rows))
        if len(rows) != total or (
            distinct < total
            and distinct != self._count(select, f"SELECT DISTINCT {variables} {{ {{}} }}", progress)
        ):
            raise TooMuch(
                f"The pages from {self.address} do not add up to the {total:,} rows that it counts."
            )
        return Answer(first.variables, rows)

    def _count(self, select: Select, pattern: str, progress: Progress) -> int:
        rows = self._request(select.inside("(COUNT(*) AS ?lodmine_rows)", pattern), progress).rows
        if not rows or not text_of(rows[0][0]).isdecimal():
            raise TooMuch(f"{self.address} cut an answer short, and does not say how long it is.")
        return int(text_of(rows[0][0]))


def _listed(answer: Answer) -> str:
    return " ".join(f"?{name}" for name in answer.variables)


def _filler(rows: int) -> str:
    """A query that has so many short rows, and reads no data."""
    digits = " ".join(f'"{digit}"' for digit in range(10))
    tables = " ".join(f"VALUES ?d{place} {{ {digits} }}" for place in range(len(str(rows))))
    return f"SELECT ?d0 WHERE {{ {tables} }} LIMIT {rows}"
