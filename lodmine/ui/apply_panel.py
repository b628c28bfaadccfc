"""The Apply page: scoring new rows, and all that can be taken away."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.errors import plural
from lodmine.evaluation.cells import Cell
from lodmine.evaluation.views import best_outliers, clusters, ranked_cells
from lodmine.export.report import report
from lodmine.export.same_as import same_as
from lodmine.export.score_table import ScoreTable
from lodmine.export.script import bundle, script
from lodmine.features.choice import Choice, usual_strategies
from lodmine.features.registry import FEATURE_SETS, STRATEGIES
from lodmine.process import apply, insight
from lodmine.process.description import GraphSpec
from lodmine.process.inputs import NotReady
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.process.project_file import SUFFIX, graph_bytes, needed_part, project_bytes
from lodmine.table.read import read_table
from lodmine.table.write import Wide, table_bytes
from lodmine.ui.bench import Bench
from lodmine.ui.controls import action, bound, download, upload
from lodmine.ui.feature_panel import title_of
from lodmine.ui.results import pick_cell, staleness
from lodmine.ui.stages import need_inputs
from lodmine.ui.text import plain
from lodmine.ui.visitor import UNTITLED

_FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "Parquet": ".parquet", "ARFF": ".arff"}
_PREVIEW_ROWS = 500
_EXCEL_COLUMNS = 16_384


def new_rows(bench: Bench) -> None:
    st.subheader("Score new rows", anchor=False)
    run, results = bench.last_run()
    staleness(bench, run)
    process = bench.project.read(run.process)
    cell = pick_cell(results, "applied").cell
    if apply.recommended(results).is_baseline:
        st.warning("Nothing beat the baseline in this run, so do not rely on these predictions.")
    brought: dict[str, list[str]] = st.session_state.setdefault(
        f"new-{bench.project.folder.name}", {"rows": [], "graphs": []}
    )

    def take(kind: str, files: list[UploadedFile]) -> None:
        paths = [bench.project.add_file(file.name, file.getvalue()) for file in files]
        brought[kind] = paths if kind == "rows" else [*brought[kind], *paths]

    left, right = st.columns(2)
    with left:
        upload("New rows, with the linked column", partial(take, "rows"), key="new-rows")
    with right:
        upload(
            "RDF files about them, if the graph lacks them",
            partial(take, "graphs"),
            key="new-graphs",
            several=True,
        )
    if names := [PurePath(path).name for paths in brought.values() for path in paths]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{plain(', '.join(names))}**", width="stretch")
            action(
                "Clear",
                lambda: brought.update(rows=[], graphs=[]),
                key="clear-new",
                icon="close",
                type="tertiary",
            )
    if not brought["rows"]:
        return
    work = partial(_predictions, cell=cell, rows=brought["rows"][0], graphs=brought["graphs"])
    frame = bench.need("predictions", work, (process, cell.name, repr(brought)), process)
    unlinked = int((~frame["linked"]).sum())
    if unlinked:
        st.warning(
            f"{plural(unlinked, 'row')} of {len(frame):,} did not link. They are marked, and their "
            "predictions know nothing from the graph."
        )
    st.dataframe(frame.head(_PREVIEW_ROWS), hide_index=True, placeholder="")
    _table_downloads(f"{_stem(bench)}-predictions", frame, frame.shape[1])


def _predictions(pipeline: Pipeline, cell: Cell, rows: str, graphs: list[str]) -> pd.DataFrame:
    if pipeline.peek:  # its job holds the answer
        raise NotReady
    path = pipeline.process.path
    return apply.predict(pipeline, cell, read_table(path(rows)), list(map(path, graphs)))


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
    _table_downloads(
        f"{_stem(bench)}-{choice.set}",
        partial(apply.enriched_table, pipeline, choice, strategy),
        size.features + len(pipeline.table.columns),
    )
    st.caption(f"{plural(size.features, 'feature')}.")
    with st.container(horizontal=True):
        download(
            "Links as CSV",
            f"{_stem(bench)}-links.csv",
            lambda: table_bytes(apply.linked_table(pipeline), ".csv"),
        )
        download("Links as owl:sameAs", f"{_stem(bench)}-links.ttl", partial(same_as, pipeline))
        for spec in bench.process.graph:
            if spec.endpoint:
                save_graph(bench, spec)


def save_graph(bench: Bench, spec: GraphSpec) -> None:
    pipeline = bench.pipeline()
    download(
        plain(f"Save the graph {spec.name}"),
        f"{spec.name}.ttl.gz",
        lambda: graph_bytes(needed_part(pipeline, spec)),
        help="The triples around your rows that the chosen features need, as an RDF file to work offline with.",
    )


def run_files(bench: Bench) -> None:
    st.subheader("The results", anchor=False)
    run = bench.project.run
    if run is None:
        st.caption("The report, scores and script appear here after a run.")
        return
    results, process, stem = bench.project.results(run), bench.project.read(run.process), _stem(bench)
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
                lambda: table_bytes(clusters(results, ranked_cells(results)[0]), ".csv"),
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
        download(
            "Save the project",
            f"{_stem(bench)}{SUFFIX}",
            partial(project_bytes, project, bench.pipeline()),
            type="primary",
        )


def _table_downloads(stem: str, table: pd.DataFrame | Callable[[], Wide], columns: int) -> None:
    def content(suffix: str) -> bytes:
        return table_bytes(table if isinstance(table, pd.DataFrame) else table(), suffix)

    with st.container(horizontal=True):
        for title, suffix in _FORMATS.items():
            too_wide = suffix == ".xlsx" and columns > _EXCEL_COLUMNS
            why = f"Excel holds {_EXCEL_COLUMNS:,} columns." if too_wide else None
            download(title, stem + suffix, partial(content, suffix), disabled=too_wide, help=why)


def _stem(bench: Bench) -> str:
    return re.sub(r"\W+", "-", bench.project.manifest.title.lower()).strip("-") or "project"
