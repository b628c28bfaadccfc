"""The look that all figures share."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import plotly.graph_objects as go

from lodmine.graph.names import short_name

Figure: TypeAlias = go.Figure

# Okabe and Ito's colours, which colour-blind people can tell apart; the blue is lightened for dark pages.
BLUE, ORANGE, GREEN, PINK, RED, SKY, YELLOW = (
    "#2B83C6",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#C9BC2A",
)
GREY = "#8A919C"
FAINT = "rgba(138,145,156,0.28)"
ACCENT = "#6E6ADE"
"""For all that is no strategy, so that those colours keep one meaning."""
ACCENT_SCALE = [[0, "rgba(110,106,222,0.06)"], [1, "rgba(110,106,222,0.55)"]]

STRATEGY_COLOURS = {
    "binary": BLUE,
    "count": ORANGE,
    "relative": GREEN,
    "tfidf": PINK,
    "bm25": RED,
    "hierarchy": SKY,
    "fan_in": YELLOW,
    "fan_out": "#B08968",
    "tfrf": "#A58BE8",
    "none": GREY,
}
CLASS_COLOURS = (ACCENT, RED, SKY, YELLOW, GREY, "#8C564B", "#17A2A8", "#E0529C")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "cross", "star")


def ink_on(colour: str) -> str:
    return "white" if colour in (BLUE, GREEN, RED) else "#101418"


def text(value: object, most: int = 60) -> str:
    """A person's text for a figure, where Plotly would otherwise read tags, templates and formulas."""
    whole = str(value)
    short = whole if len(whole) <= most else whole[: most - 1] + "…"
    return html.escape(short, quote=False).replace("%{", "%\u200b{").replace("$", "&#36;")


def wrapped(value: object, width: int = 28, lines: int = 3) -> str:
    return "<br>".join(map(text, textwrap.wrap(str(value), width, max_lines=lines, placeholder="…")))


def figure(traces: list[Any], height: int, **layout: Any) -> Figure:
    base = {
        "height": height,
        "margin": {"l": 8, "r": 16, "t": 16, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": axis(),
        "yaxis": axis(),
    }
    return go.Figure(traces, base | layout)


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": text(title)},
        "gridcolor": FAINT,
        "zeroline": False,
        "automargin": True,
        "tickfont": {"size": 13},
    } | settings


def names_axis(names: list[str], **settings: Any) -> dict[str, Any]:
    """An axis of positions 0, 1, … shown by name. Equal or numeric names stay apart, as categories would not."""
    return axis(tickvals=list(range(len(names))), ticktext=names, showgrid=False) | settings


def downwards(names: list[str]) -> dict[str, Any]:
    return names_axis(names, range=[len(names) - 0.5, -0.5])


def dashed(x: Any, y: Any, name: str = "", **settings: Any) -> dict[str, Any]:
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": line,
        "name": name,
        "hoverinfo": "skip",
    } | settings


def bars(names: list[str], values: Any, colours: Any, title: str, labels: list[str]) -> Figure:
    """Horizontal bars, the first on top, each with a label at its end."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(names))),
        "x": values,
        "marker": {"color": colours, "cornerradius": 3},
        "text": labels,
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [text(name, 200) for name in names],
        "hoverinfo": "text",
    }
    low, high = min([0, *values]), max([0, *values])
    room = (high - low) * min(0.08 + 0.018 * max(map(len, labels), default=0), 0.9)
    span = [low - room * (low < 0), high + room * (high > 0)]
    shown = downwards([wrapped(name, 28, 2) for name in names])
    line = 28 if max(map(len, names), default=0) <= 28 else 38
    return figure([trace], 70 + line * len(names), xaxis=axis(title, range=span), yaxis=shown)


def heat_map(
    strengths: Any, texts: Any, across: list[str], down: list[str], titles: tuple[str, str], height: int
) -> Figure:
    """A grid of shaded tiles. Their texts are a trace of their own, which takes the page's text colour."""
    tiles = {
        "type": "heatmap",
        "z": strengths,
        "colorscale": ACCENT_SCALE,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
    }
    y, x = np.indices(texts.shape).reshape(2, -1)
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": x,
        "y": y,
        "text": list(map(str, texts.flat)),
        "textfont": {"size": 14},
    }
    return figure(
        [trace | {"hoverinfo": "skip"} for trace in (tiles, labels)],
        height,
        xaxis=names_axis(across, title={"text": titles[0]}, range=[-0.5, len(across) - 0.5]),
        yaxis=downwards(down) | {"title": {"text": titles[1]}},
    )


def as_html(figures: list[Figure]) -> list[str]:
    """The figures as parts of a page; the first carries Plotly's script, so that no network is needed."""
    return [
        each.update_layout(template="plotly_white", font={"color": "#7A818C"}).to_html(
            full_html=False, include_plotlyjs=at == 0, config={"displayModeBar": False}, div_id=f"figure-{at}"
        )
        for at, each in enumerate(figures)
    ]


def class_names(classes: Sequence[str]) -> list[str]:
    """Short names for classes, which may be IRIs."""
    return [text(short_name(name), 24) for name in classes]
