"""The Link page's settings: which column, by which method, to which graph."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from lodmine.errors import InputError, plural
from lodmine.linking.links import Links
from lodmine.linking.registry import FOLLOWING, LINKERS
from lodmine.linking.review import suggest_link
from lodmine.process.description import GraphSpec, LinkSpec
from lodmine.process.pipeline import Pipeline
from lodmine.store import digest
from lodmine.table.read import Table
from lodmine.ui.bench import Bench, Halt
from lodmine.ui.controls import action, option_controls, pick
from lodmine.ui.offers import offers
from lodmine.ui.stages import graph_stage, link_specs
from lodmine.ui.text import plain, share


def change_link(bench: Bench, position: int, **changes: Any) -> None:
    specs = list(link_specs(bench))
    specs[position] = specs[position].changed(**changes)
    bench.edit(link=specs)


def offer_first_link(bench: Bench) -> None:
    """Link the likeliest column. Cells go to an endpoint only when the person says so."""
    graph = bench.process.graph[0]
    if not graph.endpoint:
        graph_stage(graph).need(bench)
    spec = bench.need("suggestion", partial(_suggestion, graph=graph))
    if not graph.endpoint:
        bench.edit(link=[spec])
        if bench.process.table.task == "outliers" and spec.method == "iri":
            _link_other_end(bench)
        return
    column = st.selectbox(
        "Column", columns := list(offers(bench, [])["column"]), columns.index(spec.column), width=400
    )
    st.caption(f"Its cells will be sent to {plain(graph.endpoint)}.")
    chosen = spec if column == spec.column else spec.changed(column=column, method="label")
    action(
        "Link this column", partial(bench.edit, link=[chosen]), key="first-link", icon="link", type="primary"
    )
    raise Halt


def _least_used_graph(bench: Bench) -> GraphSpec:
    return min(bench.process.graph, key=[bench.process.graph_of(spec) for spec in link_specs(bench)].count)


def _link_other_end(bench: Bench) -> None:
    """Outliers among rows with two IRIs are wrong links, and those show only when both ends are linked."""
    graph, [first] = _least_used_graph(bench), bench.process.link
    if not graph.endpoint:
        with suppress(InputError):  # there is no other column
            second = _suggestion(bench.pipeline(), graph)
            if second.method == "iri" and second.column != first.column:
                bench.edit(link=[first, second])


def chosen_link(bench: Bench) -> int:
    """The position of the link being worked on, beside the buttons to add and remove one."""
    specs, process = link_specs(bench), bench.process
    titles = [plain(f"{spec.column} → {process.graph_of(spec).name}") for spec in specs]
    if st.session_state.get("link", len(specs)) >= len(specs):
        st.session_state["link"] = 0

    def add() -> None:
        bench.edit(link=[*specs, _suggestion(bench.pipeline(), _least_used_graph(bench))])
        st.session_state["link"] = len(specs)

    with st.container(horizontal=True, vertical_alignment="center"):
        position: int = (
            st.segmented_control(
                "Link",
                range(len(specs)),
                format_func=titles.__getitem__,
                key="link",
                required=True,
                label_visibility="collapsed",
            )
            or 0
        )
        action(
            "Add a link",
            add,
            key="add-link",
            icon="add",
            type="tertiary",
            help="Another column, or another graph.",
        )
        if len(specs) > 1:
            others = [spec for at, spec in enumerate(specs) if at != position]
            action(
                "Remove this link",
                partial(bench.edit, link=others),
                key="remove-link",
                icon="close",
                type="tertiary",
            )
    return position


def settings(bench: Bench, position: int) -> None:
    spec, process = link_specs(bench)[position], bench.process
    linker, change = LINKERS[spec.method], partial(change_link, bench, position)
    known = offers(bench, [process.graph_of(spec)])

    def set_column(name: str) -> None:
        """Names and IRIs need different methods, so the method follows where it must."""
        pipeline = bench.pipeline()
        table = Table(pipeline.table.frame[[name]], pipeline.table.text[[name]])
        _, suggested = suggest_link(table, pipeline.source(process.graph_of(spec)))
        change(column=name)
        if spec.method != FOLLOWING and (suggested == "iri") != (spec.method == "iri"):
            set_method(suggested)

    def set_method(method: str) -> None:
        change(
            method=method,
            **dict.fromkeys(
                spec.options.keys() - (LINKERS[method].options_by_name.keys() - {"service", "address"})
            ),
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        pick("Column", spec.column, known["column"], set_column, key=f"column-{position}")
        if len(process.graph) > 1:
            names = [graph.name for graph in process.graph]
            pick("Graph", spec.graph, names, lambda name: change(graph=name), key=f"graph-{position}")
        methods = {part.name: part.title for part in LINKERS}
        pick("Method", spec.method, methods, set_method, key=f"method-{position}", help=linker.help)
        key = f"link-{position}-{spec.method}"
        option_controls(
            [each for each in linker.options if not each.advanced], spec.options, change, known, key=key
        )
        with st.popover("More", icon=":material/tune:"):
            option_controls(
                [each for each in linker.options if each.advanced], spec.options, change, known, key=key
            )


def tally(bench: Bench, position: int, links: Links) -> None:
    states = links.frame["state"].value_counts()
    linked = int(links.linked.sum())
    others = {
        "unsure": states.get("unsure", 0),
        "not found": states.get("not found", 0) + states.get("empty", 0),
        "corrected by you": states.get("corrected", 0) + states.get("no match", 0),
    }
    rest = "".join(f" <span>· {count:,} {what}</span>" for what, count in others.items() if count)
    st.html(
        f'<div class="lm-tally"><b>{share(linked, len(links))} linked</b><meter value="{linked / len(links)}"></meter>'
        f"{linked:,} of {len(links):,} rows{rest}</div>"
    )
    if links.failed.any():
        reason = links[int(links.failed.argmax())].reason
        st.warning(
            plain(f"The service gave no answer for {plural(int(links.failed.sum()), 'row')}. {reason}")
        )
        action("Ask again for these", partial(_retry, bench, position), key="retry-failed", icon="refresh")
    elif not linked:
        st.error(
            "Nothing was linked. Try another column or method, or check that the graph is about these things."
        )


def _retry(bench: Bench, position: int) -> None:
    pipeline, spec = bench.pipeline(), link_specs(bench)[position]
    pipeline.store.forget(pipeline.found_key(spec))
    bench.jobs.drop_all()


def _suggestion(pipeline: Pipeline, graph: GraphSpec) -> LinkSpec:
    process, table = pipeline.process, pipeline.table
    taken = [spec.column for spec in pipeline.link_specs if process.graph_of(spec) == graph]
    free = [name for name in table.columns if name not in (*taken, process.table.target)]
    if not free:
        raise InputError("No column is left to link: the target cannot be, as it would give the answer away.")
    column, method = pipeline.remember(
        digest("suggestion", pipeline.table_key, pipeline.source_key(graph), free),
        lambda: suggest_link(Table(table.frame[free], table.text[free]), pipeline.source(graph)),
    )
    return LinkSpec(column=column, method=method, graph=graph.name)
