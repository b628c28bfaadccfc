"""What to ask an endpoint, so that its answers hold the candidates of some cells and all that ranks them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lodmine.graph.graph import Graph
from lodmine.linking.cells import Cell, prefixes_of, readings_of
from lodmine.linking.context import clues_in
from lodmine.linking.excerpt import Excerpt, terms_of
from lodmine.linking.folding import folded, split_qualifiers
from lodmine.linking.index import NameIndex
from lodmine.linking.links import Match
from lodmine.progress import Progress
from lodmine.sources.source import Source

_SMALL_WORDS = {
    "a",
    "an",
    "and",
    "at",
    "by",
    "de",
    "for",
    "from",
    "in",
    "of",
    "on",
    "the",
    "to",
    "van",
    "von",
}
_MOST_PREFIX_WORDS = 4


class Surroundings(NamedTuple):
    """A graph to link in, and for each cell, why it cannot be linked there ("" if it can)."""

    graph: Graph
    failures: Sequence[str]

    def marked(self, matches: Sequence[Match]) -> list[Match]:
        return [
            Match("failed", reason=reason) if reason else match
            for match, reason in zip(matches, self.failures, strict=True)
        ]


def around_iris(
    source: Source, iris: Sequence[Sequence[str]], progress: Progress, type: str | None = None
) -> Surroundings:
    """Those of each cell's IRIs that exist, with their labels and what they lead to."""
    if isinstance(source, Graph):
        return Surroundings(source, [""] * len(iris))
    excerpt = Excerpt(source, progress)
    # Text that is no IRI at all is not worth a request, and some servers refuse it.
    terms = [[f"<{iri}>" for iri in each if re.match(r"[A-Za-z][\w+.-]*:", iri)] for each in iris]
    wanted = {term for each in terms for term in each}
    excerpt.add_entities(wanted)
    excerpt.add_if_present(wanted)
    if type:
        excerpt.add_superclasses()
        excerpt.add_class(type)
    return Surroundings(excerpt.graph(), [excerpt.failure(each) for each in terms])


def around_cells(
    source: Source,
    cells: Sequence[Cell],
    progress: Progress,
    *,
    type: str | None,
    language: str,
    proposed: Sequence[Sequence[str]] | None = None,
    exact: bool = False,
) -> Surroundings:
    """Each cell's candidates: the `proposed` IRIs, or what its name finds (if `exact`, as it stands)."""
    if isinstance(source, Graph):
        return Surroundings(source, [""] * len(cells))
    excerpt = Excerpt(source, progress, language)
    clues = sorted(
        {clue for cell in cells for text in (cell.qualifier, *cell.context) for clue in clues_in(text)}
    )
    names = excerpt.graph() if (proposed is None or clues) and excerpt.add_all_names() else None
    if proposed is not None:
        found = [[f"<{iri}>" for iri in iris] for iris in proposed]
    elif names is not None:
        found = _found_in(names, cells, exact)
    else:
        found = _found_by_asking(excerpt, cells, type, exact)
    terms = {term for each in found for term in each if term.startswith("<") and term.endswith(">")}
    entities = excerpt.add_entities(terms)
    excerpt.add_superclasses()
    excerpt.add_incoming(entities)
    if proposed is not None:
        excerpt.add_if_present(terms)
    if type:
        excerpt.add_class(type)
    if clues:
        if names is not None:
            index = NameIndex.of(names)
            named = set(terms_of(names, index.entities(index.equal(folded(clues))[1])))
        else:
            spelt = [spelling for clue in clues for spelling in _cases(clue)]
            named = set().union(*excerpt.add_named(spelt).values())
        with_clues = (
            each for cell, each in zip(cells, found, strict=True) if cell.qualifier or any(cell.context)
        )
        rivals = excerpt.add_entities(terms & set().union(*with_clues))
        excerpt.add_between(excerpt.add_facts(rivals), named)
        excerpt.add_between(named, rivals)
    return Surroundings(excerpt.graph(), [excerpt.failure(each) for each in found])


def _found_in(names: Graph, cells: Sequence[Cell], exact: bool) -> list[list[str]]:
    index, everyone = NameIndex.of(names), range(len(cells))
    owners, words = readings_of(cells, everyone)
    searches = [(owners, *index.equal(words))]
    if not exact:
        prefix_owners, prefixes = prefixes_of(cells, everyone)
        searches += [(owners, *index.near(words, np.zeros(0, int))), (prefix_owners, *index.equal(prefixes))]
    found: list[list[str]] = [[] for _ in cells]
    for cell_of_query, queries, hits in searches:
        for at, term in zip(
            cell_of_query[queries].tolist(), terms_of(names, index.entities(hits)), strict=True
        ):
            found[at].append(term)
    return found


def _found_by_asking(
    excerpt: Excerpt, cells: Sequence[Cell], type: str | None, exact: bool
) -> list[list[str]]:
    """For each cell, the terms found, and the names asked for, since a failure may be noted under either."""
    if exact:
        spellings = [_cases(cell.text) for cell in cells]
    else:
        qualified, bases, _ = split_qualifiers([cell.text for cell in cells])
        base_of = dict(zip(qualified.tolist(), bases.to_pylist(), strict=True))
        spellings = [
            _spellings(cell, base_of.get(at, cell.text).strip(), type) for at, cell in enumerate(cells)
        ]
    named = excerpt.add_named(name for each in spellings for name in each)
    for cell, each in zip(cells, spellings, strict=True):
        if not exact and not any(named[name] for name in each):
            words = cell.text.split()[:-1][:_MOST_PREFIX_WORDS]
            each.extend(name for size in range(len(words)) for name in _cases(" ".join(words[: size + 1])))
    named |= excerpt.add_named(name for each in spellings for name in each if name not in named)
    return [
        [
            *(term for name in each for term in named[name]),
            *filter(lambda name: excerpt.failure([name]), each),
        ]
        for each in spellings
    ]


def _spellings(cell: Cell, base: str, type: str | None) -> list[str]:
    """The labels that a cell's entity may have. Plain SPARQL has no fast search but for an exact label."""
    clues = [
        case
        for text in (cell.qualifier, *cell.context)
        for clue in clues_in(text)[:2]
        for case in _cases(clue)[:2]
    ]
    kinds = ["disambiguation", *([re.split("[/#:]", type)[-1].lower()] if type else [])]
    found = _cases(cell.text) + _cases(base)
    for name in _cases(base)[:2]:
        found += [f"{name}, {clue}" for clue in clues] + [f"{name} ({clue})" for clue in clues + kinds]
    if cell.qualifier.startswith(","):
        found += _cases(f"{cell.qualifier[1:].strip()} {base}")
    return list(dict.fromkeys(found))


def _cases(text: str) -> list[str]:
    """A text as it stands, then in the cases that labels usually have."""

    def capitalised(word: re.Match[str]) -> str:
        return word[0] if word.start() and word[0] in _SMALL_WORDS else word[0].capitalize()

    lower = text.lower()
    title = re.sub(r"[^\W\d_][\w']*", capitalised, lower)
    return list(dict.fromkeys([text, title, lower.capitalize(), lower, *[text.upper()] * (len(text) <= 5)]))
