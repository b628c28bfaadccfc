"""One cell, fitted on some rows: the only place where weighting and learner meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError
from lodmine.evaluation.cells import Cell, Predictions
from lodmine.evaluation.metrics import Outcome, score
from lodmine.evaluation.registry import METRICS
from lodmine.evaluation.target import Target
from lodmine.features.block import Block, Feature
from lodmine.features.labels import Labels
from lodmine.features.weighting import Weighting
from lodmine.learners.registry import LEARNERS, make_learner
from lodmine.options import UNSUPERVISED


@dataclass(frozen=True, eq=False)
class Problem:
    """What all cells of a grid share."""

    target: Target
    groups: Ints
    """Rows with one number stay on one side of every split, inner ones too."""
    metric: str
    seed: int
    balanced: bool = False


def take(blocks: Sequence[Block], rows: Ints) -> list[Block]:
    return [block.take(rows) for block in blocks]


def fit_weighting(cell: Cell, training: Sequence[Block], labels: Labels | None) -> Weighting:
    choice = cell.features.choice
    weighting = Weighting(training, cell.strategy, labels, **(choice.fitted if choice else {}))
    if not weighting.width:
        raise InputError(
            f'"{cell.features.title}" gives no features for these rows: the graph has none, or the '
            'leak guard, "exclude" or "min_frequency" left none. Change that, or choose another set.'
        )
    return weighting


@dataclass(frozen=True, eq=False)
class Model:
    target: Target
    learner: Any

    @classmethod
    def fit(cls, problem: Problem, cell: Cell, features: sparse.csr_array, rows: Ints) -> "Model":
        """Fit the cell's learner on the features of some of the target's rows."""
        target, choice = problem.target, cell.learner
        loss = partial(_loss, problem.metric)
        known = {"k": len(target.classes)} if target.task == "clustering" and target.classes else {}
        learner = make_learner(
            choice.name,
            target.task,
            {**known, **choice.options},
            seed=problem.seed,
            loss=loss,
            balanced=problem.balanced,
        )
        if target.task in UNSUPERVISED:
            return cls(target, learner.fit(features))
        extra = {"groups": problem.groups[rows]} if LEARNERS[choice.name].tunes else {}
        return cls(target, learner.fit(features, target.values[rows], **extra))

    def predict(self, features: sparse.csr_array) -> Predictions:
        """For outliers and clusters, what it found for the rows that it was fitted on."""
        if self.target.task == "outliers":
            return Predictions(np.asarray(self.learner.scores_, float))
        if self.target.task == "clustering":
            return Predictions(self.learner.labels_.astype(float), silhouettes=self.learner.silhouettes_)
        predicted = np.asarray(self.learner.predict(features), float)
        if not self.target.classes:
            return Predictions(predicted)
        probabilities = np.zeros((len(predicted), len(self.target.classes)))
        probabilities[:, self.learner.classes_] = self.learner.predict_proba(features)
        return Predictions(predicted, probabilities)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A cell's weighting and model, with the blocks of all rows that it may be asked about."""

    blocks: Sequence[Block]
    weighting: Weighting
    model: Model

    @classmethod
    def on(cls, problem: Problem, cell: Cell, blocks: Sequence[Block], rows: Ints) -> "Fitted":
        training = take(blocks, rows)
        weighting = fit_weighting(cell, training, problem.target.labels(rows))
        return cls(blocks, weighting, Model.fit(problem, cell, weighting.transform(training), rows))

    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self.blocks)

    def features(self, rows: Ints) -> sparse.csr_array:
        return self.weighting.transform(take(self.blocks, rows))

    def describe(self, columns: Ints) -> list[Feature]:
        return self.weighting.describe(self.blocks, columns)


def baseline(problem: Problem, train: Ints, size: int) -> Predictions:
    """What one predicts with no features: the majority class, the mean, or one score or cluster for all."""
    target = problem.target
    if target.task in UNSUPERVISED:
        return Predictions(
            np.zeros(size), silhouettes=np.zeros(size) if target.task == "clustering" else None
        )
    values = target.values[train]
    if not target.classes:
        return Predictions(np.full(size, _best_constant(problem.metric, values)))
    majority = float(np.bincount(values.astype(int)).argmax())
    # Class shares differ a little from fold to fold, which would move a pooled AUC away from 0.5.
    return Predictions(np.full(size, majority), np.full((size, len(target.classes)), 1 / len(target.classes)))


def _best_constant(metric: str, values: Floats | Ints) -> float:
    """The mean is best for squared errors only; under another metric it would be too easy to beat."""
    if metric in ("rmse", "mse"):
        return float(values.mean())
    tried = np.unique(np.quantile(values, np.linspace(0, 1, 101), method="nearest"))
    return float(min(tried, key=lambda constant: _loss(metric, values, np.full(len(values), constant), None)))


def _loss(name: str, truth: Floats | Ints, predicted: Floats | Ints, probabilities: Floats | None) -> float:
    return -METRICS[name].sign * score(METRICS[name], Outcome(truth, predicted, probabilities))
