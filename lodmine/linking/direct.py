"""The linkers whose cells spell out an IRI: as it is, or through a pattern."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import quote, unquote

import numpy as np

from lodmine.errors import InputError
from lodmine.graph.graph import Graph
from lodmine.graph.names import expand, iris_in, labels
from lodmine.graph.vocabulary import PREFIXES, RELATIVE_BASE
from lodmine.linking.links import Candidate, Match, Mention
from lodmine.progress import Progress

_PAGE_ADDRESS = re.compile(
    r"https?://(?:dbpedia\.org/(?:page|resource)|en\.(?:m\.)?wikipedia\.org/wiki)/(.+)"
)
_WIKIDATA_ADDRESS = re.compile(r"https?://www\.wikidata\.org/(?:wiki|entity)/(Q\d+)")


def by_iri(graph: Graph, mentions: Sequence[Mention], progress: Progress) -> list[Match]:
    written = [iris_in(mention.text, graph.prefixes) for mention in mentions]
    flat = [iri for iris in written for iri in iris]
    found = _entities(graph, [[iri] for iri in flat])
    # Only what is not found as written is worth the other spellings.
    missing = [at for at, candidate in enumerate(found) if candidate is None]
    for at, candidate in zip(
        missing, _entities(graph, [_spellings(flat[at]) for at in missing]), strict=True
    ):
        found[at] = candidate
    remaining = iter(found)
    return [_match([next(remaining) for _ in iris]) for iris in written]


def by_pattern(graph: Graph, mentions: Sequence[Mention], progress: Progress, *, pattern: str) -> list[Match]:
    if "{}" not in pattern:
        raise InputError(f'The pattern "{pattern}" needs {{}} where the cell goes, as in "dbr:{{}}".')
    pattern = expand(pattern, graph.prefixes)
    spellings = [
        [
            pattern.replace("{}", name)
            for name in (iri_name(text), quote(text, safe=""), iri_name(unquote(text)))
        ]
        for text, _ in mentions
    ]
    return [_match([candidate]) for candidate in _entities(graph, spellings)]


def iri_name(title: str) -> str:
    """A title as DBpedia writes it in an IRI: underscores for spaces, and few characters escaped."""
    joined = "_".join(unicodedata.normalize("NFC", title).split())
    return re.sub(r'["#%<>?\[\\\]^`{|}]', lambda found: quote(found[0]), joined)


def _spellings(iri: str) -> list[str]:
    """What people mean by an address from the browser, an IRI escaped otherwise, or a relative IRI."""
    if page := _PAGE_ADDRESS.fullmatch(iri):
        return [PREFIXES["dbr"] + iri_name(unquote(page[1]))]
    if item := _WIKIDATA_ADDRESS.fullmatch(iri):
        return [PREFIXES["wd"] + item[1]]
    plain = unicodedata.normalize("NFC", unquote(iri))
    return [plain, quote(plain, safe=":/#?&=,;@+$!*'()"), RELATIVE_BASE + iri.removeprefix("/")]


def _entities(graph: Graph, spellings: Sequence[Sequence[str]]) -> list[Candidate | None]:
    """For each list of spellings, the first that the graph knows."""
    flat = [iri for each in spellings for iri in each]
    owners = np.repeat(np.arange(len(spellings)), np.fromiter(map(len, spellings), int))
    ids = graph.terms.find(flat)
    known = np.flatnonzero(ids >= 0)
    firsts = known[np.unique(owners[known], return_index=True)[1]]
    found: list[Candidate | None] = [None] * len(spellings)
    for at, label in zip(firsts.tolist(), labels(graph, ids[firsts]), strict=True):
        found[owners[at]] = Candidate(flat[at], label, 1.0)
    return found


def _match(found: Sequence[Candidate | None]) -> Match:
    chosen = tuple(dict.fromkeys(filter(None, found)))
    return Match("linked" if chosen else "not found", chosen, chosen)
