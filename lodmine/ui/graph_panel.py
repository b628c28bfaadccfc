"""The Data page's right half: the graphs, from files, an example or an endpoint."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.examples import FOLDER
from lodmine.graph.names import compact
from lodmine.graph.summary import Use
from lodmine.process.description import GraphSpec, Process
from lodmine.sources.credentials import Credentials
from lodmine.sources.presets import PRESETS
from lodmine.table.cells import distinct_names
from lodmine.ui.bench import Bench, allowed_addresses, part, permit
from lodmine.ui.controls import action, bound, kept, pick, pick_several, upload
from lodmine.ui.offers import offers
from lodmine.ui.stages import graph_stage
from lodmine.ui.text import age, plain

_EXAMPLE_GRAPHS = {"geonames": "GeoNames: countries and cities", "cldr": "Unicode CLDR: territories"}
_FORMATS = "Turtle, N3, N-Triples, N-Quads, TriG, RDF/XML or JSON-LD; plain or compressed"


def show(bench: Bench) -> None:
    graphs = bench.process.graph
    st.subheader("Graphs" if len(graphs) > 1 else "Graph", anchor=False)
    if not graphs:
        _add(bench)
        return
    places = st.tabs([plain(spec.name) for spec in graphs]) if len(graphs) > 1 else [st.container()]
    for place, spec in zip(places, graphs, strict=True):
        with place, part():
            _graph(bench, spec)
    with st.expander("Add another graph", icon=":material/add:"):
        _add(bench)


def _add(bench: Bench) -> None:
    def add(name: str, **origin: Any) -> None:
        def change(process: Process) -> Process:
            unique = distinct_names([*(spec.name for spec in process.graph), name])[-1]
            links = [link.changed(graph=process.graph_of(link).name) for link in process.link]
            return process.changed(graph=[*process.graph, {"name": unique, **origin}], link=links)

        bench.project.edit(change)

    def add_files(files: list[UploadedFile]) -> None:
        add(files[0].name.partition(".")[0] or "graph", files=kept(bench.project, files))

    def add_example(name: str) -> None:
        path = FOLDER / "graphs" / f"{name}.ttl.gz"
        add(name, files=[bench.project.add_file(path.name, path.read_bytes())])

    def add_endpoint(address: str | None) -> None:
        if address and all(spec.endpoint != address.strip() for spec in bench.process.graph):
            permit(address)
            bench.pipeline().endpoint(GraphSpec(endpoint=address))  # refuses what is no address
            add(address if address in PRESETS else "endpoint", endpoint=address.strip())

    files, endpoint, example = st.tabs(["RDF files", "SPARQL endpoint", "Example"])
    with files:
        upload(_FORMATS, add_files, key="graph-files", several=True)
    with endpoint:
        allowed = allowed_addresses()
        for preset in PRESETS:
            if allowed is None or preset.address in allowed:
                action(
                    preset.title,
                    partial(add_endpoint, preset.name),
                    key=f"add-{preset.name}",
                    icon="public",
                    help=preset.help,
                )
        if allowed is None:
            bound(
                st.text_input,
                "Or any address",
                "",
                add_endpoint,
                key="address",
                placeholder="https://example.org/sparql",
            )
        else:
            pick(
                "Offered on this server",
                None,
                allowed,
                add_endpoint,
                key="offered",
                placeholder="Choose one" if allowed else "None",
            )
    with example:
        for name, title in _EXAMPLE_GRAPHS.items():
            action(title, partial(add_example, name), key=f"add-{name}", icon="hub")


def _change(bench: Bench, spec: GraphSpec, **changes: Any) -> None:
    _edit(bench, spec, lambda graph: graph.changed(**changes))


def _edit(bench: Bench, spec: GraphSpec, change: Callable[[GraphSpec], GraphSpec]) -> None:
    bench.edit(graph=[change(each) if each.name == spec.name else each for each in bench.process.graph])


def _remove(bench: Bench, spec: GraphSpec) -> None:
    process = bench.process
    links = [link for link in process.link if process.graph_of(link).name != spec.name]
    bench.edit(graph=[each for each in process.graph if each.name != spec.name], link=links)


def _graph(bench: Bench, spec: GraphSpec) -> None:
    if spec.endpoint:
        _endpoint(bench, spec)
    else:
        _files(bench, spec)
    summary = graph_stage(spec).need(bench)
    if spec.endpoint:
        _cache_age(bench, spec)
    source = bench.pipeline(peek=True).source(spec)
    for note in getattr(source, "notes", ()):
        st.caption(f":material/info: {plain(note)}")
    if summary.triples == 0:
        st.warning("This graph has no triples. Check the file, or the endpoint's default graph.")
    classes, predicates = st.tabs(["Classes", "Predicates"])
    with classes:
        _uses(summary.classes, "Instances", source.prefixes)
    with predicates:
        _uses(summary.predicates, "Triples", source.prefixes)
    if summary.partial:
        st.caption("The endpoint is too large to count, so these come from a sample.")
    pick_several(
        "Predicates to leave out",
        spec.exclude,
        offers(bench, [spec])["predicate"],
        lambda names: _change(bench, spec, exclude=names),
        key=f"exclude-{spec.name}",
        placeholder="None",
        accept_new_options=True,
        help="They never become features. What restates the target is found and left out for you.",
    )


def _files(bench: Bench, spec: GraphSpec) -> None:
    def add(files: list[UploadedFile]) -> None:
        _change(bench, spec, files=list(dict.fromkeys([*spec.files, *kept(bench.project, files)])))

    upload("More files for this graph", add, key=f"more-{spec.name}", several=True)
    for path in spec.files:
        others = [other for other in spec.files if other != path]
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/hub: **{plain(PurePath(path).name)}**", width="stretch")
            remove = partial(_change, bench, spec, files=others) if others else partial(_remove, bench, spec)
            warning = (
                None
                if others
                else "This removes the graph and its links. To swap the file, add the new one first."
            )
            action(
                "Remove",
                remove,
                key=f"remove-{spec.name}-{path}",
                icon="close",
                type="tertiary",
                help=warning,
            )
    if spec.saved_from:
        st.caption(f"This is the part of {plain(spec.saved_from)} that the project needed.")
        live = partial(_edit, bench, spec, GraphSpec.live)
        action("Use the live endpoint", live, key=f"live-{spec.name}", icon="public")


def _endpoint(bench: Bench, spec: GraphSpec) -> None:
    def move(address: str) -> None:
        bench.pipeline().endpoint(
            spec.changed(endpoint=address)
        )  # refuses what is no address, or not allowed
        _change(bench, spec, endpoint=address.strip())

    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(st.text_input, "Endpoint", spec.endpoint, move, key=f"endpoint-{spec.name}")
        with st.popover("Settings", icon=":material/tune:"):
            bound(
                st.text_input,
                "Default graph",
                spec.default_graph or "",
                lambda iri: _change(bench, spec, default_graph=iri.strip() or None),
                key=f"default-{spec.name}",
            )
            _sign_in(bench, spec)
        action(
            "Remove", partial(_remove, bench, spec), key=f"remove-{spec.name}", icon="close", type="tertiary"
        )


def _cache_age(bench: Bench, spec: GraphSpec) -> None:
    def refresh() -> None:
        bench.pipeline().endpoint(spec).refresh()
        bench.project.update(
            runs=tuple(run.model_copy(update={"stale": True}) for run in bench.project.manifest.runs)
        )
        bench.jobs.drop_all()

    if fetched := bench.pipeline().endpoint(spec).fetched_at:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Its answers are cached; the oldest came {age(fetched)}.", width="stretch")
            action("Refresh", refresh, key=f"refresh-{spec.name}", icon="refresh", type="tertiary")


def _sign_in(bench: Bench, spec: GraphSpec) -> None:
    st.text_input("User", key=f"user-{spec.name}", placeholder="Empty for a token")
    st.text_input("Password or token", type="password", key=f"secret-{spec.name}")

    def sign_in() -> None:
        user, secret = st.session_state[f"user-{spec.name}"], st.session_state[f"secret-{spec.name}"]
        bench.credentials[spec.endpoint or ""] = (
            Credentials(user=user, password=secret) if user else Credentials(token=secret)
        )
        bench.jobs.drop_all()

    action("Sign in", sign_in, key=f"sign-in-{spec.name}", icon="key")
    st.caption(
        "Signed in."
        if spec.endpoint in bench.credentials
        else "Kept in memory until this tab closes, and never saved."
    )


def _uses(uses: Sequence[Use], counted: str, prefixes: Mapping[str, str]) -> None:
    if not uses:
        st.caption("None are stated.")
        return
    frame = pd.DataFrame(
        [(use.label, compact(use.iri, prefixes), use.count) for use in uses], columns=["Name", "IRI", counted]
    )
    bar = st.column_config.ProgressColumn(
        format="localized", min_value=0, max_value=uses[0].count, color="violet"
    )
    st.dataframe(frame, hide_index=True, height=min(320, 36 * len(uses) + 38), column_config={counted: bar})
