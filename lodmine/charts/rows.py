"""Figures of the rows themselves: the target's distribution, and a map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lodmine.arrays import Floats, Ints
from lodmine.charts import style
from lodmine.charts.style import Figure
from lodmine.evaluation.target import Target
from lodmine.graph.names import short_name

_MOST_CLASSES = 12
_MOST_MAPPED = 700  # a browser takes its time over each point, and two maps stand side by side


def distribution(target: Target) -> Figure:
    if target.task == "regression":
        counts, edges = np.histogram(
            target.values, bins=int(min(30, len(np.unique(target.values)), 2 * len(target) ** 0.5))
        )
        trace = {
            "type": "bar",
            "x": (edges[:-1] + edges[1:]) / 2,
            "y": counts,
            "marker": {"color": style.ACCENT, "cornerradius": 2},
            "hovertemplate": "%{y} rows near %{x:.4~g}<extra></extra>",
        }
        return style.figure(
            [trace],
            190,
            xaxis=style.axis(target.column, showgrid=False),
            yaxis=style.axis("Rows"),
            bargap=0.08,
        )
    names, codes = _groups(target)
    counts = np.bincount(codes, minlength=len(names))
    shown = np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
    labels = [f"{count:,}" for count in counts[shown]]
    return style.bars(
        [short_name(names[at]) for at in shown], counts[shown].tolist(), style.ACCENT, "Rows", labels
    )


def row_map(target: Target, names: Sequence[str], rows: Ints, places: Floats) -> Figure:
    """Rows in a plane, coloured by their target."""
    kept = np.random.default_rng(0).permutation(len(rows))[:_MOST_MAPPED]
    rows, places = rows[kept], places[kept]

    def points(chosen: Ints, name: str, marker: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": places[chosen, 0],
            "y": places[chosen, 1],
            "text": [style.text(names[row]) for row in rows[chosen]],
            "hoverinfo": "text",
            "marker": {"size": 8, "opacity": 0.8} | marker,
        }

    if target.task == "regression":
        key = {"thickness": 10, "title": {"text": style.text(target.column, 30), "side": "right"}}
        outline = {"width": 0.5, "color": style.GREY}  # the scale's dark end would vanish on a dark page
        scale = {"color": target.values[rows], "colorscale": "Viridis", "colorbar": key, "line": outline}
        traces = [points(np.arange(len(rows)), "", scale)]
    else:
        groups, codes = _groups(target)
        traces = [
            points(
                np.flatnonzero(codes[rows] == at),
                name,
                {
                    "color": style.CLASS_COLOURS[at % len(style.CLASS_COLOURS)],
                    "symbol": style.SYMBOLS[at % len(style.SYMBOLS)],
                },
            )
            for at, name in enumerate(style.class_names(groups))
        ]
    bare = style.axis(showticklabels=False)
    return style.figure(traces, 380, xaxis=bare, yaxis=bare, showlegend=1 < len(traces) <= _MOST_CLASSES)


def _groups(target: Target) -> tuple[Sequence[str], Ints]:
    if target.classes:
        unknown = ["no class"] * bool(np.isnan(target.values).any())
        return [*target.classes, *unknown], np.nan_to_num(target.values, nan=len(target.classes)).astype(int)
    return ("right", "wrong", "no verdict"), np.nan_to_num(target.values, nan=2).astype(int)
