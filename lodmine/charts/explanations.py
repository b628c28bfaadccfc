"""Figures that explain: features' weights, an entity's neighbourhood, and a decision tree."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lodmine.charts import style
from lodmine.charts.style import Figure
from lodmine.evaluation.explain import Weight
from lodmine.graph.around import Neighbour

if TYPE_CHECKING:
    from lodmine.learners.c45 import Node

TREE_LEVELS = 6
_MOST_LEAVES = 24


def weight_bars(weights: Sequence[Weight]) -> Figure:
    names, sizes = [weight.feature.name for weight in weights], [weight.size for weight in weights]
    colours = [style.ACCENT if size > 0 else style.RED for size in sizes]
    return style.bars(names, sizes, colours, "", [f"{size:+.3g}" for size in sizes])


def neighbourhood(nodes: Sequence[Neighbour]) -> Figure:
    """The entity with what points to it on its left and what it points to on its right, a triple a line."""
    ancestry: list[list[int]] = [[]]
    for node in nodes[1:]:
        ancestry.append([*ancestry[node.parent], len(ancestry)])
    places = np.zeros((len(nodes), 2))
    tallest = 1
    for direction, side in (("in", -1), ("out", 1)):
        members = [at for at in range(1, len(nodes)) if nodes[ancestry[at][0]].direction == direction]
        tallest = max(tallest, len(members))
        for turn, at in enumerate(members):
            places[at] = side * (1 + 0.35 * (len(ancestry[at]) - 1)), (len(members) - 1) / 2 - turn

    any_marked = any(node.marked for node in nodes)
    traces: list[dict[str, Any]] = []
    for marked in (False, True):
        members = [at for at in range(1, len(nodes)) if nodes[at].marked == marked]
        colour = style.ACCENT if marked or not any_marked else style.GREY
        wires = np.vstack(
            [np.empty((0, 2)), *(_wire(places[nodes[at].parent], places[at]) for at in members)]
        )
        line = {"color": colour if marked else style.FAINT, "width": 2 if marked else 1.3}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": wires[:, 0],
                "y": wires[:, 1],
                "line": line,
                "hoverinfo": "skip",
            }
        )
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text",
                "x": places[members, 0],
                "y": places[members, 1],
                "text": [_triple(nodes[at], places[at, 0] > 0) for at in members],
                "textfont": {"size": 13},
                "textposition": ["middle right" if places[at, 0] > 0 else "middle left" for at in members],
                "hovertext": [style.text(f"{nodes[at].predicate}: {nodes[at].name}", 160) for at in members],
                "hoverinfo": "text",
                "marker": {"color": colour, "size": 9},
                "cliponaxis": False,
            }
        )
    centre = {"x": 0, "y": 0, "text": f"<b>{style.wrapped(nodes[0].name, 16)}</b>", "showarrow": False}
    centre |= {"bgcolor": style.ACCENT, "font": {"color": "white"}, "borderpad": 7}
    span = [places[:, 0].min() - (4 if places[:, 0].min() < 0 else 1), places[:, 0].max() + 4]
    across = style.axis(visible=False, range=span, fixedrange=True)
    up = style.axis(visible=False, range=[-tallest / 2 - 0.6, tallest / 2 + 0.6], fixedrange=True)
    return style.figure(traces, 70 + 21 * max(tallest, 4), xaxis=across, yaxis=up, annotations=[centre])


def _wire(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """An S-curve, and a gap after it."""
    along = np.linspace(0, 1, 14)
    eased = np.column_stack([along, along**2 * (3 - 2 * along)])
    return np.vstack([start + eased * (end - start), [np.nan, np.nan]])


def _triple(node: Neighbour, on_right: bool) -> str:
    arrow = "→" if (node.direction == "out") == on_right else "←"
    name = style.text(node.name, 24)
    predicate = f"<i>{style.text(node.predicate, 22)}</i> {arrow}"
    parts = [predicate, f"<b>{name}</b>" if node.marked else name]
    return " ".join(parts if on_right else parts[::-1])


def tree(nodes: Sequence["Node"], features: Mapping[int, str], classes: Sequence[str]) -> Figure:
    """The upper levels of a tree, from left to right. Each branch carries its test."""

    def ends(levels: int) -> list[int]:
        return [
            at
            for at, node in enumerate(nodes)
            if node.depth == levels or (node.is_leaf and node.depth < levels)
        ]

    levels = max(level for level in range(TREE_LEVELS + 1) if len(ends(level)) <= _MOST_LEAVES)
    shown = [at for at, node in enumerate(nodes) if node.depth <= levels]
    heights = {at: float(-line) for line, at in enumerate(ends(levels))}
    for at in reversed(shown):
        heights.setdefault(
            at, float(np.mean([heights[child] for child in shown if nodes[child].parent == at] or [0]))
        )
    names = style.class_names(classes)
    wires: list[tuple[float | None, float | None]] = []
    notes = []
    for at in shown:
        node, place = nodes[at], {"x": nodes[at].depth, "y": heights[at], "showarrow": False}
        if node.parent is not None and node.condition:
            start = node.depth - 1
            wires += [
                (start, heights[node.parent]),
                (start, heights[at]),
                (node.depth, heights[at]),
                (None, None),
            ]
            test = style.wrapped(
                node.condition.describe(features).replace(" <= ", " ≤\u00a0").replace(" > ", " >\u00a0"), 26
            )
            notes.append(
                place
                | {
                    "x": start,
                    "text": test,
                    "xanchor": "left",
                    "yanchor": "bottom",
                    "align": "left",
                    "xshift": 3,
                    "font": {"size": 11},
                }
            )
        if at in ends(levels):
            colour = style.CLASS_COLOURS[node.prediction % len(style.CLASS_COLOURS)]
            right = f"{node.rows - node.errors:.0f} of {node.rows:.0f}{'' if node.is_leaf else ', goes on'}"
            label = {"text": f"<b>{names[node.prediction]}</b> {right}", "xanchor": "left", "borderpad": 4}
            notes.append(place | label | {"bordercolor": colour, "borderwidth": 2})
    trace = {"type": "scatter", "mode": "lines", "x": [x for x, _ in wires], "y": [y for _, y in wires]}
    deepest, lines = max(nodes[at].depth for at in shown), len(ends(levels))
    return style.figure(
        [trace | {"line": {"color": style.GREY, "width": 1.3}, "hoverinfo": "skip"}],
        60 + 52 * lines,
        xaxis=style.axis(visible=False, range=[-0.05, deepest + 1], fixedrange=True),
        yaxis=style.axis(visible=False, range=[0.5 - lines, 1], fixedrange=True),
        annotations=notes,
    )
