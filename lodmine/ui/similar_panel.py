"""The Features page's recommendations: the rows most like some liked ones, under each strategy."""

from functools import partial
from html import escape

import streamlit as st

from lodmine.features.choice import usual_strategies
from lodmine.features.registry import STRATEGIES
from lodmine.process import insight
from lodmine.process.similar import liked_rows, similar_rows
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import MOST_ROWS_LISTED, pick_several
from lodmine.ui.text import strategy_heading
from lodmine.ui.weight_panel import pick_set

_SIDE_BY_SIDE = 4


def show(bench: Bench) -> None:
    names, linked = bench.need("row names", insight.named_rows)
    spec = bench.process.similar
    left, right = st.columns([3, 2])
    with left:
        pick_several(
            "Rows that you like",
            spec.like,
            [names[row] for row in linked[:MOST_ROWS_LISTED]],
            lambda like: bench.edit_section("similar", like=like),
            key="liked",
            placeholder="Choose or type one or more",
            accept_new_options=True,
        )
    with right:
        choice, strategies = pick_set(bench, "values", key="similar-set")
    if not spec.like:
        st.caption(
            "See which other rows are most like them, which facts they share, and how the strategy changes that."
        )
        return
    liked = bench.peek(partial(liked_rows, names=spec.like))
    strategies = strategies or usual_strategies(choice.set)
    for start in range(0, len(strategies), _SIDE_BY_SIDE):
        shown = strategies[start : start + _SIDE_BY_SIDE]
        for column, strategy in zip(st.columns(len(shown)), shown, strict=True):
            with column, part():
                strategy_heading(STRATEGIES[strategy])
                work = partial(similar_rows, choice=choice, strategy=strategy, liked=liked, top=spec.top)
                found = bench.need(f"similar {strategy}", work, (bench.process, choice))
                entries = "".join(
                    f'<div class="lm-candidate lm-similar"><b>{escape(row.name)}</b><code>{row.similarity:.2f}</code>'
                    f"<p>{escape(row.shared)}</p></div>"
                    for row in found.itertuples()
                )
                st.html(entries or "<p>No other row shares a feature that weighs anything.</p>")
