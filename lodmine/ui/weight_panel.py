"""The Features page's lesson: one row's facts, and what each strategy makes of them."""

import re
from collections.abc import Sequence
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from lodmine.charts.explanations import neighbourhood
from lodmine.charts.style import STRATEGY_COLOURS
from lodmine.errors import plural
from lodmine.features.block import Feature
from lodmine.features.choice import Choice, usual_strategies
from lodmine.features.registry import STRATEGIES
from lodmine.process import insight
from lodmine.process.description import FeatureSpec, Process
from lodmine.process.plan import choices
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import chart, pick_row
from lodmine.ui.feature_panel import title_of
from lodmine.ui.text import plain, strategy_heading

_UNTIL_CHOSEN = ("rel_out", "types", "categories", "values")


def show(bench: Bench) -> None:
    names, linked = bench.need("row names", insight.named_rows)
    first, second, third = st.columns([3, 3, 4])
    with first:
        row = pick_row(names, linked, key="lesson-row")
    with second:
        # Only among relations can a fact occur more than once, which is what sets the strategies apart.
        choice, _ = pick_set(bench, "rel_", key="lesson-set")
    weighed = [each.name for each in STRATEGIES if not each.advanced]
    strategies = ["none"] if usual_strategies(choice.set) == ("none",) else weighed
    work = partial(insight.row_weights, choice=choice, strategies=strategies, row=row)
    weights = bench.need("weights", work, (bench.process, choice, row))
    if weights.empty:
        st.info("This row has no feature of this set, so all its weights are zero. Try another row or set.")
        return
    telling = (
        int(weights["tfidf"].where(weights["df"] > 1, 0).to_numpy().argmax()) if "tfidf" in weights else 0
    )
    at = third.selectbox(
        "Feature", range(len(weights)), telling, format_func=weights["name"].tolist().__getitem__
    )
    chosen = weights.iloc[at]
    if not pd.isna(chosen["T"]):
        _symbols(chosen, names[row])
        _formulas(chosen, strategies)
    _table(weights, strategies)
    if "binary" in weights and (weights["binary"][weights["T"].notna()] != 1).any():
        st.caption("The kernel then scales each weight by √((i + 1) / (h + 1)), for round i of h.")
    with part():
        draw_surroundings(
            bench,
            row,
            choice,
            [chosen["feature"]],
            "What the graph says, with some of this feature's triples marked",
        )


def pick_set(bench: Bench, preferred: str, *, key: str) -> tuple[Choice, Sequence[str]]:
    """One of the ticked sets, with any strategies that it names. At first, one that starts with `preferred`."""
    specs = bench.process.features or [FeatureSpec(set=name) for name in _UNTIL_CHOSEN]
    offered = {
        title_of(choice.set, label): (choice, spec.strategies) for spec, label, choice in choices(specs)
    }
    first = next(
        (at for at, (choice, _) in enumerate(offered.values()) if choice.set.startswith(preferred)), 0
    )
    return offered[st.selectbox("Feature set", list(offered), first, key=key)]


def draw_surroundings(
    bench: Bench,
    row: int,
    choice: Choice | None,
    marked: list[Feature],
    caption: str,
    process: Process | None = None,
) -> None:
    work = partial(insight.surroundings, row=row, choice=choice, marked=marked)
    drawings = bench.need("surroundings", work, (process or bench.process, row, choice, marked), process)
    for link, nodes in drawings.items():
        st.markdown(f"**{caption}**" + (f" &nbsp; :gray[{plain(link)}]" if len(drawings) > 1 else ""))
        chart(neighbourhood(nodes), f"neighbourhood-{link}")


def _symbols(feature: pd.Series, row: str) -> None:
    meanings = {
        "c": f"how often {row[:40]} has this feature",
        "T": "all its counts added up, for this link and direction",
        "df": "the rows that have this feature: few means rare",
        "N": "all rows; in a comparison, the training rows",
    }
    cells = "".join(
        f"<div><b><i>{symbol}</i> = {feature[symbol]:,.0f}</b><span>{escape(meaning)}</span></div>"
        for symbol, meaning in meanings.items()
    )
    st.html(f'<div class="lm-symbols">{cells}</div>')


def _formulas(feature: pd.Series, strategies: list[str]) -> None:
    for column, name in zip(st.columns(len(strategies), border=True), strategies, strict=True):
        strategy = STRATEGIES[name]
        worked = re.sub(
            r"\\mathit\{(df)\}|\b([cTN])\b",
            lambda found: f"{feature[found[1] or found[2]]:.0f}",
            strategy.formula,
        )
        with column, st.container(key=f"strategy-{name}", gap="xsmall"):
            strategy_heading(strategy, f"{round(feature[name], 3):,g}")
            st.latex(strategy.formula)
            st.latex(worked)
            st.caption(strategy.help)


def _table(weights: pd.DataFrame, strategies: list[str]) -> None:
    columns = {
        "name": st.column_config.TextColumn(f"Its {plural(len(weights), 'feature')}", width=165),
        "c": st.column_config.NumberColumn(
            "Value" if strategies == ["none"] else "c", format="localized", width=50
        ),
        "df": st.column_config.NumberColumn("df", format="localized", width=50),
    }
    for name in strategies:
        low, high = min(float(weights[name].min()), 0.0), max(float(weights[name].max()), 1e-9)
        columns[name] = st.column_config.ProgressColumn(
            STRATEGIES[name].title,
            format="%.3f" if name not in ("binary", "count") else "%.4g",
            min_value=low,
            max_value=high,
            color=STRATEGY_COLOURS[name],
            width=95,
        )
    st.dataframe(
        weights[list(columns)],
        hide_index=True,
        placeholder="",
        column_config=columns,
        height=min(36 * len(weights) + 38, 320),
    )
