"""The Features page's own columns and leak guard: what may be learnt from, and what is kept out."""

from functools import partial

import streamlit as st

from lodmine.graph.names import expand
from lodmine.process import insight
from lodmine.process.featuring import Leaks
from lodmine.process.pipeline import Pipeline
from lodmine.ui.bench import Bench
from lodmine.ui.controls import bound, pick_several
from lodmine.ui.offers import offers
from lodmine.ui.stages import link_specs
from lodmine.ui.text import plain


def own_columns(bench: Bench) -> None:
    st.subheader("The table's own columns", anchor=False)
    process = bench.process
    in_use = {process.evaluate.split, *(spec.column for spec in link_specs(bench))}
    free = [name for name in offers(bench, [])["column"] if name not in in_use]
    leaking = bench.need("leaking columns", partial(insight.leaking_columns, columns=free))
    pick_several(
        "Learn from these too, and see whether the graph adds anything",
        process.table.columns,
        [name for name in free if name not in leaking],
        lambda names: bench.edit_section("table", columns=names),
        key="own-columns",
        placeholder="None",
    )
    for note in bench.need("own columns", lambda pipeline: pipeline.own_table.notes):
        st.warning(plain(note))
    for name, evidence in leaking.items():
        _switch(bench, f"the column “{name}”", evidence, name, name in process.leaks.allow, column=True)


def leak_guard(bench: Bench) -> None:
    process = bench.process
    st.subheader("Leak guard", anchor=False)
    bound(
        st.toggle,
        "Keep out what restates the target",
        process.leaks.guard,
        lambda on: bench.edit_section("leaks", guard=on),
        key="guard",
    )
    suspects: Leaks = bench.need("leaks", insight.suspects)
    pipeline: Pipeline = bench.pipeline(peek=True)
    for finding in pipeline.target_findings:
        st.caption(plain(f"{finding.what} is always kept out. {finding.evidence}"))
    for spec in process.graph:
        for leak in suspects.statements.get(spec.name, ()):
            _switch(bench, leak.what, leak.evidence, leak.predicate, pipeline.allows(spec, leak), spec.name)
    if process.leaks.guard and not any(suspects.statements.values()):
        st.caption("Nothing in the graph was found to give the answer away.")


def _switch(
    bench: Bench, what: str, evidence: str, name: str, allowed: bool, graph: str = "", *, column: bool = False
) -> None:
    def save(keep_out: bool) -> None:
        process, prefixes = bench.process, bench.pipeline().prefixes
        others = [each for each in process.leaks.allow if name not in (each, expand(each, prefixes))]
        bench.edit_section("leaks", allow=others if keep_out else [*others, name])
        if column:
            columns = [each for each in process.table.columns if each != name]
            bench.edit_section("table", columns=columns if keep_out else [*columns, name])

    with st.container(gap=None):
        bound(st.toggle, plain(f"Keep out {what}"), not allowed, save, key=f"leak-{graph}-{name}")
        st.caption(plain(evidence))
