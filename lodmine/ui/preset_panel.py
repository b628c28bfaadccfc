"""The Compare page's presets: Auto, and the papers' experiments."""

from functools import partial

import streamlit as st

from lodmine.options import Task
from lodmine.process import insight
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.process.presets import PRESETS, Preset
from lodmine.ui.bench import Bench
from lodmine.ui.controls import action
from lodmine.ui.feature_panel import title_of

_FRESH, _DROPPED = "fresh-preset", "dropped-sets"


def show(bench: Bench, task: Task) -> None:
    def auto() -> None:
        bench.edit(features=None, evaluate=bench.process.evaluate.changed(learners=None))

    def apply(preset: Preset) -> None:
        bench.project.edit(partial(preset.applied, task=task))
        st.session_state[_FRESH] = bench.process.features

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(":gray[Presets]", width="content")
        action(
            "Auto",
            auto,
            key="preset-auto",
            icon="auto_awesome",
            help="Looks at the graph, and picks feature sets and learners to suit it.",
        )
        for preset in PRESETS:
            if task in preset.evaluate:
                key = f"preset-{preset.name}"
                action(preset.title, partial(apply, preset), key=key, icon="article", help=preset.help)


def drop_empty_sets(bench: Bench) -> None:
    """A preset suits any graph, so it lets go of the sets that this one lacks. A person's own ticks stay."""
    features = bench.process.features
    if st.session_state.get(_FRESH) == features:
        empty = bench.need("empty sets", _empty_sets)
        del st.session_state[_FRESH]
        if 0 < len(empty) < len(features):
            bench.edit(features=[spec for spec in features if spec.set not in empty])
            st.session_state[_DROPPED] = bench.process, empty
    after, dropped = st.session_state.get(_DROPPED, (None, ()))
    if after == bench.process:
        st.caption(f"Left out, as the graph has none for your rows: {', '.join(map(title_of, dropped))}.")


def _empty_sets(pipeline: Pipeline) -> list[str]:
    """Sets with options are the kernels, which are slow to count and never empty."""
    simple = choices([spec for spec in pipeline.process.features if not spec.options])
    return [spec.set for spec, _, choice in simple if not insight.size(pipeline, choice).features]
