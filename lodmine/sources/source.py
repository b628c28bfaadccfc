"""A source is a graph, in memory or as a dump on disk, or an endpoint; these functions take any."""

from collections.abc import Iterable

from lodmine.errors import InputError
from lodmine.graph.dump import Dump
from lodmine.graph.graph import Graph
from lodmine.graph.names import excluding
from lodmine.graph.needs import Needs
from lodmine.graph.summary import Summary, summarise_graph
from lodmine.progress import Progress, silent
from lodmine.sources.part import part_around
from lodmine.sources.sparql.around import fetch_around
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.survey import summarise_endpoint
from lodmine.store import digest

Source = Graph | Endpoint


def check_source(source: object) -> None:
    if not isinstance(source, Source):
        raise InputError(
            "That is no lodmine graph. Make one with lodmine.load_graph(...) or lodmine.Endpoint(...)."
        )


def graph_around(source: Source, iris: Iterable[str], needs: Needs, progress: Progress = silent) -> Graph:
    """A graph in memory with all that `needs` asks for around those entities that the source has."""
    if isinstance(source, Graph):
        return part_around(source, iris, needs, progress) if isinstance(source, Dump) else source
    entities = sorted(set(iris))
    key = digest("around", source.key, entities, needs.key)
    return source.store.remember(key, lambda: fetch_around(source, entities, needs, progress))


def without_predicates(source: Source, predicates: Iterable[str]) -> Source:
    """The source less some predicates. A misspelt one is an error; for an endpoint, when it is used."""
    return excluding(source, predicates) if isinstance(source, Graph) else source.excluding(predicates)


def summarise(source: Source, progress: Progress = silent) -> Summary:
    if isinstance(source, Graph):
        return source.derived("summary", lambda: summarise_graph(source))
    return source.store.remember(digest("summary", source.key), lambda: summarise_endpoint(source, progress))
