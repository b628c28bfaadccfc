"""The Data page's left half: where the rows come from, and what to predict."""

from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.charts.rows import distribution
from lodmine.errors import plural
from lodmine.evaluation.registry import METRICS
from lodmine.evaluation.target import infer_task
from lodmine.learners.registry import LEARNERS
from lodmine.options import Task
from lodmine.process.description import Process
from lodmine.process.inputs import READING_KEYS
from lodmine.process.pipeline import Pipeline
from lodmine.sources.cube import QB, cubes_of
from lodmine.store import digest
from lodmine.table.read import Table
from lodmine.ui.bench import Bench, Halt, part
from lodmine.ui.controls import action, bound, chart, kept, pick, upload
from lodmine.ui.offers import offers
from lodmine.ui.reading import reading_controls
from lodmine.ui.stages import TABLE, has_table
from lodmine.ui.text import plain
from lodmine.ui.visitor import UNTITLED

_PREVIEW_ROWS = 200
_ORIGINS = {
    "path": "A file",
    "instances": "A class of the graph",
    "query": "A SPARQL query",
    "cube": "A data cube",
}
_KNOWN = {
    "outliers": ("Known verdicts", "Optional: 1 or true marks a wrong row, 0 or false a right one."),
    "clustering": ("Known classes", "Optional: the clusters are held against them."),
}
_TASKS = {
    "classification": "Predict a class",
    "regression": "Predict a number",
    "outliers": "Find outliers",
    "clustering": "Find clusters",
}


def show(bench: Bench) -> None:
    st.subheader("Table", anchor=False)
    spec = bench.process.table
    in_use = next((key for key in _ORIGINS if getattr(spec, key)), "path")
    origin = st.segmented_control(
        "Rows come from",
        [key for key in _ORIGINS if key != "cube" or spec.cube or _cubes(bench)],
        default=in_use,
        required=True,
        format_func=_ORIGINS.__getitem__,
        key=f"origin-{bench.project.folder.name}-{in_use}",
        label_visibility="collapsed",
    )
    if origin == "path":
        _file(bench)
    else:
        _from_graph(bench, origin)
    if not has_table(bench.process):
        return
    table = None
    with part():
        table = TABLE.need(bench)
    if table is None:
        if spec.path and origin == "path":
            st.caption('The separator, decimal mark, header row and encoding are under "How to read it".')
        _way_back(bench)
        return
    for note in table.notes:
        st.caption(plain(note))
    _target(bench, table)
    rows, columns = st.tabs([plural(len(table), "row"), plural(len(table.columns), "column")])
    rows.dataframe(table.text.head(_PREVIEW_ROWS), hide_index=True, height=250)
    columns.dataframe(bench.need("columns", _columns), hide_index=True, height=250)


def _cubes(bench: Bench) -> dict[str, str]:
    """The first graph's data cubes. They are looked for only if its classes suggest some."""
    if not any(iri.startswith(QB) for iri in offers(bench, bench.process.graph[:1])["class"]):
        return {}

    def find(pipeline: Pipeline) -> dict[str, str]:
        key = digest("cubes", pipeline.source_key(pipeline.home))
        found = pipeline.remember(key, lambda: cubes_of(pipeline.source(pipeline.home), pipeline.progress))
        return {iri: f"{label} ({iri})" for iri, label in found}

    with part():
        return bench.need("cubes", find)
    return {}


def _set_origin(bench: Bench, key: str, value: str | None, **more: Any) -> None:
    st.session_state["table-before"] = bench.project.folder, bench.process.table
    bench.edit_section("table", **dict.fromkeys([*_ORIGINS, *READING_KEYS]) | {key: value or None} | more)


def _way_back(bench: Bench) -> None:
    folder, before = st.session_state.get("table-before", (None, None))
    if folder == bench.project.folder and before.path and before != bench.process.table:
        label = f"Go back to {plain(PurePath(before.path).name)}"
        action(label, partial(bench.edit, table=before), key="table-back", icon="undo")


def _file(bench: Bench) -> None:
    spec = bench.process.table

    def take(files: list[UploadedFile]) -> None:
        _set_origin(bench, "path", kept(bench.project, files)[0])
        if bench.project.manifest.title == UNTITLED:
            bench.project.update(title=PurePath(files[0].name).stem)

    upload("Another table" if spec.path else "CSV, TSV, Excel, Parquet or ARFF", take, key="table-file")
    if not spec.path:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{plain(PurePath(spec.path).name)}**", width="stretch")
        change = partial(bench.edit_section, "table")
        reading_controls(bench.process.path(spec.path), spec, change, key="table")


def _from_graph(bench: Bench, origin: str) -> None:
    spec = bench.process.table
    if not bench.process.graph:
        st.info("Add a graph first. Its instances, or the answers to a query, then become the rows.")
        raise Halt
    save = partial(
        _set_origin, bench, origin, **({} if getattr(spec, origin) else {"target": None, "task": None})
    )
    if origin == "instances":
        known = offers(bench, bench.process.graph[:1])
        pick(
            "A row for each",
            spec.instances,
            known["class"],
            save,
            key="instances",
            placeholder="Choose a class",
            accept_new_options=True,
        )
        if spec.instances:
            pick(
                "Target",
                spec.target,
                known["predicate"],
                lambda name: _aim(bench, name, None, None),
                key="target-predicate",
                placeholder="The predicate to predict",
                accept_new_options=True,
                help="Its triples never become features.",
            )
    elif origin == "cube":
        pick(
            "A row for each observation of",
            spec.cube,
            _cubes(bench),
            save,
            key="cube",
            placeholder="Choose a data set",
        )
    else:
        example = "SELECT ?city ?size WHERE { ?city a dbo:City ; dbo:populationTotal ?size }"
        bound(
            st.text_area,
            "SELECT query (Ctrl+Enter runs it)",
            spec.query or "",
            save,
            key="query",
            placeholder=example,
        )


def _target(bench: Bench, table: Table) -> None:
    spec = bench.process.table
    column = None
    if not spec.instances:
        label, help = _KNOWN.get(spec.task or "", ("Target", None))
        pick(
            label,
            spec.target,
            table.columns,
            lambda name: _aim(bench, name, spec.task if help else None, table),
            key="target",
            placeholder="None" if help else "The column to predict",
            help=help,
        )
    with part():
        column = bench.peek(lambda pipeline: pipeline.target_column)
    task = spec.task or (column and bench.need("task", _inferred_task))
    bound(
        st.segmented_control,
        "Task",
        task or None,
        lambda task: _aim(bench, spec.target, task, table),
        key="task",
        options=list(_TASKS),
        format_func=_TASKS.get,
        required=True,
    )
    if column:
        with part():
            target = bench.need("target", lambda pipeline: pipeline.target)
            chart(distribution(target), "distribution")
            for note in target.notes:
                st.caption(plain(note))


def _aim(bench: Bench, target: str | None, task: Task | None, table: Table | None) -> None:
    """Set the target and task, and let go of the choices that only suited the old ones."""
    now = task or (infer_task(table, target) if table and target in table.columns and target else None)

    def change(process: Process) -> Process:
        evaluate = process.evaluate
        learners = [
            learner
            for learner in evaluate.learners
            if now in LEARNERS[learner.name].tasks and not learner.options.get("bins")
        ]
        metric = (
            evaluate.metric if target and evaluate.metric and now in METRICS[evaluate.metric].tasks else None
        )
        columns = [name for name in process.table.columns if name != target]
        return process.changed(
            table=process.table.changed(target=target, task=task, columns=columns, positive=None),
            evaluate=evaluate.changed(learners=learners, metric=metric) if now else evaluate,
        )

    bench.project.edit(change)


def _inferred_task(pipeline: Pipeline) -> Task:
    key = digest("task", pipeline.table_key, pipeline.target_column)
    return pipeline.remember(key, lambda: infer_task(pipeline.table, pipeline.target_column or ""))


def _columns(pipeline: Pipeline) -> pd.DataFrame:
    def describe() -> pd.DataFrame:
        table = pipeline.table
        kinds = ["number" if table.is_numeric(name) else "text" for name in table.columns]
        counts = {
            "Filled": table.frame.notna().sum().to_numpy(),
            "Distinct": table.text.mask(table.text == "").nunique().to_numpy(),
        }
        return pd.DataFrame({"Column": table.columns, "Holds": kinds, **counts})

    return pipeline.remember(digest("columns", pipeline.table_key), describe)
