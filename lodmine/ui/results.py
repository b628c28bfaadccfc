"""The Results page: the verdict, the grid, and a closer look at one cell."""

import difflib
from functools import lru_cache

import pandas as pd
import streamlit as st

from lodmine.charts.predictions import close_look
from lodmine.charts.scores import direction, rank_bars, score_bars, sweep_map
from lodmine.evaluation import views
from lodmine.evaluation.cells import CellResult
from lodmine.evaluation.metrics import metrics_for
from lodmine.evaluation.registry import METRICS, Metric
from lodmine.evaluation.results import Results
from lodmine.export.report import ODDEST, table_html, tables
from lodmine.export.score_table import ScoreTable
from lodmine.features.registry import STRATEGIES
from lodmine.graph.names import short_name
from lodmine.process.description import Process
from lodmine.process.pipeline import Pipeline
from lodmine.process.project import Record
from lodmine.store import digest
from lodmine.table.cells import distinct_names
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import action, chart, pick
from lodmine.ui.outlier_panel import oddest_rows, ranked_rows
from lodmine.ui.text import age, callout, plain

# Results never change, so a click that asks for the same figure need not draw it again.
_score_bars = lru_cache(maxsize=8)(score_bars)
_close_look = lru_cache(maxsize=8)(close_look)


@lru_cache(maxsize=8)
def _score_table(results: Results, metric: Metric) -> str:
    return ScoreTable.of(results, metric).html()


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
    with st.container(border=True, gap="xsmall"):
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
        if said := _strategy_effect(results, metric):
            st.markdown(plain(said))
        st.caption(f"{direction(metric)}: {metric.help[0].lower()}{metric.help[1:]}")
        chart(_score_bars(results, metric), "bars")
    left, right = st.columns([3, 2], border=True)
    with left:
        st.subheader("All scores", anchor=False)
        st.html(_score_table(results, metric))
    with right:
        if len(ranks := views.strategy_ranks(results, metric)):
            st.subheader("Strategies overall", anchor=False)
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


@lru_cache(maxsize=8)
def _strategy_effect(results: Results, metric: Metric) -> str:
    """The feature set and learner under which the strategies lie farthest apart."""
    scored = views.grid(results, metric).dropna(subset="mean")
    contests = [cells for _, cells in scored.groupby(["features", "learner"]) if len(cells) > 1]
    widest = max(contests, key=lambda cells: cells["mean"].max() - cells["mean"].min(), default=None)
    if widest is None:
        return ""
    best, *_, worst = widest.sort_values("mean", ascending=not metric.higher_is_better).itertuples()
    if metric.text(best.mean) == metric.text(worst.mean):
        return "The strategy makes no difference here."
    first, last = (
        f"{metric.text(each.mean)} with {STRATEGIES[each.strategy].title}" for each in (best, worst)
    )
    return (
        f"The strategy matters most to {best.learner_title} on {best.features_title}: "
        f"{metric.title} {first}, but {last}."
    )


def notes(results: Results) -> None:
    st.subheader("About this run", anchor=False)
    if len(results.judged):
        st.caption(plain(f"{len(results.target):,} rows, with scores from {results.protocol}."))
    else:
        st.caption(
            "To learn which combination ranks best, bring the rows as a table with a column that marks some as "
            "wrong or right, and choose it on the Data page."
        )
    if results.verdict.best:
        best = results.scores_of(results.metric).iloc[results.cells.index(results.verdict.best)]
        said = (
            f"The best combination scored {results.metric.text(best['mean'])}. Picking the best of many flatters "
            "it, which the estimate above corrects."
        )
        if not pd.isna(best.get("mean_unlinked")):
            linked, unlinked = (results.metric.text(best[f"mean_{side}"]) for side in ("linked", "unlinked"))
            said += f" On linked rows it scored {linked}, and on unlinked ones {unlinked}."
        st.caption(plain(said))
    for note in results.notes:
        st.caption(plain(note))


def pick_cell(bench: Bench, results: Results, key: str) -> CellResult:
    """The choice holds on all pages, so that the model that is applied is the one that was looked at."""
    ranked, metric = results.ranked, results.metric
    means = dict(zip(results.cells, results.scores_of(metric)["mean"], strict=True))
    by_name = {result.cell.name: result for result in ranked}
    titles = {
        name: f"{result.cell.title} — {metric.title} {metric.text(means[result])}"
        if len(results.judged)
        else result.cell.title
        for name, result in by_name.items()
    }
    chosen = bench.project.manifest.combination
    chosen = pick(
        "Combination",
        chosen if chosen in by_name else ranked[0].cell.name,
        titles,
        lambda name: bench.project.update(combination=name),
        key=key,
        label_visibility="collapsed",
        width=560,
    )
    return by_name[chosen]


@st.fragment
def closer(bench: Bench, process: Process, results: Results) -> None:
    with st.container(border=True), part():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("A closer look", anchor=False, width="stretch")
            result = pick_cell(bench, results, "closer")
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
            oddest_rows(bench, process, ranked_rows(results, (result,)), key="closer kinds")


def _positive(results: Results) -> int:
    target = results.target
    if target.task != "classification":
        return target.positive
    titles = distinct_names(f"Curves for {short_name(name)}" for name in target.classes)
    return titles.index(
        st.selectbox("Class", titles, target.positive, label_visibility="collapsed", width=240)
    )


def further_tables(bench: Bench, run: Record, results: Results) -> None:
    def make(pipeline: Pipeline) -> dict[str, pd.DataFrame]:
        found = pipeline.remember(digest("tables", run.file, run.process), lambda: tables(pipeline, results))
        return {title: frame for title, frame in found.items() if title != ODDEST}  # the closer look has it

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
                st.html(_score_table(each, metric if metric in metrics_for(each.target) else each.metric))
        changes = difflib.unified_diff(
            other.process.splitlines(), run.process.splitlines(), "then", "now", lineterm=""
        )
        st.code("\n".join(changes) or "The process is the same; the endpoint was asked anew.", "diff")
