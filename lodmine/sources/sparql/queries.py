"""The text of the queries that fetch a graph: plain SPARQL 1.1, with full IRIs."""

from collections.abc import Sequence

from lodmine.graph.graph import DIRECTIONS, Direction
from lodmine.graph.vocabulary import SHOWN_NAME, TYPE
from lodmine.sources.presets import Preset
from lodmine.sources.sparql.syntax import KEYS, iri, literal


def triple(near: str, predicate: str, far: str, direction: Direction) -> str:
    return f"{near} {predicate} {far} ." if direction == "out" else f"{far} {predicate} {near} ."


def among(variable: str, iris: Sequence[str]) -> str:
    return f"FILTER({variable} IN ({', '.join(map(iri, iris))}))"


def made_from_text(iris: Sequence[str]) -> str:
    """Binds ?key to IRIs that no query can spell, on a server that is lenient enough."""
    texts = " ".join(map(literal, iris))
    return f"{{ VALUES ?text {{ {texts} }} BIND(IRI(?text) AS ?key) FILTER(BOUND(?key)) }}"


def found_by_text(iris: Sequence[str]) -> str:
    """Does the same on any server, by reading all triples."""
    only = f"FILTER(isIRI(?key) && STR(?key) IN ({', '.join(map(literal, iris))}))"
    return f"{{ SELECT DISTINCT ?key WHERE {{ {{ ?key ?any ?end }} UNION {{ ?end ?any ?key }} {only} }} }}"


def no_housekeeping(preset: Preset | None) -> str:
    """The filters that keep a preset's unwanted predicates from ?p."""
    if not preset:
        return ""
    listed = " && ".join(f"?p != {iri(predicate)}" for predicate in preset.housekeeping)
    return " ".join(f"FILTER({condition})" for condition in (listed, preset.condition) if condition)


def edges(direction: Direction, via: Sequence[str] | None, preset: Preset | None) -> str:
    """Housekeeping that is asked for by name is fetched, as linkers need redirects."""
    only = no_housekeeping(preset) if via is None else among("?p", via)
    return f"SELECT DISTINCT ?key ?p ?far WHERE {{ {KEYS} {triple('?key', '?p', '?far', direction)} {only} }}"


def degrees(direction: Direction, preset: Preset | None) -> str:
    """DISTINCT, because a server may give a triple once for each named graph that has it."""
    pattern = f"{KEYS} {triple('?key', '?p', '?far', direction)} {no_housekeeping(preset)}"
    return f"SELECT ?key ?p (COUNT(DISTINCT ?far) AS ?n) WHERE {{ {pattern} }} GROUP BY ?key ?p"


def witnesses(preset: Preset | None) -> str:
    """One incoming triple for each key and predicate."""
    pattern = f"{KEYS} ?far ?p ?key . {no_housekeeping(preset)}"
    return f"SELECT ?key ?p (SAMPLE(?far) AS ?one) WHERE {{ {pattern} }} GROUP BY ?key ?p"


def occurring(pattern: str) -> str:
    """The keys for which a pattern has a match."""
    return f"SELECT ?key WHERE {{ {KEYS} FILTER EXISTS {{ {pattern} }} }}"


def labels(*, any_language: bool) -> str:
    preferred = 'FILTER(LANGMATCHES(LANG(?label), "en") || LANG(?label) = "mul" || LANG(?label) = "")'
    pattern = f"{KEYS} ?key ?p ?label . {among('?p', SHOWN_NAME)} FILTER(isLiteral(?label))"
    return f"SELECT DISTINCT ?key ?p ?label WHERE {{ {pattern} {'' if any_language else preferred} }}"


def some_edges(
    node: str, direction: Direction, most: int, without: Sequence[str], preset: Preset | None
) -> str:
    """A few of a node's triples, with no blank node in them."""
    only = "".join(f"FILTER(?p != {iri(predicate)}) " for predicate in without) + no_housekeeping(preset)
    pattern = f"{triple(node, '?p', '?far', direction)} FILTER(!isBlank(?far)) {only}"
    return f"SELECT DISTINCT ?p ?far WHERE {{ {pattern} }} LIMIT {most}"


def example(predicate: str) -> str:
    return f"SELECT ?s ?o WHERE {{ ?s {iri(predicate)} ?o }} LIMIT 1"


def literals_of(predicate: str, most: int) -> str:
    pattern = f"?s {iri(predicate)} ?o FILTER(isLiteral(?o) && !isBlank(?s))"
    return f"SELECT DISTINCT ?s ?o WHERE {{ {pattern} }} LIMIT {most}"


def all_triples(preset: Preset | None) -> str:
    return f"SELECT DISTINCT ?s ?p ?o WHERE {{ ?s ?p ?o {no_housekeeping(preset)} }}"


def blank_triples(anchors: Sequence[Direction], depth: int) -> str:
    """All triples of the blank nodes that are next to a key, or up to `depth` blank nodes further on."""

    def either_way(near: str, predicate: str, far: str, directions: Sequence[Direction]) -> str:
        return " UNION ".join(f"{{ {triple(near, predicate, far, each)} }}" for each in directions)

    def level(number: int, name: str) -> str:
        before = level(number - 1, f"?b{number}") if number else KEYS
        near, ways = (f"?b{number}", DIRECTIONS) if number else ("?key", anchors)
        step = either_way(near, f"?p{number}", name, ways)
        return f"{{ SELECT DISTINCT {name} WHERE {{ {before} {step} FILTER(isBlank({name})) }} }}"

    ends = "{ ?b ?p ?object } UNION { ?subject ?p ?b }"
    # A step can be taken back, so the last two levels hold all earlier ones, but for nodes that stand alone.
    numbers = sorted({0, max(depth - 1, 0), depth})
    levels = " UNION ".join(f"{{ {level(number, '?b')} {ends} }}" for number in numbers)
    return f"SELECT DISTINCT ?b ?p ?subject ?object WHERE {{ {levels} }}"


def triple_count(most: int | None = None) -> str:
    pattern = "?s ?p ?o" if most is None else f"{{ SELECT ?s WHERE {{ ?s ?p ?o }} LIMIT {most} }}"
    return f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}"


def commonest(kind: str, sample: int) -> str:
    """How often each "class" or "predicate" is used, among the first so many uses."""
    typed = " UNION ".join(f"{{ ?s {iri(predicate)} ?term }}" for predicate in TYPE)
    pattern = f"{typed} FILTER(isIRI(?term))" if kind == "class" else "?s ?term ?o"
    sampled = f"SELECT ?term WHERE {{ {pattern} }} LIMIT {sample}"
    return f"SELECT ?term (COUNT(*) AS ?n) WHERE {{ {{ {sampled} }} }} GROUP BY ?term"
