"""Looking over an endpoint as a whole: its summary, its labels, and what the names that people type mean."""

from collections.abc import Iterable
from contextlib import suppress

from lodmine.errors import unknown
from lodmine.graph.builder import GraphBuilder
from lodmine.graph.graph import Graph
from lodmine.graph.names import compact, expand, labels, last_name
from lodmine.graph.summary import MOST_LISTED, Summary, Use
from lodmine.graph.vocabulary import SUBCLASS, TYPE
from lodmine.progress import Progress
from lodmine.sources.http import TooMuch
from lodmine.sources.sparql import queries
from lodmine.sources.sparql.answers import Row
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.syntax import iri, is_valid_iri, text_of

SAMPLES = (2_000_000, 20_000)
"""How many triples a summary reads at most, and how many if that is too much for the server."""

_MOST_NAMES = 10_000
_STAND_IN = "<urn:lodmine:term>"


def graph_of(triples: Iterable[Row], terms: Iterable[str] = ()) -> Graph:
    """The graph of some triples, which also knows some terms that may be in none of them."""
    builder = GraphBuilder()
    rows = [*triples, *((term, _STAND_IN, term) for term in terms)]
    if rows:
        builder.add(*zip(*rows, strict=True))
    return builder.build().without_predicates([text_of(_STAND_IN)])


def fetch_labels(endpoint: Endpoint, terms: Iterable[str], progress: Progress) -> list[Row]:
    """The label triples of some IRIs; those in other languages only where none is English or untagged."""
    moved = endpoint.preset.labelled_as if endpoint.preset else None
    missing = {term: term.replace(*moved) if moved else term for term in terms}
    triples: list[Row] = []
    for any_language in (False, True):
        query = queries.labels(any_language=any_language)
        found = endpoint.select_each(query, missing.values(), progress, step="Fetching labels")
        triples += [(term, *row) for term, key in missing.items() for row in found[key]]
        missing = {term: key for term, key in missing.items() if not found[key]}
    return triples


def summarise_endpoint(endpoint: Endpoint, progress: Progress) -> Summary:
    classes, all_classes = _commonest(endpoint, "class", MOST_LISTED, progress)
    predicates, all_predicates = _commonest(endpoint, "predicate", MOST_LISTED, progress)
    excluded = excluded_from(endpoint, progress)
    triples = None
    with suppress(TooMuch):
        counted = int(text_of(endpoint.select(queries.triple_count(), progress).rows[0][0]))
        triples = counted - sum(predicates.get(each, 0) for each in excluded) if all_predicates else counted
    hidden = {*excluded, *(endpoint.preset.housekeeping if endpoint.preset else ())}
    predicates = {each: count for each, count in predicates.items() if each not in hidden}
    terms = [f"<{each}>" for each in (*classes, *predicates)]
    named = graph_of(fetch_labels(endpoint, terms, progress), terms)

    def uses(counts: dict[str, int]) -> tuple[Use, ...]:
        return tuple(map(Use, counts, labels(named, named.terms.find(list(counts))), counts.values()))

    return Summary(triples, uses(classes), uses(predicates), partial=not (all_classes and all_predicates))


def excluded_from(endpoint: Endpoint, progress: Progress) -> list[str]:
    """The IRIs of the predicates that the endpoint is to leave out."""
    return [resolve_at(endpoint, name, "predicate", progress) for name in endpoint.exclude]


def resolve_at(endpoint: Endpoint, name: str, kind: str, progress: Progress) -> str:
    """The "class" or "predicate" that a person means by a full, prefixed or unambiguous last name."""
    full = expand(name, endpoint.prefixes)
    if is_valid_iri(full):
        uses = [f"?s {iri(each)} {iri(full)}" for each in TYPE + SUBCLASS]
        for pattern in uses if kind == "class" else [f"?s {iri(full)} ?o"]:
            if endpoint.select(f"SELECT ?s WHERE {{ {pattern} }} LIMIT 1", progress).rows:
                return full
    offered, _ = _commonest(endpoint, kind, _MOST_NAMES, progress)
    alike = [each for each in offered if last_name(each) == name.strip()]
    if len(alike) == 1:
        return alike[0]
    raise unknown(f"{kind} at the endpoint called", name, (compact(each, {}) for each in offered))


def _commonest(endpoint: Endpoint, kind: str, most: int, progress: Progress) -> tuple[dict[str, int], bool]:
    """The counts of the commonest classes or predicates, and whether they are of the whole graph."""

    def among_first(sample: int) -> tuple[dict[str, int], bool]:
        rows = endpoint.select(queries.commonest(kind, sample), progress).rows
        counts = {text_of(term): int(text_of(count)) for term, count in rows if term}
        top = sorted(counts, key=lambda each: (-counts[each], f"{each}>"))[:most]
        return {each: counts[each] for each in top}, sum(counts.values()) < sample

    try:
        return among_first(SAMPLES[0])
    except TooMuch:
        return among_first(SAMPLES[1])
