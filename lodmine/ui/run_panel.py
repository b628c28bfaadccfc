"""A run on the pages: what it will do, where it goes, its button, and its progress."""

from collections.abc import Sequence

import streamlit as st

from lodmine.errors import plural
from lodmine.evaluation.cells import Cell
from lodmine.evaluation.results import Results
from lodmine.export.score_table import ScoreTable
from lodmine.hosting import is_shared
from lodmine.ui.bench import RUN, Bench, Halt, watch
from lodmine.ui.controls import bound
from lodmine.ui.pages import go_to
from lodmine.ui.text import plain

_RUN_PATIENCE = 0.4


def run_button(bench: Bench) -> None:
    job = bench.jobs.get(RUN)
    if st.button(
        "Run", type="primary", icon=":material/play_arrow:", disabled=bool(job and job.running), width=140
    ):
        st.session_state["watching"] = bench.run()
        st.session_state["watching"].wait(_RUN_PATIENCE)
        st.rerun()


def follow_run(bench: Bench, *, then_results: bool = False) -> None:
    """While a run goes on, show it and halt. Afterwards, say if it failed."""
    job = bench.jobs.get(RUN)
    if job is None:
        return
    if job.running:
        watch(RUN, job, _so_far)
        raise Halt
    if job.error and job.token == bench.process:
        (st.info if job.cancelled else st.error)(plain(job.error))
        if job.so_far:
            with st.expander("The combinations that were finished"):
                _so_far(job.so_far)
    if st.session_state.pop("watching", None) is job and not job.error and then_results:
        go_to("results")


def plan_summary(bench: Bench) -> None:
    protocol = bench.need("protocol", lambda pipeline: pipeline.protocol)
    rows = plural(len(protocol.problem.target), "row")
    if bench.process.features:
        cells = bench.need("plan", lambda pipeline: pipeline.cells)
        what = f"**{plural(len(cells) - 1, 'combination')}** of feature set, strategy and learner"
    else:
        what = "**Auto** will pick the feature sets. They"
    st.markdown(
        f"{what} will be compared with the baseline on {rows}, with scores from {plain(protocol.title)}."
    )
    for note in protocol.notes:
        st.caption(plain(note))


def _so_far(state: tuple[Results, Sequence[Cell]]) -> None:
    results, planned = state
    if len(results.judged):
        st.html(ScoreTable.of(results, results.metric, planned).html())


def scheduler(bench: Bench) -> None:
    """Where the grid runs. It belongs to the machine, so it is no part of the process."""
    if is_shared():
        if bench.scheduler:
            st.caption("Runs go to this server's cluster.")
        return
    with st.expander("Run on a cluster", expanded=bool(bench.scheduler)):
        bound(
            st.text_input,
            "Dask scheduler",
            bench.scheduler or "",
            lambda address: st.session_state.update(scheduler=address.strip()),
            key="scheduler-address",
            placeholder="tcp://127.0.0.1:8786",
            help="The address that `dask scheduler` prints. Left empty, the run stays on this machine.",
        )
