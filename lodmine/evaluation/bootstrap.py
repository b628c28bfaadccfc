"""What the best of many cells is worth (Tsamardinos, Greasidou and Borboudakis 2018)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lodmine.arrays import Floats, Ints
from lodmine.evaluation.metrics import Outcome
from lodmine.evaluation.registry import Metric

_DRAWS = 500
_WEIGHTS_AT_ONCE = 4_000_000
_LEVEL = 0.05


@dataclass(frozen=True)
class Draws:
    """Each cell's score in each bootstrap draw, on the rows drawn and on the rows left out. Higher is better."""

    inside: Floats
    outside: Floats

    @classmethod
    def of(cls, metric: Metric, outcomes: Sequence[Outcome], units: Ints, seed: int) -> "Draws":
        formula = metric.load()
        inside, outside = [], []
        for weights in resample(units, _DRAWS, seed):
            left_out = (weights == 0).astype(float)
            inside.append([formula(outcome, weights) for outcome in outcomes])
            outside.append([formula(outcome, left_out) for outcome in outcomes])
        drawn, rest = metric.sign * np.hstack(inside), metric.sign * np.hstack(outside)
        defined = ~(np.isnan(drawn) | np.isnan(rest)).any(axis=0)
        return cls(drawn[:, defined], rest[:, defined])

    def __len__(self) -> int:
        return self.inside.shape[1]

    def picked(self, among: Sequence[int]) -> Floats:
        """For each draw: pick the best of some cells on the rows drawn, and score it on the others."""
        winners = np.asarray(among)[self.inside[among].argmax(axis=0)]
        return self.outside[winners, np.arange(len(self))]

    def beats(self, these: Sequence[int], those: Sequence[int]) -> bool:
        """Whether picking among these cells does better than among those, on rows that had no say in it."""
        return bool(np.quantile(self.picked(these) - self.picked(those), _LEVEL) > 0)

    def level_with(self, best: int) -> list[int]:
        """The other cells that cannot be told from the best."""
        leads = np.quantile(self.inside[best] - self.inside, _LEVEL / 2, axis=1)
        return [cell for cell in np.flatnonzero(leads <= 1e-12).tolist() if cell != best]


def interval(scores: Floats) -> tuple[float, float]:
    low, high = np.quantile(scores, [_LEVEL / 2, 1 - _LEVEL / 2])
    return float(low), float(high)


def resample(units: Ints, draws: int, seed: int) -> Iterator[Floats]:
    """Row weights for some draws at a time. Whole units are drawn, so a row weighs alike in all repeats."""
    unit_of_row, names = pd.factorize(units)
    random = np.random.default_rng(seed)
    step = max(1, _WEIGHTS_AT_ONCE // len(units))
    for start in range(0, draws, step):
        picks = random.integers(len(names), size=(min(step, draws - start), len(names)))
        counts = np.stack([np.bincount(pick, minlength=len(names)) for pick in picks])
        yield counts[:, unit_of_row].astype(float)
