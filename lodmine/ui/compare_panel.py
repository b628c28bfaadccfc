"""The Compare page: the choice of learners, and of how to test them."""

from functools import partial
from typing import Any

import streamlit as st

from lodmine.evaluation.metrics import metrics_for, usual_metric
from lodmine.evaluation.registry import METRICS
from lodmine.evaluation.target import Target
from lodmine.learners.registry import LEARNERS
from lodmine.options import Task
from lodmine.process.description import EvaluateSpec, LearnerSpec
from lodmine.ui.bench import Bench, Halt, part
from lodmine.ui.controls import bound, option_controls, pick
from lodmine.ui.offers import offers
from lodmine.ui.pages import page

_PROTOCOLS = {"folds": "Cross-validation", "holdout": "Holdout", "split": "Fixed split", "order": "By time"}


def usable_target(bench: Bench) -> Target:
    """The target, or else a halt with the controls that can put it right."""
    with part():
        return bench.need("target", lambda pipeline: pipeline.target)
    if bench.process.table.min_count > 1:
        rare_values(bench)
    st.page_link(page("data"), label="Go to Data")
    raise Halt


def learners(bench: Bench, task: Task) -> None:
    st.subheader("Learners", anchor=False)
    chosen = bench.process.evaluate.learners

    def tick(name: str, ticked: bool) -> None:
        others = [spec for spec in bench.process.evaluate.learners if spec.name != name]
        bench.edit_section("evaluate", learners=[*others, *[LearnerSpec(name=name)] * ticked])

    def change(position: int, **changes: Any) -> None:
        specs = list(bench.process.evaluate.learners)
        specs[position] = specs[position].changed(**changes)
        bench.edit_section("evaluate", learners=specs)

    if not chosen:
        st.caption("With none ticked, each feature set gets the learners that suit it.")
    for learner in LEARNERS:
        positions = [at for at, spec in enumerate(chosen) if spec.name == learner.name]
        if task not in learner.tasks and not positions:
            continue
        with st.container(gap=None):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                bound(
                    st.checkbox,
                    learner.title,
                    bool(positions),
                    partial(tick, learner.name),
                    key=f"learner-{learner.name}",
                    width="stretch",
                )
                for at in positions if learner.options else ():
                    with st.popover(
                        "Options", type="tertiary", key=f"learner-options-{learner.name}-{at}", size="small"
                    ):
                        option_controls(
                            learner.options,
                            chosen[at].options,
                            partial(change, at),
                            {},
                            key=f"{learner.name}-{at}",
                        )
            st.container(key=f"size-{learner.name}").caption(learner.help)


def protocol(bench: Bench, target: Target) -> None:
    st.subheader("How to test them", anchor=False)
    spec = bench.process.evaluate
    if target.task == "outliers":
        st.markdown("All rows are scored at once. Known verdicts serve only to judge the ranking.")
        return

    def save(key: str) -> Any:
        return lambda value: bench.edit_section("evaluate", **{key: value})

    metrics = {metric.name: metric.title for metric in metrics_for(target)}
    ranking = spec.metric or usual_metric(target)
    rank_by = partial(
        pick, "Rank by", ranking, metrics, save("metric"), key="metric", help=METRICS[ranking].help
    )
    if target.task == "clustering":
        st.markdown("All rows are clustered at once. Known classes serve only to judge the clusters.")
        rank_by()
        return
    columns = list(offers(bench, [])["column"])
    kind = _kind(bench, spec)
    with st.container(horizontal=True):
        if kind in ("split", "order"):
            label = 'Column of "train" and "test"' if kind == "split" else "Column of dates or numbers"
            pick(
                label,
                getattr(spec, kind),
                columns,
                save(kind),
                key=f"protocol-{kind}",
                placeholder="Choose one",
            )
        if spec.holdout:
            bound(
                st.number_input,
                "Share to test on",
                spec.holdout,
                save("holdout"),
                key="holdout",
                min_value=0.0,
                max_value=1.0,
                step=0.05,
            )
        elif kind != "split":
            bound(
                st.number_input,
                "Folds" if kind == "folds" else "Periods",
                spec.folds,
                save("folds"),
                key="folds",
                min_value=2,
                max_value=1000,
            )
        if kind in ("folds", "holdout"):
            bound(
                st.number_input,
                "Repeats",
                spec.repeats,
                save("repeats"),
                key="repeats",
                min_value=1,
                max_value=100,
            )
        rank_by()
    with st.expander("More"):
        pick(
            "Keep rows together that agree in",
            spec.group,
            columns,
            save("group"),
            key="group",
            placeholder="No column",
        )
        bound(
            st.toggle,
            "Keep rows of one entity on one side",
            spec.entities_together,
            save("entities_together"),
            key="together",
            help="They have the same features, so parting them flatters the scores.",
        )
        if target.classes:
            bound(
                st.toggle,
                "Let rare classes weigh as much as common ones",
                spec.class_weights,
                save("class_weights"),
                key="class-weights",
            )
            pick(
                "Class to draw curves for",
                target.classes[target.positive],
                target.classes,
                lambda name: bench.edit_section("table", positive=name),
                key="positive",
            )
        rare_values(bench)
        bound(st.number_input, "Seed", spec.seed, save("seed"), key="seed", min_value=0, max_value=2**31 - 1)
    if kind in ("split", "order") and not getattr(spec, kind):
        st.info("Choose the column. Until then, cross-validation stays in force.")


def rare_values(bench: Bench) -> None:
    bound(
        st.number_input,
        "Drop rows whose target value occurs fewer times than",
        bench.process.table.min_count,
        lambda count: bench.edit_section("table", min_count=count),
        key="min-count",
        min_value=1,
    )


def _kind(bench: Bench, spec: EvaluateSpec) -> str:
    """The kind of protocol. Two kinds need a column before the process can hold them."""
    stated = next((kind for kind in ("split", "order", "holdout") if getattr(spec, kind)), None)
    waiting = f"protocol-{bench.project.folder.name}"

    def switch(kind: str) -> None:
        bench.edit_section("evaluate", split=None, order=None, holdout=0.2 if kind == "holdout" else None)
        st.session_state[waiting] = kind if kind in ("split", "order") else None

    kind = stated or st.session_state.get(waiting) or "folds"
    bound(
        st.segmented_control,
        "Kind",
        kind,
        switch,
        key="protocol",
        options=list(_PROTOCOLS),
        format_func=_PROTOCOLS.get,
        required=True,
        label_visibility="collapsed",
    )
    return kind
