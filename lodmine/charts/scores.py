"""Figures that compare the cells of a grid."""

from typing import Any

import numpy as np
import pandas as pd

from lodmine.charts import style
from lodmine.charts.style import Figure
from lodmine.evaluation import views
from lodmine.evaluation.registry import Metric
from lodmine.evaluation.results import Results
from lodmine.features.registry import STRATEGIES

_PANEL_GAP = 0.03
_BAR_HEIGHT, _SET_GAP = 20, 0.8


def direction(metric: Metric) -> str:
    return f"{metric.title} ({'higher' if metric.higher_is_better else 'lower'} is better)"


def score_bars(results: Results, metric: Metric) -> Figure:
    """A panel for each learner, a bar for each feature set and strategy, and the baseline across them."""
    frame = views.grid(results, metric).dropna(subset="mean")
    learners = list(frame["learner_title"].unique())
    lines = frame[["features_title", "strategy"]].drop_duplicates()
    lines["y"] = np.arange(len(lines)) + _SET_GAP * pd.factorize(lines["features_title"])[0]
    middles, span = lines.groupby("features_title", sort=False)["y"].mean(), [lines["y"].max() + 0.8, -0.8]
    frame = frame.merge(lines)
    baseline = views.baseline_score(results, metric)
    start = min(0, 1.04 * frame["mean"].min())  # a silhouette or an ARI may be below 0
    end = 1.04 * np.nanmax([(frame["mean"] + frame["std"].fillna(0)).max(), baseline])

    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for at, learner in enumerate(learners):
        axis, share = f"x{at + 1}" if at else "x", 1 / len(learners)
        domain = [at * share + _PANEL_GAP * bool(at), (at + 1) * share]
        layout[axis.replace("x", "xaxis")] = style.axis(
            domain=domain, range=[start, end], anchor="y", showgrid=True, nticks=6
        )
        layout["annotations"].append(
            _note(
                f"<b>{style.text(learner)}</b>",
                domain[0],
                1,
                xanchor="left",
                yanchor="bottom",
                font={"size": 14},
            )
        )
        for strategy, cells in frame[frame["learner_title"] == learner].groupby("strategy", sort=False):
            first = all(trace.get("legendgroup") != strategy for trace in traces)
            traces.append(_bars(cells, str(strategy), metric) | {"xaxis": axis, "showlegend": first})
        name = f"Baseline {metric.text(baseline)}"
        traces.append(
            style.dashed([baseline] * 2, span, name, xaxis=axis, showlegend=not at, legendrank=2000)
        )
    layout["annotations"].append(
        _note(f"{direction(metric)}, ± one standard deviation", 0.5, 0, yanchor="top", yshift=-26)
    )
    return style.figure(
        traces,
        150 + round(_BAR_HEIGHT * span[0]),
        barmode="overlay",
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"},
        margin={"l": 8, "r": 16, "t": 56, "b": 56},
        yaxis=style.names_axis(
            [style.wrapped(name, 34, 2) for name in middles.index], tickvals=middles.tolist(), range=span
        ),
        **layout,
    )


def _note(text: str, x: float, y: float, **placing: Any) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "xref": "paper", "yref": "paper", "showarrow": False} | placing


def _bars(cells: pd.DataFrame, strategy: str, metric: Metric) -> dict[str, Any]:
    title = STRATEGIES[strategy].title
    return {
        "type": "bar",
        "orientation": "h",
        "name": title,
        "legendgroup": strategy,
        "legendrank": STRATEGIES.names.index(strategy),
        "x": cells["mean"].tolist(),
        "y": cells["y"].tolist(),
        "width": 0.88,
        "marker": {"color": style.STRATEGY_COLOURS[strategy], "cornerradius": 2},
        "error_x": {"array": cells["std"].tolist(), "color": "#6B7280", "thickness": 1.5, "width": 2},
        "text": [metric.text(mean) for mean in cells["mean"]],
        "textposition": "inside",
        "insidetextanchor": "start",
        "constraintext": "none",
        "textfont": {"size": 12, "color": style.ink_on(style.STRATEGY_COLOURS[strategy])},
        "hovertext": [
            f"{style.text(cell.features_title)} · {title}<br>{metric.text(cell.mean)} ± {metric.text(cell.std)}"
            for cell in cells.itertuples()
        ],
        "hoverinfo": "text",
    }


def rank_bars(ranks: pd.Series) -> Figure:
    return style.bars(
        [STRATEGIES[name].title for name in ranks.index],
        ranks.tolist(),
        [style.STRATEGY_COLOURS[name] for name in ranks.index],
        "Mean rank (1 is best)",
        [f"{rank:.2f}" for rank in ranks],
    )


def sweep_map(sweep: views.Sweep, metric: Metric) -> Figure:
    """A sweep's scores; the stronger the colour, the better."""
    scores = sweep.scores
    across, down = (list(map(style.text, names)) for names in (scores.columns, scores.index))
    texts = scores.map(metric.text).to_numpy()
    titles = str(scores.columns.name), str(scores.index.name)
    return style.heat_map(
        metric.sign * scores.to_numpy(float), texts, across, down, titles, 90 + 46 * len(scores)
    )
