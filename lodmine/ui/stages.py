"""The stages that every page rests on, and that run in the background as soon as they are chosen."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

from lodmine.errors import InputError
from lodmine.graph.summary import Summary
from lodmine.linking.links import Links
from lodmine.process.description import GraphSpec, LinkSpec, Process
from lodmine.process.inputs import NotReady
from lodmine.process.pipeline import Pipeline
from lodmine.sources.source import summarise
from lodmine.store import digest
from lodmine.table.read import Table
from lodmine.ui.bench import Bench

T = TypeVar("T")


class Stage(NamedTuple, Generic[T]):
    name: str
    work: Callable[[Pipeline], T]
    key: Callable[[Pipeline], str]
    """Its place in the store. A job for it goes on for as long as this stays the same."""

    def need(self, bench: Bench) -> T:
        return bench.need(self.name, self.work, bench.peek(self.key))


TABLE: Stage[Table] = Stage("table", lambda pipeline: pipeline.table, lambda pipeline: pipeline.table_key)


def graph_stage(spec: GraphSpec) -> Stage[Summary]:
    def survey(pipeline: Pipeline) -> Summary:
        key = digest("survey", pipeline.source_key(spec))
        return pipeline.remember(key, lambda: summarise(pipeline.source(spec), pipeline.progress))

    return Stage(f"graph {spec.name}", survey, lambda pipeline: pipeline.source_key(spec))


def link_stage(position: int, spec: LinkSpec) -> Stage[Links]:
    return Stage(
        f"link {position}", lambda pipeline: pipeline.links(spec), lambda pipeline: pipeline.links_key(spec)
    )


def link_specs(bench: Bench) -> tuple[LinkSpec, ...]:
    """The process's links, with the implied one as soon as the rows are known."""
    with suppress(NotReady, InputError):
        return bench.peek(lambda pipeline: pipeline.link_specs)
    return bench.process.link


def has_table(process: Process) -> bool:
    return bool(process.table.path or process.table.from_graph)


def need_inputs(bench: Bench) -> None:
    """Halt until the table and all links are there."""
    TABLE.need(bench)
    for position, spec in enumerate(link_specs(bench)):
        link_stage(position, spec).need(bench)
    bench.peek(lambda pipeline: pipeline.usable_links)


def prepare(bench: Bench) -> None:
    """Start whatever is chosen and not yet computed."""
    for stage in _chosen(bench):
        with suppress(InputError):  # the diagram and the stage's page report it
            try:
                bench.peek(stage.work)
            except NotReady:
                bench.start(stage.name, stage.work, bench.peek(stage.key)).wait(0.15)


def _chosen(bench: Bench) -> Iterator[Stage[Any]]:
    yield from map(graph_stage, bench.process.graph)
    if has_table(bench.process):
        yield TABLE
        yield from (link_stage(position, spec) for position, spec in enumerate(link_specs(bench)))
