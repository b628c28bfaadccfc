"""The ways in: an example, a saved file, or one of this browser's projects."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PureWindowsPath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.errors import InputError, listing
from lodmine.examples import EXAMPLES, Example
from lodmine.process.file import parse_process
from lodmine.process.project import MANIFEST, Project, file_names
from lodmine.process.project_file import SUFFIX
from lodmine.table.text import decode
from lodmine.ui.bench import Bench
from lodmine.ui.controls import action, upload
from lodmine.ui.pages import go_to
from lodmine.ui.text import age, plain
from lodmine.ui.visitor import is_empty

_EXAMPLE_PATIENCE = 2.0
_MOST_LISTED = 30


def follow_example_link(bench: Bench) -> None:
    if name := st.query_params.pop("example", None):
        _open_example(bench, EXAMPLES[name])


def example_cards(bench: Bench) -> None:
    for column, example in zip(st.columns(len(EXAMPLES.names)), EXAMPLES, strict=True):
        with column.container(border=True, height="stretch"):
            st.badge(example.task.capitalize(), color="violet")
            st.subheader(example.question, anchor=False)
            st.markdown(example.help)
            st.caption(example.credit)
            st.space("stretch")
            if st.button(
                f"Open “{example.title}”",
                key=f"example-{example.name}",
                icon=":material/play_arrow:",
                type="primary",
            ):
                _open_example(bench, example)


def own_table(bench: Bench) -> None:
    st.subheader("Your own table", anchor=False)
    st.markdown("Bring CSV, Excel, Parquet or ARFF. Link it to your RDF files, to DBpedia or to Wikidata.")
    if st.button("New project", icon=":material/add:"):
        bench.open(bench.visitor.empty())
        go_to("data")


def saved_file(bench: Bench) -> None:
    st.subheader("A saved project", anchor=False)
    label = f"A {SUFFIX} file, or a process file (.toml) together with the files that it names"
    upload(label, partial(_open_files, bench), key="project-file", several=True)
    if st.session_state.pop("opened", False):
        _resume(bench, bench.project)


def project_list(bench: Bench) -> None:
    projects = [project for project in bench.visitor.projects() if not is_empty(project)]
    if projects:
        st.subheader("Your projects", anchor=False)
        st.caption("Each is saved as you work, on this server and for this browser.")
    for project in projects if st.session_state.get("all-projects") else projects[:_MOST_LISTED]:
        name = project.folder.name
        used = datetime.fromtimestamp((project.folder / MANIFEST).stat().st_mtime, UTC)
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            state = "open now" if project.folder == bench.project.folder else age(used)
            st.markdown(f"**{plain(project.manifest.title)}** &nbsp; :gray[{state}]", width="stretch")
            if st.button("Open", key=f"open-{name}"):
                _resume(bench, project)
            with st.popover("Delete", type="tertiary", key=f"ask-{name}"):
                action(
                    "Delete for good",
                    partial(bench.visitor.delete, project),
                    key=f"delete-{name}",
                    icon="delete",
                )
    if len(projects) > _MOST_LISTED:
        st.toggle("Show older ones", key="all-projects")


def _open_example(bench: Bench, example: Example) -> None:
    bench.open(bench.visitor.example(example))
    run = bench.project.run
    if not (run and bench.project.is_current(run)):
        bench.run().wait(_EXAMPLE_PATIENCE)
    go_to("results")


def _resume(bench: Bench, project: Project) -> None:
    bench.open(project)
    go_to("results" if project.run else "data")


def _open_files(bench: Bench, files: list[UploadedFile]) -> None:
    by_name = {file.name: file for file in files}
    first = next((file for file in files if file.name.lower().endswith((SUFFIX, ".toml"))), None)
    if first is None:
        raise InputError(f'Choose a {SUFFIX} or .toml file. To start from a table, press "New project".')
    if first.name.lower().endswith(SUFFIX):
        bench.open(bench.visitor.open(first))
    else:
        process = parse_process(decode(first.getvalue(), first.name), first.name, Path())
        paths = {path: PureWindowsPath(path).name for path in file_names(process)}
        if len(set(paths.values())) < len(paths):
            raise InputError(f'"{first.name}" names two files alike. Rename one, there and on disk.')
        if absent := [name for name in paths.values() if name not in by_name]:
            raise InputError(f'"{first.name}" also needs {listing(absent)}. Choose them all in one go.')
        bench.open(
            bench.visitor.adopt(Path(first.name).stem, process, lambda path: by_name[paths[path]].getvalue())
        )
    st.session_state["opened"] = True
