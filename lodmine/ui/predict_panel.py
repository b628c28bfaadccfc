"""The Apply page's predictions for new rows, from a file or typed in."""

import csv
from functools import partial
from pathlib import Path, PurePath

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.errors import listing, plural
from lodmine.process import apply
from lodmine.process.description import TableSpec
from lodmine.process.inputs import READING_KEYS
from lodmine.process.pipeline import Pipeline
from lodmine.process.project import Project
from lodmine.table.read import Table, read_table
from lodmine.ui.apply_panel import file_stem, table_downloads
from lodmine.ui.bench import Bench
from lodmine.ui.controls import action, bound, kept, upload
from lodmine.ui.reading import reading_controls
from lodmine.ui.results import pick_cell, staleness
from lodmine.ui.text import plain

_PREVIEW_ROWS = 500


def show(bench: Bench) -> None:
    st.subheader("Predict new rows", anchor=False)
    run, results = bench.last_run()
    staleness(bench, run)
    process = bench.project.read(run.process)
    cell = pick_cell(bench, results, "applied").cell
    if results.verdict.best and not results.verdict.beats_baseline:
        st.warning(
            "The clusters overlap, so a new row's cluster is only a rough guide."
            if results.target.task == "clustering"
            else "Nothing beat the baseline beyond chance in this run, so do not rely on these predictions."
        )
    needed = [spec.column for spec in process.link] + list(process.table.columns) * cell.features.columns
    rows, graphs = _bring_new_rows(bench.project, list(dict.fromkeys(needed)))
    if not rows:
        return

    reading = _reading(bench.project).model_dump(include=READING_KEYS)

    def predict(pipeline: Pipeline) -> tuple[Table, pd.DataFrame]:
        new = read_table(rows, **reading)
        return new, apply.predict(pipeline, cell, new, graphs)

    about = process, cell.name, rows, reading, graphs
    new, frame = bench.outcome("predictions", bench.start("predictions", predict, about, process))
    for note in new.notes:
        st.caption(plain(note))
    unlinked = frame[~frame["linked"]]
    if len(unlinked):
        first = bench.pipeline(process).link_specs[0].column
        cells = listing((cell[:40] for cell in new.text[new.column(first)][unlinked.index]), 8)
        st.warning(
            plain(
                f"{plural(len(unlinked), 'row')} of {len(frame):,} did not link ({cells}), so the graph adds "
                "nothing to the prediction there. Check the spelling, or add RDF files that describe them."
            )
        )
    st.dataframe(frame.head(_PREVIEW_ROWS), hide_index=True, placeholder="")
    table_downloads(f"{file_stem(bench)}-predictions", frame, frame.shape[1], new)


def _reading(project: Project) -> TableSpec:
    return TableSpec.of(project.manifest.new_reading)


def _bring_new_rows(project: Project, needed: list[str]) -> tuple[Path | None, list[Path]]:
    manifest = project.manifest

    def take_graphs(files: list[UploadedFile]) -> None:
        project.update(new_graphs=(*manifest.new_graphs, *kept(project, files)))

    def take_typed(text: str) -> None:
        if cells := [cell.strip() for cell in text.split(";") if cell.strip()]:
            content = pd.DataFrame({needed[0]: cells}).to_csv(index=False, quoting=csv.QUOTE_ALL)
            project.update(new_rows=project.add_file("typed.csv", content.encode()), new_reading={})

    def read_otherwise(**changes: str | int | None) -> None:
        project.update(new_reading=project.manifest.new_reading | changes)

    if len(needed) == 1:
        label = plain(f"Type a {needed[0]}, or several with ; between them")
        bound(st.text_input, label, "", take_typed, key="typed-rows", width=560)
    left, right = st.columns(2)
    with left:
        upload(
            plain(f"A table of new rows, with {listing(needed)}") if needed else "A table of new rows",
            lambda files: project.update(new_rows=kept(project, files)[0], new_reading={}),
            key="new-rows",
        )
    with right:
        upload("RDF files about them, if the graph lacks them", take_graphs, key="new-graphs", several=True)
    if names := [PurePath(path).name for path in (manifest.new_rows, *manifest.new_graphs) if path]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{plain(', '.join(names))}**", width="stretch")
            if manifest.new_rows:
                reading_controls(
                    project.inside(manifest.new_rows), _reading(project), read_otherwise, key="new"
                )
            clear = partial(project.update, new_rows=None, new_graphs=())
            action("Clear", clear, key="clear-new", icon="close", type="tertiary")
    return project.inside(manifest.new_rows) if manifest.new_rows else None, list(
        map(project.inside, manifest.new_graphs)
    )
