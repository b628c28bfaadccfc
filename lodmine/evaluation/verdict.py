"""What won, whether the lead is real, and whether the graph helped."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lodmine.errors import plural
from lodmine.evaluation.bootstrap import Draws, interval
from lodmine.evaluation.cells import CellResult
from lodmine.evaluation.registry import Metric
from lodmine.features.registry import STRATEGIES
from lodmine.options import UNSUPERVISED, Task

if TYPE_CHECKING:
    from lodmine.evaluation.results import Results

_LEAST_DRAWS = 50
_LEAST_SILHOUETTE = 0.25  # Kaufman and Rousseeuw see no substantial structure below it


@dataclass(frozen=True)
class Verdict:
    sentence: str
    details: tuple[str, ...] = ()
    best: CellResult | None = None
    """None when no row has a truth to judge by."""
    score: float = np.nan
    """The best cell's own score, which having been picked makes optimistic."""
    estimate: float = np.nan
    """The score to expect on new rows."""
    interval: tuple[float, float] = (np.nan, np.nan)
    baseline: float = np.nan
    beats_baseline: bool = False
    graph_helps: bool = False
    """Whether the graph beats the baseline and, where there are any, the table's own columns."""
    level: tuple[CellResult, ...] = ()
    """The other cells that cannot be told from the best."""

    def summary(self, metric: Metric) -> dict[str, Any]:
        if self.best is None:
            return {"recommended": None, "verdict": self.sentence}
        estimated = not np.isnan(self.estimate)
        return {
            "recommended": {
                **self.best.cell.names,
                "metric": metric.name,
                "estimate": self.estimate if estimated else None,
                "interval": list(self.interval) if estimated else None,
                "score": self.score,
            },
            "verdict": " ".join([self.sentence, *self.details]),
            "baseline": self.baseline,
            "beats_baseline": self.beats_baseline,
            "graph_helps": self.graph_helps,
            "level_with_best": [result.cell.names for result in self.level],
        }


def judge(results: "Results") -> Verdict:
    metric = results.metric
    scored = [result for result in results.cells if result.predictions]
    means = np.array([results.mean(result, metric) for result in scored])
    if np.isnan(means).all():
        return Verdict("No row has a verdict to check against, so rows are ranked but nothing is scored.")
    best = int(np.argmax(np.round(metric.sign * means, 12)))  # of equals, the earlier and so the cheaper
    baseline = [at for at, result in enumerate(scored) if result.cell.is_baseline]
    verdict = Verdict("", best=scored[best], score=float(means[best]), baseline=float(means[baseline[0]]))
    draws = Draws.of(
        metric, [results.outcome(result) for result in scored], results.units, results.problem.seed
    )
    if len(draws) < _LEAST_DRAWS:
        return replace(verdict, sentence="There are too few test rows to say what is best.")

    with_graph = [at for at, result in enumerate(scored) if result.cell.features.choice]
    without_graph = [at for at in range(len(scored)) if at not in with_graph]
    learnt = [at for at in range(len(scored)) if at not in baseline]
    # The baseline does not win by luck, so the luck of the cells that lost to it is not held against it.
    rivals = baseline if best in baseline else list(range(len(scored)))

    def estimate(cells: list[int]) -> float:
        # Chance in the draws must not lift an estimate above the score that it corrects.
        return metric.sign * float(min(draws.picked(cells).mean(), (metric.sign * means[cells]).max()))

    beats_baseline = bool(learnt) and draws.beats(learnt, baseline)
    verdict = replace(
        verdict,
        estimate=estimate(rivals),
        interval=interval(metric.sign * draws.picked(rivals)),
        beats_baseline=beats_baseline,
        graph_helps=beats_baseline and bool(with_graph) and draws.beats(with_graph, without_graph),
        level=tuple(scored[at] for at in draws.level_with(best)),
    )
    if metric.name == "silhouette" and verdict.estimate < _LEAST_SILHOUETTE:  # even noise scores above 0
        verdict = replace(verdict, beats_baseline=False, graph_helps=False)
    details = [_lead(verdict, len(learnt))] if verdict.beats_baseline else []
    if with_graph and len(without_graph) > 1:
        details.append(_graph_sentence(verdict, metric, estimate(without_graph), estimate(with_graph)))
    return replace(
        verdict,
        sentence=_sentence(verdict, metric, results.target.task),
        details=tuple(filter(None, details)),
    )


def _sentence(verdict: Verdict, metric: Metric, task: Task) -> str:
    assert verdict.best is not None
    cell = verdict.best.cell
    low, high = map(metric.text, verdict.interval)
    name = _name(metric)
    baseline = metric.text(verdict.baseline)
    if cell.is_baseline:
        return f"Nothing beats the baseline ({name} {baseline}): these features do not help here."
    where = "" if task in UNSUPERVISED else " on new rows"
    expected = f"{name} {metric.text(verdict.estimate)}{where} (95% interval {low} to {high})"
    if metric.name == "silhouette" and not verdict.beats_baseline:
        return f"The clusters overlap, so take them as a rough map: the clearest, from {cell.title}, have {expected}."
    if not verdict.beats_baseline and low == high:  # every draw agrees, so it is the baseline that is unsure
        scored = f"{cell.title} scores {low}, but on too few rows to be sure"
        return f"Nothing beats the baseline ({baseline}) beyond chance: {scored}."
    if not verdict.beats_baseline:
        return f"Nothing beats the baseline ({baseline}) beyond chance: from the best, {cell.title}, expect {expected}."
    weighted = "" if cell.strategy == "none" else f", weighted by {STRATEGIES[cell.strategy].title}"
    return (
        f"Use {cell.learner.title} on {cell.features.title}{weighted}: "
        f"expect {expected}, against {baseline} for the baseline."
    )


def _lead(verdict: Verdict, compared: int) -> str:
    rivals = sum(not result.cell.is_baseline for result in verdict.level)
    if compared == 1:
        return ""
    if not rivals:
        return f"Its lead is real: it is clearly ahead of {plural(compared - 1, 'other combination')}."
    return f"Its lead may be luck: {rivals} of {plural(compared - 1, 'other')} cannot be told from it."


def _graph_sentence(verdict: Verdict, metric: Metric, own: float, both: float) -> str:
    if not verdict.graph_helps:
        return "The graph adds nothing clear to your own columns."
    gain = metric.text(abs(both - own))
    return f"The graph helps: expect it to improve {_name(metric)} by {gain} over your own columns."


def _name(metric: Metric) -> str:
    return metric.title if metric.title.isupper() else metric.title[0].lower() + metric.title[1:]
