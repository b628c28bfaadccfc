"""How terms are written for people, and how people's prefixed names are read."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

import numpy as np
import pandas as pd

from lodmine.arrays import Ints
from lodmine.errors import unknown
from lodmine.graph.graph import Graph
from lodmine.graph.vocabulary import PREFIXES, RELATIVE_BASE, SHOWN_NAME

_LANGUAGES_SHOWN_FIRST = {"en": 0, "mul": 1, "": 2}


def expand(name: str, prefixes: Mapping[str, str]) -> str:
    """The full IRI for a prefixed name. A full IRI, bare or in angle brackets, stays as it is."""
    name = name.strip()
    if name.startswith("<") and name.endswith(">"):
        return name[1:-1]
    prefix, colon, local = name.partition(":")
    namespace = prefixes.get(prefix) or PREFIXES.get(prefix)
    return namespace + local if colon and namespace and not local.startswith("//") else name


def compact(iri: str, prefixes: Mapping[str, str]) -> str:
    """The shortest prefixed name that `expand` reads back as this IRI, or else the IRI."""
    known = PREFIXES | dict(prefixes)
    fitting = [prefix for prefix, namespace in known.items() if namespace and iri.startswith(namespace)]
    if not fitting:
        return iri
    prefix = max(fitting, key=lambda each: len(known[each]))
    name = f"{prefix}:{iri[len(known[prefix]) :]}"
    return name if expand(name, prefixes) == iri else iri


def last_name(iri: str) -> str:
    """The last part of an IRI, as it is written."""
    return re.split("[/#]", iri)[-1]


def local_name(iri: str) -> str:
    """The last part of an IRI, as words."""
    bare = iri.removeprefix(RELATIVE_BASE).rstrip("/#")
    # Titles such as "AC/DC" keep their slash after "/resource/".
    tail = bare.partition("/resource/")[2] if "dbpedia.org/resource/" in bare else last_name(bare)
    return unquote(tail).removeprefix("Category:").replace("_", " ") or iri


def short_name(text: str) -> str:
    """A class's name, or its last part if it is an IRI."""
    return local_name(text) if re.fullmatch(r"[A-Za-z][\w+.-]*://\S+", text) else text


def labels(graph: Graph, ids: Ints) -> list[str]:
    """A name for each term: an IRI's label (English first) or last part, or a literal's text."""
    codes, wanted = pd.factorize(np.asarray(ids, np.int64))
    names = np.array([local_name(iri) if iri else "(unnamed)" for iri in graph.terms.iris(wanted)], object)
    literal = graph.terms.is_literal(wanted)
    names[literal] = graph.terms.literals(wanted[literal]).text.to_pylist()

    owners, texts = _best_labels(graph, label_bearers(graph, wanted))
    names[owners] = texts
    if graph.names:
        there = graph.names.terms.find(graph.terms.iris(wanted))
        owners, texts = _best_labels(graph.names, there[there >= 0])
        names[np.flatnonzero(there >= 0)[owners]] = texts
    return list(names[codes])


def label_bearers(graph: Graph, ids: Ints) -> Ints:
    """Wikidata labels a predicate wdt:P17 under another IRI, wd:P17."""
    first, end = (graph.terms.position(f"<{PREFIXES['wdt']}{after}") for after in ("", "\U0010ffff"))
    direct = np.flatnonzero((ids >= first) & (ids < end))
    items = graph.terms.find(
        [iri.replace(PREFIXES["wdt"], PREFIXES["wd"]) for iri in graph.terms.iris(ids[direct])]
    )
    bearers = ids.copy()
    bearers[direct[items >= 0]] = items[items >= 0]
    return bearers


def _best_labels(graph: Graph, ids: Ints) -> tuple[Ints, list[str]]:
    """The positions of the terms that have a label, and those labels."""
    edges = graph.edges(ids, via=SHOWN_NAME)
    edges = edges.where(graph.terms.is_literal(edges.other))
    found = graph.terms.literals(edges.other)
    languages = [_LANGUAGES_SHOWN_FIRST.get(tag.split("-")[0], 3) for tag in found.language.to_pylist()]
    preference = np.argmax(edges.predicate[:, None] == graph.terms.find(SHOWN_NAME), axis=1)
    order = np.lexsort((preference, np.array(languages), edges.owner))
    owners, firsts = np.unique(edges.owner[order], return_index=True)
    return owners, found.text.take(order[firsts]).to_pylist()


def predicates_of(graph: Graph) -> Ints:
    """The numbers of all predicates in use."""

    def find() -> Ints:
        used = [pd.unique(each.predicates) for each in graph.pieces()]
        return np.unique(np.concatenate([*used, *(table.predicate for table in graph.unfetched.values())]))

    return graph.derived("predicates", find)


def resolve(graph: Graph, name: str, kind: str, choices: Ints) -> str:
    """The IRI that a person means by a full, prefixed or unambiguous last name, among some terms."""
    iri = expand(name, graph.prefixes)
    if graph.terms.find([iri])[0] in choices:
        return iri
    offered = graph.terms.iris(choices)
    by_last_name = [each for each in offered if last_name(each) == name.strip()]
    if len(by_last_name) == 1:
        return by_last_name[0]
    raise unknown(f"{kind} in the graph called", name, (compact(each, graph.prefixes) for each in offered))


def resolve_predicate(graph: Graph, name: str) -> str:
    return resolve(graph, name, "predicate", predicates_of(graph))


def iris_in(cell: str, prefixes: Mapping[str, str]) -> list[str]:
    """The IRIs in a cell, which spaces part. A space inside an invalid IRI parts nothing."""
    if " " not in cell:
        return [cell if cell.startswith("http://") else expand(cell, prefixes)] if cell else []
    return [expand(name, prefixes) for name in re.split(r"\s+(?=<|[\w.+-]*:\S)", cell)]


def excluding(graph: Graph, predicates: Iterable[str]) -> Graph:
    """The graph without some predicates. A misspelt one is an error: what it meant would stay in."""
    iris = [resolve_predicate(graph, name) for name in predicates]
    return graph.without_predicates(iris) if iris else graph
