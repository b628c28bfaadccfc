"""The ways in: an example, a saved file, or one of this browser's projects."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PureWindowsPath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.errors import InputError, listing, plural
from lodmine.examples import EXAMPLES, Example
from lodmine.linking.direct import looks_like_iri
from lodmine.process.file import parse_process
from lodmine.process.project import MANIFEST, Project, file_names
from lodmine.process.project_file import SUFFIX
from lodmine.table.read import SUFFIXES, read_table
from lodmine.table.text import decode
from lodmine.ui.bench import Bench
from lodmine.ui.controls import action, download, kept, upload
from lodmine.ui.pages import go_to
from lodmine.ui.text import age, plain
from lodmine.ui.visitor import is_empty

_EXAMPLE_PATIENCE = 2.0
_MOST_LISTED = 30
_SAMPLED_ROWS = 100
# owl:sameAs holds both ways. Sorting the ends puts each data set on one side, however a link was written
# and whether it has http or https.
_SAME_AS = """SELECT DISTINCT ?first ?second WHERE {
  { ?first owl:sameAs ?second } UNION { ?second owl:sameAs ?first }
  FILTER (isIRI(?first) && isIRI(?second))
  BIND (CONCAT(STRAFTER(STR(?first), ":"), " ", STR(?first)) AS ?one)
  BIND (CONCAT(STRAFTER(STR(?second), ":"), " ", STR(?second)) AS ?other)
  FILTER (?one < ?other)
}"""


def follow_example_link(bench: Bench) -> None:
    if name := st.query_params.pop("example", None):
        _open_example(bench, EXAMPLES[name])


def example_cards(bench: Bench) -> None:
    for column, example in zip(st.columns(len(EXAMPLES.names)), EXAMPLES, strict=True):
        with column.container(border=True, height="stretch", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.badge(example.task.capitalize(), color="violet", width="stretch")
                table, name = example.table.read_bytes, f"{example.name}.csv"
                download("Table", name, table, type="tertiary", help=f"Its rows. From {example.credit}.")
            st.markdown(f"**{example.question}**")
            st.caption(example.help)
            st.space("stretch")
            if st.button(
                example.title,
                key=f"example-{example.name}",
                icon=":material/play_arrow:",
                type="primary",
                width="stretch",
                help=f"Data: {example.credit}.",
            ):
                _open_example(bench, example)


def own_table(bench: Bench) -> None:
    st.subheader("Your own table", anchor=False)
    st.markdown("Bring CSV, Excel, Parquet or ARFF. Link it to your RDF files, to DBpedia or to Wikidata.")
    if st.button("New project", icon=":material/add:"):
        bench.open(bench.visitor.empty())
        go_to("data")


def link_check(bench: Bench) -> None:
    st.subheader("Your links, checked", anchor=False)
    label = (
        "RDF files about both ends. The links are their `owl:sameAs` between IRIs, or a table's two columns"
    )
    upload(label, partial(_check_links, bench), key="link-files", several=True)
    if st.session_state.pop("checking", False):
        bench.run()
        go_to("results")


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


def _check_links(bench: Bench, files: list[UploadedFile]) -> None:
    tables = [file for file in files if file.name.lower().removesuffix(".gz").endswith(SUFFIXES)]
    graphs = [file for file in files if file not in tables]
    if not graphs or len(tables) > 1:
        raise InputError("Choose the RDF files about both ends, and at most one table of links, in one go.")
    project = bench.visitor.empty()
    rows = {"path": kept(project, tables)[0]} if tables else {"query": _SAME_AS}
    graph = {"files": kept(project, graphs), "exclude": ["owl:sameAs"] * (not tables)}
    ends = ["first", "second"]
    if tables:
        text = read_table(project.inside(rows["path"])).text.head(_SAMPLED_ROWS)
        ends = [name for name in text if any(looks_like_iri(cell, {}) for cell in text[name])]
        if len(ends) != 2:
            raise InputError(
                f'"{tables[0].name}" has {plural(len(ends), "column")} of IRIs, and links have two ends. '
                'For any other table, press "New project".'
            )
    bench.open(project)
    bench.edit(
        table=rows | {"task": "outliers"},
        graph=[graph],
        link=[{"column": name, "method": "iri"} for name in ends],
    )
    project.update(title=f"Check of {(tables or graphs)[0].name}")
    st.session_state["checking"] = True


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
