"""The columns, classes and predicates that controls offer."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from lodmine.errors import InputError
from lodmine.graph.names import compact
from lodmine.graph.summary import Use
from lodmine.process.description import GraphSpec
from lodmine.process.inputs import NotReady
from lodmine.ui.bench import Bench
from lodmine.ui.stages import graph_stage


def offers(bench: Bench, graphs: Iterable[GraphSpec]) -> dict[str, dict[str, str]]:
    """What is known by now; a graph that is still loading adds nothing."""
    found: dict[str, dict[str, str]] = {"column": {}, "class": {}, "predicate": {}}
    found["graph"] = {"all": "All graphs"} | {spec.name: spec.name for spec in bench.process.graph}
    with suppress(NotReady, InputError):
        columns = bench.peek(lambda pipeline: pipeline.table.columns)
        found["column"] = {name: name for name in columns if name != bench.process.table.target}
    for spec in graphs:
        with suppress(NotReady, InputError):
            summary, prefixes = (
                bench.peek(graph_stage(spec).work),
                bench.pipeline(peek=True).source(spec).prefixes,
            )
            found["class"] |= _titles(summary.classes, prefixes)
            found["predicate"] |= _titles(summary.predicates, prefixes)
    return found


def _titles(uses: Iterable[Use], prefixes: Mapping[str, str]) -> dict[str, str]:
    """Labels repeat, and a list would merge equal texts, so each comes with its prefixed name."""
    return {use.iri: f"{use.label} ({compact(use.iri, prefixes)})" for use in uses}
