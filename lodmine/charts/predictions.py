"""Figures of one cell's predictions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lodmine.arrays import Floats, Ints
from lodmine.charts import style
from lodmine.charts.style import Figure
from lodmine.evaluation import views
from lodmine.evaluation.cells import CellResult
from lodmine.evaluation.results import Results
from lodmine.features.registry import STRATEGIES
from lodmine.graph.names import short_name

_HEIGHT = 360
_MOST_POINTS = 1_000
_MOST_CLASSES_DRAWN = 30
_CURVES = {
    "roc": ("ROC curves", "Share of other rows flagged", "Share of {} rows found"),
    "precision": ("Precision and recall", "Share of {} rows found", "Share of flagged rows that are right"),
}


def close_look(results: Results, result: CellResult, positive: int | None = None) -> dict[str, Figure]:
    """The figures that suit the task, by title. Curves show the cell beside its other strategies."""
    target = results.target
    if target.task == "regression":
        return {"Predicted against actual": scatter(views.predictions(results, result), target.column)}
    if target.task == "clustering":
        return _cluster_figures(views.clusters(results, result))
    cell, positive = result.cell, target.positive if positive is None else positive
    siblings = [
        other
        for other in results.cells
        if other.predictions and (other.cell.features, other.cell.learner) == (cell.features, cell.learner)
    ]
    points = {other.cell.strategy: views.curves(results, other, positive) for other in siblings}
    sought = f'"{short_name(target.classes[positive])[:24]}"' if target.classes else "wrong"
    figures = {
        _CURVES[kind][0]: curves(points, kind, sought, cell.strategy) for kind in points[cell.strategy]
    }
    if 0 < len(target.classes) <= _MOST_CLASSES_DRAWN:
        figures["Confusion matrix"] = confusion_matrix(views.confusion(results, result), target.classes)
    return figures


def _cluster_figures(rows: pd.DataFrame) -> dict[str, Figure]:
    sizes = rows["cluster"].value_counts().sort_index().head(_MOST_CLASSES_DRAWN)
    names = [f"Cluster {number}" for number in sizes.index]
    figures = {
        "Sizes": style.bars(names, sizes.tolist(), style.ACCENT, "Rows", [f"{size:,}" for size in sizes])
    }
    if "known_class" in rows:
        counts = pd.crosstab(rows["known_class"], rows["cluster"]).iloc[
            :_MOST_CLASSES_DRAWN, :_MOST_CLASSES_DRAWN
        ]
        across, down = list(map(str, counts.columns)), style.class_names(counts.index)
        tiles = counts.to_numpy()
        figures["Clusters against classes"] = style.heat_map(
            tiles, tiles, across, down, ("Cluster", "Class"), _HEIGHT
        )
    return figures


def curves(
    points: Mapping[str, Mapping[str, tuple[Floats, Floats]]], kind: str, sought: str, stressed: str
) -> Figure:
    traces = [style.dashed([0, 1], [0, 1], showlegend=False)] if kind == "roc" else []
    for strategy, by_kind in sorted(points.items(), key=lambda each: each[0] == stressed):
        x, y = by_kind[kind]
        kept = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).astype(int))
        line = {"color": style.STRATEGY_COLOURS[strategy], "width": 3 if strategy == stressed else 1.5}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": x[kept].astype(np.float32),
                "y": y[kept].astype(np.float32),
                "line": line,
                "name": STRATEGIES[strategy].title,
            }
        )
    across, up = (style.axis(title.format(sought), range=[-0.02, 1.02]) for title in _CURVES[kind][1:])
    return style.figure(traces, _HEIGHT, xaxis=across, yaxis=up, showlegend=True)


def confusion_matrix(counts: Ints, classes: Sequence[str]) -> Figure:
    shares, names = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), style.class_names(classes)
    return style.heat_map(shares, counts, names, names, ("Predicted", "Actual"), _HEIGHT)


def scatter(predictions: pd.DataFrame, column: str) -> Figure:
    frame = predictions.sample(min(len(predictions), _MOST_POINTS), random_state=0)
    ends = [frame["actual"].min(), frame["actual"].max()]
    traces = [style.dashed(ends, ends, "Exactly right")]
    for linked, rows in frame.groupby("linked"):
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Linked" if linked else "Not linked",
                "x": rows["actual"].to_numpy(),
                "y": rows["predicted"].to_numpy(),
                "text": list(map(style.text, rows["name"])),
                "hovertemplate": "%{text}<br>actual %{x:.4~g}, predicted %{y:.4~g}<extra></extra>",
                "marker": {
                    "color": style.ACCENT if linked else style.GREY,
                    "symbol": "circle" if linked else "x",
                    "size": 7,
                    "opacity": 0.75,
                },
            }
        )
    across, up = style.axis(f"Actual {column}"), style.axis(f"Predicted {column}")
    return style.figure(traces, _HEIGHT + 40, xaxis=across, yaxis=up, showlegend=True)
