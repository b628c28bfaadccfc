"""Writing terms into queries, reading them from answers, and checking the queries that people write."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import pyoxigraph as ox

from lodmine.errors import InputError

MOST_NESTING = 20

KEYS = "VALUES ?key {}"
"""Where a batch goes in the query of `Endpoint.select_each`."""

NOT_CODE = re.compile(
    r'"""(?:\\.|[^\\])*?"""'
    r"|'''(?:\\.|[^\\])*?'''"
    r'|"(?:\\.|[^"\\\n])*"'
    r"|'(?:\\.|[^'\\\n])*'"
    r'|<[^\x00-\x20<>"{}|^`]*>'
    r"|\\."
    r"|#[^\n\r]*",
    re.DOTALL,
)
_PROLOGUE = re.compile(r"(?:\s*(?:BASE|PREFIX\s*[\w.-]*:)\s*<_*>)*\s*(?=SELECT\b)", re.IGNORECASE)
_UPDATE = re.compile(r"(?<![\w?$:@-])(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)(?![\w:.-])", re.I)
_DATASET = re.compile(r"(?<![\w?$:@-])FROM\s*(?:NAMED\s*)?(?:<_*>|[\w.-]*:[^\s{]*)", re.IGNORECASE)
# Escapes could hide a keyword. That of "u" stays, which `literal` needs and no refused keyword has.
_LETTER_ESCAPE = re.compile(r"\\\\|\\(?:u00|U000000)(?![57]5)(4[1-9A-Fa-f]|5[0-9Aa]|6[1-9A-Fa-f]|7[0-9Aa])")


def is_valid_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True


def iri(text: str) -> str:
    """An IRI as a term of a query."""
    if not is_valid_iri(text):
        raise InputError(f'"{text}" is not a valid IRI. Write it in full, or with a known prefix.')
    return f"<{text}>"


def literal(text: str, language: str | None = None) -> str:
    """Any text as a term of a query."""
    try:
        # Not rdflib's n3(), which leaves a string open if it has a line break and ends in \".
        quoted = str(ox.Literal(text, language=language or None))
    except ValueError as error:
        raise InputError(f'"{language}" is not a language tag. Use one such as "en" or "pt-BR".') from error
    # Some servers expand \u0022 before they parse, even after another backslash. So the "u" is escaped too.
    return re.sub(r"\\\\([uU])", lambda found: rf"\\\u{ord(found[1]):04X}", quoted)


def text_of(term: str | None) -> str:
    """The IRI or the literal's text in a term of an answer; "" for a blank node or an unbound variable."""
    if not term or term[0] == "_":
        return ""
    return term[1:-1] if term[0] == "<" else json.loads(term[: term.rindex('"') + 1], strict=False)


@dataclass(frozen=True)
class Select:
    """A SELECT query, in the parts that let it stand inside another."""

    prologue: str
    dataset: str
    body: str
    text: str
    is_ordered: bool

    @classmethod
    def read(cls, query: str, prefixes: Mapping[str, str]) -> "Select":
        """Refuse all but SELECT, and declare the known prefixes that the query uses but does not declare."""
        query = _LETTER_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[0], query)
        code = NOT_CODE.sub(blanked, query)
        steps = (1 if bracket in "{([" else -1 for bracket in re.findall(r"[][{}()]", code))
        if max(accumulate(steps), default=0) > MOST_NESTING:
            raise InputError(
                f"The query is nested more than {MOST_NESTING} levels deep, the limit. Use fewer brackets."
            )
        if update := _UPDATE.search(code):
            raise InputError(f"lodmine never changes a graph, and this query has {update[1]}. Use SELECT.")
        if not (prologue := _PROLOGUE.match(code)):
            raise InputError("The query must be a SELECT, such as: SELECT ?city WHERE { ?city a dbo:City }")
        start = prologue.end()
        declared = re.findall(r"PREFIX\s*([\w.-]*):", code[:start], re.IGNORECASE)
        used = set(re.findall(r"(?<![\w:-])((?:[^\W\d][\w-]*(?:\.[\w-]+)*)?):", code[start:]))
        missing = sorted(used.difference(declared).intersection(prefixes))
        # All on the first line, so that a syntax error is reported on the person's own line.
        added = "".join(f"PREFIX {name}: {iri(prefixes[name])} " for name in missing)
        body, dataset = query[start:], ""
        for clause in reversed(list(_DATASET.finditer(code[start:]))):
            dataset += body[clause.start() : clause.end()] + " "
            body = body[: clause.start()] + body[clause.end() :]
        outermost = code
        while (shorter := re.sub(r"\{[^{}]*\}", " ", outermost)) != outermost:
            outermost = shorter
        is_ordered = re.search(r"\bORDER\s+BY\b", outermost, re.IGNORECASE) is not None
        return cls(added + query[:start], dataset, body, added + query, is_ordered)

    def inside(self, projection: str, pattern: str = "{}", modifiers: str = "") -> str:
        """A query with this one as a subquery, at the {} of the pattern."""
        where = pattern.replace("{}", f"{{ {self.body}\n}}")
        return f"{self.prologue}SELECT {projection} {self.dataset}WHERE {{ {where} }} {modifiers}"


def blanked(found: re.Match[str]) -> str:
    """Strings, IRIs and comments lose their content but keep their length."""
    text = found[0]
    return f"<{'_' * (len(text) - 2)}>" if text[0] == "<" else ("_" if text[0] == "\\" else " ") * len(text)
