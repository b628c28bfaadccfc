"""The process diagram: a box for each operator, with its state, its output and its time."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any, Literal

import streamlit as st

from lodmine.errors import InputError, plural
from lodmine.graph.summary import Summary
from lodmine.linking.links import Links
from lodmine.linking.registry import FOLLOWING
from lodmine.process import insight
from lodmine.process.description import GraphSpec, LinkSpec
from lodmine.process.inputs import NotReady
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.ui import stages
from lodmine.ui.bench import POLL_SECONDS, RUN, Bench
from lodmine.ui.pages import ASSETS, go_to
from lodmine.ui.text import duration, share

State = Literal["to do", "running", "done", "out of date", "failed"]


@dataclass(frozen=True)
class Box:
    id: str
    page: str
    title: str
    column: int
    inputs: tuple[str, ...] = ()
    state: State = "to do"
    output: str = ""
    time: str = ""


def show(bench: Bench, page: str) -> None:
    busy = bench.jobs.running
    component = st.components.v2.component(
        "process_diagram", css=(ASSETS / "diagram.css").read_text(), js=(ASSETS / "diagram.js").read_text()
    )

    @st.fragment(run_every=2 * POLL_SECONDS if busy else None)
    def draw() -> None:
        if busy and not bench.jobs.running:
            st.rerun()
        data = {"boxes": list(map(asdict, boxes(bench))), "page": page}
        if opened := component(key="diagram", data=data, on_opened_change=lambda: None).get("opened"):
            go_to(opened)

    draw()


def boxes(bench: Bench) -> list[Box]:
    process = bench.process
    table = Box("table", "data", "Table", 0, output="Bring your rows")
    if stages.has_table(process):
        table = _staged(bench, table, stages.TABLE, lambda rows: plural(len(rows), "row"))
    graphs = [
        _staged(
            bench,
            Box(f"graph {spec.name}", "data", _graph_title(spec), 0),
            stages.graph_stage(spec),
            _triples,
        )
        for spec in process.graph
    ] or [Box("graph", "data", "Graph", 0, output="Bring RDF")]
    links = [_link(bench, at, spec) for at, spec in enumerate(stages.link_specs(bench))] or [
        Box("link", "link", "Link", 1, tuple(box.id for box in (table, *graphs)), output="Match the rows")
    ]
    features = _features(bench, Box("features", "features", "Features", 2, tuple(box.id for box in links)))
    return [table, *graphs, *links, features, *_run_boxes(bench)]


def _link(bench: Bench, position: int, spec: LinkSpec) -> Box:
    follows = spec.method == FOLLOWING
    read = bench.process.graph if follows else (bench.process.graph_of(spec),)
    title = f"Follow to {spec.graph}" if follows else f"Link {spec.column}"
    box = Box(f"link {position}", "link", title, 1, ("table", *(f"graph {each.name}" for each in read)))
    stage = stages.link_stage(position, spec)._replace(key=partial(Pipeline.found_key, spec=spec))

    def output(found: Links) -> str:
        return f"{share(found.linked.sum(), len(found))} linked" if found.linked.any() else ""

    return _staged(bench, box, stage, output)


def _staged(bench: Bench, box: Box, stage: stages.Stage[Any], output: Callable[[Any], str]) -> Box:
    try:
        said = output(bench.peek(stage.work))
    except InputError:
        return replace(box, state="failed", output="Needs a change")
    except NotReady:
        job = bench.jobs.get(stage.name)
        if job and job.running:
            return replace(box, state="running", output=job.step)
        failed = job and job.failed
        return (
            replace(box, state="failed", output="Needs a change")
            if failed
            else replace(box, output="Not run")
        )
    if not said:
        return replace(box, state="failed", output="Nothing linked")
    entry = bench.pipeline().store.find(bench.peek(stage.key))
    return replace(box, state="done", output=said, time=duration(entry.seconds) if entry else "")


def _features(bench: Bench, box: Box) -> Box:
    chosen = [choice for _, _, choice in choices(bench.process.features)]
    sets = plural(len(chosen), "set") if chosen else "Auto"

    def measure(pipeline: Pipeline) -> Box:
        features = sum(insight.size(pipeline, choice).features for choice in chosen)
        counted = (
            pipeline.store.find(pipeline.counts_key(choice, pipeline.preview_leaks)) for choice in chosen
        )
        seconds = sum(entry.seconds for entry in counted if entry)
        return replace(box, state="done", output=plural(features, "feature"), time=duration(seconds))

    if chosen:
        with suppress(NotReady, InputError):
            return bench.peek(measure)
    if any(name.startswith("size") for name in bench.jobs.running):
        return replace(box, state="running", output=sets)
    if run := bench.project.run:
        then, now = (each.changed(evaluate=None) for each in (bench.project.read(run.process), bench.process))
        return replace(box, state="done" if then == now and not run.stale else "out of date", output=sets)
    return replace(box, output=sets if chosen else "Count the facts")


def _run_boxes(bench: Bench) -> list[Box]:
    compare = Box("compare", "compare", "Compare", 3, ("features",), output="Try learners")
    results = Box("results", "results", "Results", 4, ("compare",), output="What won")
    explain = Box("explain", "explain", "Explain", 5, ("results",), output="Why it works")
    apply = Box("apply", "apply", "Apply", 5, ("results",), output="New rows, files")
    if run := bench.project.run:
        state: State = "done" if bench.project.is_current(run) else "out of date"
        with suppress(InputError):
            found = bench.project.results(run)
            compare = replace(
                compare,
                state=state,
                output=plural(len(found.cells) - 1, "combination"),
                time=duration(run.seconds),
            )
            best = f"{found.metric.title} {found.metric.text(found.verdict.score)}"
            results = replace(results, state=state, output=best if found.verdict.best else "Rows ranked")
            explain, apply = replace(explain, state=state), replace(apply, state=state)
    job = bench.jobs.get(RUN)
    if job and job.running:
        compare = replace(compare, state="running", output=f"{job.share:.0%} done", time="")
    elif job and job.failed and job.token == bench.process:
        compare = replace(compare, state="failed", output="Needs a change", time="")
    return [compare, results, explain, apply]


def _triples(summary: Summary) -> str:
    return "Live endpoint" if summary.triples is None else plural(summary.triples, "triple")


def _graph_title(spec: GraphSpec) -> str:
    name = spec.name if spec.name != "graph" else spec.endpoint or PurePath(spec.files[0]).name
    return "Graph" if name.startswith("graph") else name
