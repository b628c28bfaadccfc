"""The Results page: the verdict, the grid, and a closer look at one cell."""

import difflib
from functools import lru_cache

import pandas as pd
import streamlit as st

from lodmine.charts.predictions import close_look
from lodmine.charts.scores import rank_bars, score_bars, sweep_map
from lodmine.evaluation import views
from lodmine.evaluation.cells import CellResult
from lodmine.evaluation.metrics import metrics_for
from lodmine.evaluation.registry import METRICS, Metric
from lodmine.evaluation.results import Results
from lodmine.export.report import ODDEST, table_html, tables
from lodmine.export.score_table import ScoreTable
from lodmine.graph.names import short_name
from lodmine.process.pipeline import Pipeline
from lodmine.process.project import Record
from lodmine.table.cells import distinct_names
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import action, chart
from lodmine.ui.text import age, callout, plain

_MOST_OUTLIERS = 1_000

# Results never change, so a click that asks for the same figure need not draw it again.
_score_bars = lru_cache(maxsize=8)(score_bars)
_close_look = lru_cache(maxsize=8)(close_look)


def staleness(bench: Bench, run: Record) -> None:
    if not bench.project.is_current(run):
        with st.container(horizontal=True, vertical_alignment="center"):
            cause = "An endpoint was asked anew" if run.stale else "The process has changed"
            st.warning(f"{cause} since this run, so what follows is out of date.", icon=":material/history:")
            action("Run again", bench.run, key="run-again", icon="play_arrow", type="primary")


def verdict(results: Results) -> None:
    callout(results.verdict.sentence, results.verdict.details)
    for failure in results.failures:
        st.warning(plain(failure))
    if results.findings:
        kept_out = ", ".join(finding.what for finding in results.findings)
        st.caption(
            f":material/shield: Kept out, as giving the answer away: {plain(kept_out)}. The Features "
            "page has the evidence."
        )


def grid(results: Results) -> Metric:
    suitable = [metric.name for metric in metrics_for(results.target)]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Side by side", anchor=False, width="stretch")
            name = st.segmented_control(
                "Metric",
                suitable,
                default=results.metric.name,
                required=True,
                key=f"shown-{results.metric.name}",
                format_func=lambda name: METRICS[name].title,
                label_visibility="collapsed",
            )
        metric = METRICS[name or results.metric.name]
        chart(_score_bars(results, metric), "bars")
        st.caption(f"{metric.title}: {metric.help[0].lower()}{metric.help[1:]}")
    left, right = st.columns([3, 2], border=True)
    with left:
        st.subheader("All scores", anchor=False)
        st.html(ScoreTable.of(results, metric).html())
    with right:
        if len(ranks := views.strategy_ranks(results, metric)):
            st.subheader("Strategies over the whole grid", anchor=False)
            chart(rank_bars(ranks), "ranks")
            st.caption("Each is ranked against the others under every feature set and learner.")
        if sweeps := {sweep.title: sweep for sweep in views.sweeps(results, metric)}:
            st.subheader("Sweeps", anchor=False)
            chart(
                sweep_map(sweeps[st.selectbox("Sweep", list(sweeps), label_visibility="collapsed")], metric),
                "sweep",
            )
        notes(results)
    return metric


def notes(results: Results) -> None:
    st.subheader("About this run", anchor=False)
    st.caption(plain(f"{len(results.target):,} rows, with scores from {results.protocol}."))
    if results.verdict.best:
        best = results.scores_of(results.metric).iloc[results.cells.index(results.verdict.best)]
        said = (
            f"The best cell scored {results.metric.text(best['mean'])}. Picking the best of many flatters "
            "it, which the estimate above corrects."
        )
        if not pd.isna(best.get("mean_unlinked")):
            linked, unlinked = (results.metric.text(best[f"mean_{side}"]) for side in ("linked", "unlinked"))
            said += f" On linked rows it scored {linked}, and on unlinked ones {unlinked}."
        st.caption(plain(said))
    for note in results.notes:
        st.caption(plain(note))


def pick_cell(results: Results, key: str) -> CellResult:
    ranked, metric = results.ranked, results.metric
    means = dict(zip(results.cells, results.scores_of(metric)["mean"], strict=True))
    titles = [
        f"{result.cell.title} — {metric.title} {metric.text(means[result])}"
        if len(results.judged)
        else result.cell.title
        for result in ranked
    ]
    return ranked[
        titles.index(st.selectbox("Combination", titles, key=key, label_visibility="collapsed", width=560))
    ]


def closer(results: Results) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("A closer look", anchor=False, width="stretch")
            result = pick_cell(results, "closer")
            positive = _positive(results)
        figures = _close_look(results, result, positive) if len(results.judged) else {}
        for column, (title, figure) in zip(
            st.columns(len(figures)) if figures else (), figures.items(), strict=True
        ):
            with column:
                st.markdown(f"**{title}**")
                chart(figure, title)
        if results.target.task == "outliers":
            st.markdown("**The oddest rows first**")
            ranking(views.outliers(results, [result]))


def _positive(results: Results) -> int:
    target = results.target
    if target.task != "classification":
        return target.positive
    titles = distinct_names(f"Curves for {short_name(name)}" for name in target.classes)
    return titles.index(
        st.selectbox("Class", titles, target.positive, label_visibility="collapsed", width=240)
    )


def ranking(frame: pd.DataFrame) -> None:
    shown = frame.head(_MOST_OUTLIERS).rename(columns=str.capitalize)
    bar = st.column_config.ProgressColumn(
        format="%.3g", min_value=0, max_value=max(float(shown["Score"].max()), 1e-9), color="violet"
    )
    st.dataframe(shown, hide_index=True, placeholder="", column_config={"Score": bar})


def further_tables(bench: Bench, run: Record, results: Results) -> None:
    def make(pipeline: Pipeline) -> dict[str, pd.DataFrame]:
        found = tables(pipeline, results)
        return {
            title: frame for title, frame in found.items() if title != ODDEST
        }  # the closer look has all rows

    with part():
        for title, frame in bench.need("tables", make, run, bench.project.read(run.process)).items():
            with st.container(border=True):
                st.subheader(title, anchor=False)
                st.html(table_html(frame))


def earlier_runs(bench: Bench, run: Record, metric: Metric) -> None:
    earlier = [other for other in reversed(bench.project.manifest.runs) if other != run]
    if not earlier:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Beside another run", anchor=False, width="stretch")
            titles = [
                f"Run {len(earlier) - at}, of {other.time:%d %b %Y, %H:%M} UTC"
                for at, other in enumerate(earlier)
            ]
            chosen = st.selectbox(
                "Run",
                titles,
                None,
                placeholder="Choose an earlier run",
                label_visibility="collapsed",
                width=560,
            )
        if chosen is None:
            return
        other = earlier[titles.index(chosen)]
        for column, record, title in zip(
            st.columns(2), (run, other), ("This run", f"The run of {age(other.time)}"), strict=True
        ):
            with column:
                each = bench.project.results(record)
                st.markdown(f"**{title}**")
                st.caption(plain(each.verdict.sentence))
                st.html(
                    ScoreTable.of(each, metric if metric in metrics_for(each.target) else each.metric).html()
                )
        changes = difflib.unified_diff(
            other.process.splitlines(), run.process.splitlines(), "then", "now", lineterm=""
        )
        st.code("\n".join(changes) or "The process is the same; the endpoint was asked anew.", "diff")
