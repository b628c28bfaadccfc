"""Tables that follow from stored predictions: ranks, curves, confusions, errors and outliers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from lodmine.arrays import Floats, Ints
from lodmine.evaluation.cells import CellResult
from lodmine.evaluation.registry import Metric
from lodmine.evaluation.results import Results


def grid(results: Results, metric: Metric) -> pd.DataFrame:
    """One metric for every cell but the baseline, with titles for people and the cell's position."""
    cells = [result.cell for result in results.cells]
    frame = results.scores_of(metric).assign(
        position=range(len(cells)),
        features_title=[cell.features.title for cell in cells],
        learner_title=[cell.learner.title for cell in cells],
    )
    return frame[[not cell.is_baseline for cell in cells]]


def baseline_score(results: Results, metric: Metric) -> float:
    return next((results.mean(result, metric) for result in results.cells if result.cell.is_baseline), np.nan)


def strategy_ranks(results: Results, metric: Metric) -> pd.Series:
    """Each strategy's mean rank among its rivals under one set and learner; 1 is best.

    Ranks among fewer rivals are stretched to the same range, so that missing from a contest is no handicap.
    """
    frame = grid(results, metric).dropna(subset="mean")
    contests = frame.assign(mean=frame["mean"].round(12)).groupby(["features", "learner"])["mean"]
    rivals = contests.transform("size")
    ranks = 1 + (contests.rank(ascending=not metric.higher_is_better) - 1) * (rivals.max() - 1) / (rivals - 1)
    return ranks[rivals > 1].groupby(frame["strategy"]).mean().sort_values()


@dataclass(frozen=True)
class Sweep:
    title: str
    scores: pd.DataFrame
    """One option down, and maybe a second across; the axes carry their names."""


def sweeps(results: Results, metric: Metric) -> Iterator[Sweep]:
    """A table for each set, strategy and learner under which options of the set were varied."""
    groups: dict[tuple[str, bool, str, str], list[tuple[CellResult, float]]] = {}
    for result, mean in zip(results.cells, results.scores_of(metric)["mean"], strict=True):
        cell = result.cell
        if choice := cell.features.choice:
            groups.setdefault(
                (choice.set, cell.features.columns, cell.strategy, cell.learner.label), []
            ).append((result, mean))
    for members in groups.values():
        cells = [result.cell for result, _ in members]
        settings = pd.DataFrame([cell.features.choice.settings for cell in cells if cell.features.choice])
        varied = [name for name in settings if settings[name].nunique(dropna=False) > 1]
        if not varied:
            continue
        texts = settings[varied].map(str)
        across = texts[varied[1:]].agg(", ".join, axis=1) if varied[1:] else pd.Series("", texts.index)
        frame = pd.DataFrame(
            {"down": texts[varied[0]], "across": across, "mean": [mean for _, mean in members]}
        )
        table = frame.pivot_table("mean", "down", "across", sort=False, dropna=False)
        yield Sweep(cells[0].general_title, table.rename_axis(index=varied[0], columns=", ".join(varied[1:])))


def curves(results: Results, result: CellResult, positive: int) -> dict[str, tuple[Floats, Floats]]:
    """The points of the ROC curve and of the precision-recall curve of one class, or of the wrong rows."""
    truth, predicted, probabilities, _ = results.outcome(result)
    scores = predicted if probabilities is None else probabilities[:, positive]
    if len(np.unique(truth == positive)) < 2:
        return {}
    false_rate, true_rate, _ = roc_curve(truth == positive, scores)
    precision, recall, _ = precision_recall_curve(truth == positive, scores, drop_intermediate=True)
    return {"roc": (false_rate, true_rate), "precision": (recall, precision)}


def confusion(results: Results, result: CellResult) -> Ints:
    """Actual classes down and predicted ones across, over all repeats."""
    truth, predicted, *_ = results.outcome(result)
    return confusion_matrix(truth, predicted.astype(int), labels=range(len(results.target.classes)))


def predictions(results: Results, result: CellResult) -> pd.DataFrame:
    """The held-out predictions of the first repeat, the worst first, indexed by the target's rows."""
    first = np.flatnonzero(results.tested.repeats == 0)
    truth, predicted, probabilities, _ = results.outcome(result).take(first)
    target, rows = results.target, results.tested.rows[first]
    frame = _rows(results, rows).assign(actual=target.shown(truth), predicted=target.shown(predicted))
    if probabilities is None:
        frame["error"] = predicted - truth
        return frame.sort_values("error", key=np.abs, ascending=False, kind="stable")
    frame["sureness"] = probabilities[np.arange(len(rows)), predicted.astype(int)]
    return frame.iloc[np.argsort(np.where(truth == predicted, 1, -1) * frame["sureness"], kind="stable")]


def outliers(results: Results, cells: Sequence[CellResult]) -> pd.DataFrame:
    """All rows, the oddest first: by one cell's score, or by their mean percentile over several cells."""
    scores = pd.DataFrame([result.predictions.predicted for result in cells if result.predictions]).T
    frame = _rows(results, results.tested.rows)
    frame["score"] = scores[0] if len(cells) == 1 else scores.rank(pct=True).mean(axis=1)
    if len(results.judged):
        frame["verdict"] = pd.Series(results.target.values).map({1.0: "wrong", 0.0: "right"})
    frame = frame.sort_values("score", ascending=False, kind="stable")
    frame.insert(0, "rank", np.arange(1, len(frame) + 1))
    return frame


def clusters(results: Results, result: CellResult) -> pd.DataFrame:
    """Each row's cluster, from 1, and how well it sits there."""
    found, target = result.predictions, results.target
    assert found is not None
    frame = _rows(results, results.tested.rows).assign(
        cluster=target.shown(found.predicted), silhouette=found.silhouettes
    )
    if target.classes:
        frame["known_class"] = pd.Series(target.values).map(dict(enumerate(target.classes)))
    return frame


def savings(results: Results) -> pd.DataFrame:
    """Where features were selected: how many each set and setting kept, its best score, and its time."""
    frame = grid(results, results.metric).dropna(subset="mean")
    cells = [results.cells[at] for at in frame["position"]]
    chosen = filter(None, (result.cell.features.choice for result in cells))
    ways = {
        (choice.set, choice.fitted["select"], choice.fitted["min_frequency"], choice.fitted["keep"])
        for choice in chosen
    }
    if all(select == "none" for _, select, *_ in ways) and len(ways) == len({name for name, *_ in ways}):
        return pd.DataFrame()
    grouped = frame.assign(seconds=[result.seconds for result in cells]).groupby("features_title", sort=False)
    best = "max" if results.metric.higher_is_better else "min"
    table = grouped.agg({"n_features": "mean", "mean": best, "seconds": "sum"}).round(
        {"n_features": 0, "mean": 3, "seconds": 2}
    )
    return table.reset_index().set_axis(
        ["Feature set", "Features", f"Best {results.metric.title}", "Seconds to learn"], axis=1
    )


def best_outliers(results: Results) -> pd.DataFrame:
    """The ranking of the best cell or, with nothing to judge by, of all cells together."""
    ranked = results.ranked
    return outliers(results, ranked[:1] if len(results.judged) else ranked)


def _rows(results: Results, rows: Ints) -> pd.DataFrame:
    names = np.array(results.row_names, object)[rows]
    return pd.DataFrame(
        {"row": results.target.rows[rows] + 1, "name": names, "linked": results.linked[rows]}, rows
    )
