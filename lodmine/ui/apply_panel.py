"""The Apply page: all that can be taken away."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from lodmine.errors import plural
from lodmine.evaluation.views import best_outliers, clusters
from lodmine.export.report import report
from lodmine.export.same_as import same_as
from lodmine.export.score_table import ScoreTable
from lodmine.export.script import bundle, script
from lodmine.features.choice import Choice, usual_strategies
from lodmine.features.registry import FEATURE_SETS, STRATEGIES
from lodmine.process import apply, insight
from lodmine.process.description import GraphSpec
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.process.project_file import SUFFIX, graph_bytes, needed_part, project_bytes, saved_in_part
from lodmine.table.read import Table
from lodmine.table.write import EXCEL_COLUMNS, Wide, table_bytes
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import action, bound, download
from lodmine.ui.feature_panel import title_of
from lodmine.ui.stages import need_inputs
from lodmine.ui.text import plain
from lodmine.ui.visitor import UNTITLED

_FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "Parquet": ".parquet", "ARFF": ".arff"}


def enriched(bench: Bench) -> None:
    st.subheader("The enriched table", anchor=False)
    st.caption("Your rows and columns, then one column for each feature.")
    bench.require("links")
    need_inputs(bench)
    offered = {label: choice for _, label, choice in choices(bench.process.features)}
    offered |= {name: Choice(name) for name in FEATURE_SETS.names if name not in offered}
    with st.container(horizontal=True):
        choice = offered[
            st.selectbox(
                "Feature set", list(offered), format_func=lambda label: title_of(offered[label].set, label)
            )
        ]
        usual = usual_strategies(choice.set)
        strategies = usual if usual == ("none",) else [name for name in STRATEGIES.names if name != "none"]
        strategy = st.selectbox(
            "Strategy",
            strategies,
            strategies.index(usual[0]),
            format_func=lambda name: STRATEGIES[name].title,
        )
    size = bench.need("enriched", lambda pipeline: insight.size(pipeline, choice), (bench.process, choice))
    if not size.features:
        st.info("The graph has no feature of this set for your rows. Choose another.")
        return
    pipeline = bench.pipeline()
    table_downloads(
        f"{file_stem(bench)}-{choice.set}",
        partial(apply.enriched_table, pipeline, choice, strategy),
        size.features + len(pipeline.table.columns),
        pipeline.table,
    )
    st.caption(f"{plural(size.features, 'feature')}.")
    with st.container(horizontal=True):
        download(
            "Links as CSV",
            f"{file_stem(bench)}-links.csv",
            lambda: table_bytes(apply.linked_table(pipeline), ".csv", pipeline.table),
        )
        download("Links as owl:sameAs", f"{file_stem(bench)}-links.ttl", partial(same_as, pipeline))
        for spec in bench.process.graph:
            if spec.endpoint:
                save_graph(bench, spec)


def save_graph(bench: Bench, spec: GraphSpec) -> None:
    _fetched_download(
        bench,
        plain(f"Save the graph {spec.name}"),
        f"{spec.name}.ttl.gz",
        lambda pipeline: graph_bytes(needed_part(pipeline, spec)),
        help="The triples around your rows that the chosen features need, as an RDF file to work offline with.",
    )


def _fetched_download(
    bench: Bench, label: str, name: str, make: Callable[[Pipeline], bytes], **settings: Any
) -> None:
    """A file that may take long or fail is first made, in plain sight, and then offered."""
    job, state = bench.jobs.get(name), bench.project.manifest
    if not job or job.token != state:
        action(
            label,
            partial(bench.start, name, make, state),
            key=f"make-{name}",
            icon="cloud_download",
            **settings,
        )
        return
    with st.container(), part():
        content = bench.outcome(name, job)
        download(plain(f"Download {name}"), name, lambda: content, type="primary")


def run_files(bench: Bench) -> None:
    st.subheader("The results", anchor=False)
    run = bench.project.run
    if run is None:
        st.caption("The report, scores and script appear here after a run.")
        return
    results, process, stem = bench.project.results(run), bench.project.read(run.process), file_stem(bench)
    st.caption("The report is one page that opens offline. The script gives the same numbers from Python.")
    with st.container(horizontal=True):
        download(
            "Report",
            f"{stem}.html",
            partial(report, bench.pipeline(process), results, bench.project.manifest.title),
        )
        download("Scores as CSV", f"{stem}-scores.csv", lambda: table_bytes(results.scores, ".csv"))
        download(
            "Scores as LaTeX", f"{stem}-scores.tex", lambda: ScoreTable.of(results, results.metric).latex()
        )
        if results.target.task == "outliers":
            download(
                "Ranked rows", f"{stem}-outliers.csv", lambda: table_bytes(best_outliers(results), ".csv")
            )
        if results.target.task == "clustering":
            download(
                "Clusters",
                f"{stem}-clusters.csv",
                lambda: table_bytes(clusters(results, results.ranked[0]), ".csv"),
            )
        download("Python script", "analysis.py", partial(script, process))
        download("Script, process file and data", f"{stem}.zip", partial(bundle, process))


def project_file(bench: Bench) -> None:
    st.subheader("The project", anchor=False)
    st.caption(
        "One file with the table, the graph, your corrections and all runs. It opens on any machine, offline."
    )
    project = bench.project
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(
            st.text_input,
            "Name",
            project.manifest.title,
            lambda title: project.update(title=title.strip() or UNTITLED),
            key="title",
        )
        label, name = "Save the project", f"{file_stem(bench)}{SUFFIX}"
        if saved_in_part(bench.process):
            _fetched_download(bench, label, name, partial(project_bytes, project), type="primary")
        else:
            download(label, name, partial(project_bytes, project, bench.pipeline()), type="primary")


def table_downloads(stem: str, table: pd.DataFrame | Callable[[], Wide], columns: int, source: Table) -> None:
    def content(suffix: str) -> bytes:
        return table_bytes(table if isinstance(table, pd.DataFrame) else table(), suffix, source)

    with st.container(horizontal=True):
        for title, suffix in _FORMATS.items():
            too_wide = suffix == ".xlsx" and columns > EXCEL_COLUMNS
            why = f"Excel holds {EXCEL_COLUMNS:,} columns." if too_wide else None
            download(title, stem + suffix, partial(content, suffix), disabled=too_wide, help=why)


def file_stem(bench: Bench) -> str:
    return re.sub(r"\W+", "-", bench.project.manifest.title.lower()).strip("-") or "project"
