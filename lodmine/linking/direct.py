"""The linkers whose cells spell out an IRI: as it is, or through a pattern."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from urllib.parse import quote, unquote

import numpy as np

from lodmine.errors import InputError
from lodmine.graph.hierarchy import instances_of
from lodmine.graph.names import expand, iris_in, labels
from lodmine.graph.vocabulary import PREFIXES, RELATIVE_BASE
from lodmine.linking.links import Candidate, Match, Mention
from lodmine.linking.remote import around_iris
from lodmine.linking.signposts import followed
from lodmine.progress import Progress
from lodmine.sources.source import Source

_PAGE_ADDRESS = re.compile(
    r"https?://(?:dbpedia\.org/(?:page|resource)|en\.(?:m\.)?wikipedia\.org/wiki)/([^#]+)(?:#.*)?"
)
_WIKIDATA_ADDRESS = re.compile(r"(?:https?://www\.wikidata\.org/(?:wiki|entity)/)?(Q\d+)")
_NOT_FOUND = Match("not found")


def by_iri(
    source: Source, mentions: Sequence[Mention], progress: Progress, *, type: str | None = None
) -> list[Match]:
    written = [iris_in(mention.text, source.prefixes) for mention in mentions]
    flat = [iri for iris in written for iri in iris]
    found = _matches(source, [[iri] for iri in flat], progress, type)
    # Only what is not found as written is worth the other spellings.
    if missing := [at for at, match in enumerate(found) if match.state == "not found"]:
        for at, match in zip(
            missing, _matches(source, [_spellings(flat[at]) for at in missing], progress, type), strict=True
        ):
            found[at] = match
    remaining = iter(found)
    return [_joined([next(remaining) for _ in iris]) for iris in written]


def by_pattern(
    source: Source, mentions: Sequence[Mention], progress: Progress, *, pattern: str, type: str | None = None
) -> list[Match]:
    if "{}" not in pattern:
        raise InputError(f'The pattern "{pattern}" needs {{}} where the cell goes, as in "dbr:{{}}".')
    pattern = expand(pattern, source.prefixes)
    names = [
        dict.fromkeys(
            [
                iri_name(text),
                quote(text, safe=""),
                iri_name(unquote(text)),
                iri_name(text[:1].upper() + text[1:]),
            ]
        )
        for text, *_ in mentions
    ]
    return _matches(
        source, [[pattern.replace("{}", name) for name in each] for each in names], progress, type
    )


def iri_name(title: str) -> str:
    """A title as DBpedia writes it in an IRI: underscores for spaces, and few characters escaped."""
    joined = "_".join(unicodedata.normalize("NFC", title).split())
    return re.sub(r'["#%<>?\[\\\]^`{|}]', lambda found: quote(found[0]), joined)


def looks_like_iri(text: str, prefixes: Mapping[str, str]) -> bool:
    return bool(re.match(r"<?(\w+://|urn:)|Q\d+$", text)) or expand(text, prefixes) != text.strip()


def _spellings(iri: str) -> list[str]:
    """What people mean by an address from the browser, an IRI escaped otherwise, or a relative IRI."""
    if page := _PAGE_ADDRESS.fullmatch(iri):
        return [PREFIXES["dbr"] + iri_name(unquote(page[1]))]
    relative = RELATIVE_BASE + iri.removeprefix("/")
    if item := _WIKIDATA_ADDRESS.fullmatch(iri):
        return [PREFIXES["wd"] + item[1], relative]
    plain = unicodedata.normalize("NFC", unquote(iri))
    return [plain, quote(plain, safe=":/#?&=,;@+$!*'()"), relative]


def _matches(
    source: Source, spellings: Sequence[Sequence[str]], progress: Progress, type: str | None
) -> list[Match]:
    """For each list of spellings, what the first that the source knows stands for."""
    around = around_iris(source, spellings, progress, type)
    graph = around.graph
    owners = np.repeat(np.arange(len(spellings)), np.fromiter(map(len, spellings), int))
    ids = graph.terms.find([iri for each in spellings for iri in each])
    known = np.flatnonzero(ids >= 0)
    firsts = known[np.unique(owners[known], return_index=True)[1]]
    places, entities, listed = followed(graph, ids[firsts])
    if type:
        kept = ~listed | np.isin(entities, instances_of(graph, type))
        places, entities, listed = places[kept], entities[kept], listed[kept]

    matches = [_NOT_FOUND] * len(spellings)
    lists: dict[int, dict[str, str]] = {}
    named = zip(
        owners[firsts[places]].tolist(),
        graph.terms.iris(entities),
        labels(graph, entities),
        listed.tolist(),
        strict=True,
    )
    for owner, iri, label, from_list in named:
        if from_list:
            lists.setdefault(owner, {})[iri] = label
        else:
            chosen = (Candidate(iri, label, 1.0),)
            matches[owner] = Match("linked", chosen, chosen)
    for owner, members in lists.items():
        # What is meant may be missing from a list, so without a class even a list of one is a guess.
        score = round(1 / (len(members) + (not type)), 4)
        candidates = tuple(Candidate(iri, label, score) for iri, label in members.items())
        matches[owner] = (
            Match("linked", candidates, candidates) if score == 1 else Match("unsure", (), candidates)
        )
    return around.marked(matches)


def _joined(parts: Sequence[Match]) -> Match:
    """The match of a cell with several IRIs."""
    if len(parts) == 1:
        return parts[0]
    if failed := [part for part in parts if part.state == "failed"]:
        return failed[0]
    chosen = tuple(dict.fromkeys(candidate for part in parts for candidate in part.chosen))
    candidates = tuple(
        dict.fromkeys([*chosen, *(candidate for part in parts for candidate in part.candidates)])
    )
    return Match("linked" if chosen else "unsure" if candidates else "not found", chosen, candidates)
