"""Finding the leaks of a graph, and the least that must go to stop each."""

from collections.abc import Sequence

import numpy as np

from lodmine.arrays import Ints, distinct
from lodmine.evaluation.leaks.agreement import FEWEST_ROWS
from lodmine.evaluation.leaks.answers import Answers, Stated, shuffled
from lodmine.evaluation.leaks.fetching import graph_to_search
from lodmine.evaluation.leaks.leak import Leak, without_leaks
from lodmine.evaluation.leaks.links import shown
from lodmine.evaluation.leaks.routes import Route, direct_routes, routes_behind
from lodmine.evaluation.leaks.search import Search, Suspect
from lodmine.evaluation.target import Target
from lodmine.features.counting import RowEntities, RowIris
from lodmine.graph.graph import Graph
from lodmine.graph.names import local_name
from lodmine.graph.vocabulary import CATEGORY, TYPE
from lodmine.progress import Progress, silent
from lodmine.sources.source import Source

_MOST_OF_IT = 0.8


def find_leaks(
    source: Source, iris: RowIris, target: Target, rows: Ints, progress: Progress = silent
) -> list[Leak]:
    """The statements that restate the target, by predicate. No target is read but those of `rows`."""
    graph = graph_to_search(source, iris, progress)
    rows = _one_for_each_entity(iris, rows)
    linked = RowEntities.find(graph, [iris[row] for row in rows.tolist()])
    found, positions = np.unique(linked.rows, return_inverse=True)
    if len(found) < FEWEST_ROWS:
        return []
    rows, entities = rows[found], Stated(positions, linked.entities[linked.members])
    answers = Answers.of(target, rows, lambda row: shown(graph, entities.keys[entities.rows == row][0]))

    routes = direct_routes(graph, entities)
    suspects = Search(graph, routes, answers, len(routes)).suspects(progress)
    if suspects:
        # What lies behind a direct leak goes with it, and needs no leak of its own.
        direct = direct_routes(without_leaks(graph, _leaks(graph, suspects, routes, answers)), entities)
    else:
        direct = routes
    behind = [route for first in direct for route in routes_behind(graph, first)]
    suspects += Search(graph, behind, answers, len(routes) + len(behind)).suspects(progress)
    return _leaks(graph, suspects, routes + behind, answers)


def _one_for_each_entity(iris: RowIris, rows: Ints) -> Ints:
    """Rows that link to the same entities repeat one piece of evidence, so one of them speaks for all."""
    speakers = {tuple(iris[row]): row for row in shuffled(rows).tolist()}
    speakers.pop((), None)
    return np.fromiter(speakers.values(), np.int64, len(speakers))


def _leaks(
    graph: Graph, suspects: Sequence[Suspect], routes: Sequence[Route], answers: Answers
) -> list[Leak]:
    by_predicate: dict[int, list[Suspect]] = {}
    for suspect in suspects:
        by_predicate.setdefault(_cheapest_cut(suspect, suspects, routes), []).append(suspect)
    return [
        _leak(graph, predicate, by_predicate[predicate], routes, answers)
        for predicate in sorted(by_predicate)
    ]


def _cheapest_cut(suspect: Suspect, suspects: Sequence[Suspect], routes: Sequence[Route]) -> int:
    """A route's last predicate; but its first, if the last holds other values too, as rdf:value does."""
    first, last = suspect.route.predicates[0], suspect.route.predicates[-1]
    if suspect.terms is not None or not suspect.route.private:
        return last
    leaking = {each.route.predicates for each in suspects}
    fair = (route for route in routes if route.predicates[-1] == last and route.predicates not in leaking)
    return first if any(route.private or len(route.predicates) == 1 for route in fair) else last


def _leak(
    graph: Graph, predicate: int, suspects: Sequence[Suspect], routes: Sequence[Route], answers: Answers
) -> Leak:
    (iri,) = graph.terms.iris(np.array([predicate]))
    # A short route with many hits makes the clearest evidence.
    best = max(suspects, key=lambda each: (-len(each.route.predicates), each.match.hits))
    steps = [f'"{local_name(each)}"' for each in graph.terms.iris(np.array(best.route.predicates))]
    example = shown(graph, best.match.key)
    evidence = best.match.sentence(" of ".join(reversed(steps)), f'"{example}"', answers)
    parts = [each.terms for each in suspects if each.terms is not None and not each.route.arrives]
    if len(parts) == len(suspects):
        objects = distinct(np.concatenate(parts))
        objects = objects[np.isin(objects, graph.ends(np.array([predicate])))]
        seen = np.concatenate(
            [each.stated.keys for each in routes if each.predicates[-1] == predicate and not each.arrives]
        )
        # Types and categories say much else about other nodes, whatever they say about the rows.
        if iri in TYPE + CATEGORY or np.isin(seen, objects).mean() < _MOST_OF_IT:
            texts = tuple(graph.terms.texts.take(objects).to_pylist())
            return Leak(iri, texts, _some_objects(iri, len(objects), example), evidence)
    return Leak(iri, (), local_name(iri), evidence)


def _some_objects(predicate: str, count: int, example: str) -> str:
    one, many = f"value of {local_name(predicate)}", f"values of {local_name(predicate)}"
    if predicate in TYPE + CATEGORY:
        one, many = ("type", "types") if predicate in TYPE else ("category", "categories")
    return f"the {one} {example}" if count == 1 else f"{count:,} {many} such as {example}"
