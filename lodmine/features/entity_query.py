"""A person's query about ?entity, checked, and rewritten to answer for many entities in one run."""

import re
from dataclasses import dataclass
from functools import lru_cache

from lodmine.errors import InputError
from lodmine.features.reach import ROWS, Reach
from lodmine.graph.vocabulary import PREFIXES
from lodmine.sources.sparql.algebra import Algebra

_ENTITY = re.compile(r"[?$]entity\b")
_CALL = r"(?i)(?<![\w?$:.-])({})\s*\("
_UNSTEADY = re.compile(_CALL.format("RAND|NOW|UUID|STRUUID|SAMPLE|GROUP_CONCAT"))
_AGGREGATE = re.compile(_CALL.format("COUNT|SUM|AVG|MIN|MAX"))
_ROWS_PATTERN = f" GRAPH <{ROWS}> {{ ?entity <{ROWS}> <{ROWS}> }} "


@dataclass(frozen=True)
class EntityQuery:
    text: str
    """It binds ?entity to the entities in the graph `ROWS`, selects it, and groups by it."""
    unmatched: str | None
    """For a query that makes one group: what, in an empty graph, gives the answer of an entity with no match."""
    variables: tuple[str, ...]
    """The other variables that it selects."""
    reach: Reach

    @staticmethod
    @lru_cache(maxsize=32)
    def read(query: str) -> "EntityQuery":
        # Not the prefixes that files declare: an endpoint with the same triples would not know them.
        algebra = Algebra(query, PREFIXES)
        code, select = algebra.code, algebra.select
        if not _ENTITY.search(code):
            raise InputError(
                "The query must use ?entity for the row's entity, as in: SELECT ?type { ?entity a ?type }"
            )
        if select.dataset:
            raise InputError("A query for features sees one merged graph, so leave FROM out of it.")
        if unsteady := _UNSTEADY.search(code):
            raise InputError(
                f"{unsteady[1].upper()} can give another answer each time, so it cannot make features. "
                "Select the values themselves, or use MIN or MAX."
            )
        outline = _outline(code)
        opening, closing = outline.index("{"), outline.index("}")
        additions = {opening + 1: _ROWS_PATTERN, closing + 1: ""}
        if re.match(r"(?i)\s*SELECT\b", code[opening + 1 :]):  # a subquery must be alone in its braces
            additions[opening + 1] += "{"
            additions[closing] = "}"
        ungrouped = select.prologue + _inserted(select.body, additions)
        if "*" not in outline[:opening] and not _ENTITY.search(outline[:opening]):
            where = re.search(r"(?i)(?<![\w?$])WHERE\b|\{", outline)
            additions[where.start() if where else opening] = " ?entity "
        grouping = re.search(r"(?is)\bGROUP\s+BY\b(?=(.*?)(\bHAVING\b|\bORDER\b|$))", outline)
        is_one_group = not grouping and bool(_AGGREGATE.search(code[:opening] + code[closing:]))
        if is_one_group:
            additions[closing + 1] = " GROUP BY ?entity "
        elif grouping and not _ENTITY.search(grouping[1]):
            additions[grouping.end()] = " ?entity "
        text = select.prologue + _inserted(select.body, additions)
        root = Algebra(text, {}).root
        variables = tuple(sorted({str(each) for each in root["PV"]} - {"entity"}))
        if not variables:
            raise InputError("The query must select a variable other than ?entity, to make features from.")
        stands_alone = is_one_group and not _ENTITY.search(outline[:opening])
        return EntityQuery(text, ungrouped if stands_alone else None, variables, Reach(root))


def _outline(code: str) -> str:
    """The code, blank inside all braces and brackets."""
    depth, kept = 0, []
    for character in code:
        depth -= character in ")}"
        kept.append(" " if depth else character)
        depth += character in "({"
    return "".join(kept)


def _inserted(text: str, additions: dict[int, str]) -> str:
    for at in sorted(additions, reverse=True):
        text = text[:at] + additions[at] + text[at:]
    return text
