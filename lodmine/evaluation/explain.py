"""Why a cell predicts what it does, measured on rows that its model has not seen."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from lodmine.arrays import Floats, Ints
from lodmine.evaluation.cells import Cell, Predictions
from lodmine.evaluation.model import Fitted, Problem
from lodmine.evaluation.splits import Split
from lodmine.features.block import Block, Feature, count_matrix
from lodmine.features.labels import correlations
from lodmine.graph.names import short_name
from lodmine.learners.neighbours import nearest_rows
from lodmine.progress import Progress

SHOWN = 15
_CANDIDATES = 40
_MOST_TEST_ROWS = 200
_MOST_ROW_FEATURES = 400
_NEIGHBOURS = 10


@dataclass(frozen=True)
class Weight:
    feature: Feature
    size: float
    remark: str = ""


def important_features(
    problem: Problem,
    cell: Cell,
    splits: Sequence[Split],
    blocks: Sequence[Sequence[Block]],
    progress: Progress,
) -> list[Weight]:
    """By what share the squared error on held-out rows grows when one feature is scrambled.

    Each training part names the candidates: the features that go most with its target, and those that a
    tree or rules test. A scrambled feature takes its values from random training rows.
    """
    random = np.random.default_rng(problem.seed)
    growth: dict[Feature, float] = defaultdict(float)
    leaning: dict[Feature, Floats] = {}
    total = 0.0
    for done, (split, its_blocks) in enumerate(zip(splits, blocks, strict=True)):
        progress("Measuring features", done, len(splits))
        fitted = Fitted.on(problem, cell, its_blocks, split.train)
        tested = np.sort(random.permutation(split.test)[:_MOST_TEST_ROWS])
        train, test = fitted.features(split.train), fitted.features(tested)
        leans = correlations(train, _as_matrix(problem, split.train))
        strongest = np.argsort(-np.abs(leans).max(axis=1), kind="stable")[:_CANDIDATES]
        candidates = np.union1d(strongest, tested_features(fitted.model.learner)[:_CANDIDATES]).astype(int)
        donors = random.integers(len(split.train), size=len(tested))
        change = (train[donors][:, candidates] - test[:, candidates]).tocoo()
        truth = _as_matrix(problem, tested)
        before = _squared_errors(fitted.model.predict(test), truth)
        total += before.sum()
        if not change.nnz:
            continue
        scrambled = _changed(test, change.row, candidates[change.col], change.data)
        after = _squared_errors(fitted.model.predict(scrambled), truth[change.row])
        grown = np.bincount(change.col, after - before[change.row], len(candidates))
        for feature, size, column in zip(fitted.describe(candidates), grown, candidates, strict=True):
            growth[feature] += size
            leaning[feature] = leaning.get(feature, 0) + leans[column]
    # A flawless model has no error to take a share of; one row's worth stands in.
    total = total or 1.0
    ranked = sorted(
        (feature for feature in growth if growth[feature] > 1e-9 * total), key=lambda each: -growth[each]
    )
    return [
        Weight(feature, growth[feature] / total, _leans(problem, leaning[feature]))
        for feature in ranked[:SHOWN]
    ]


def row_reasons(fitted: Fitted, row: int) -> list[Weight]:
    """How far each of a row's features moves its prediction: the value, or the predicted class's probability.

    A tree or rules also go by what a row lacks, so what they test is tried at its highest value.
    """
    features = fitted.features(np.array([row]))
    strongest = np.argsort(-np.abs(features.data), kind="stable")[:_MOST_ROW_FEATURES]
    columns, changes = features.indices[strongest], -features.data[strongest]
    lacking = np.setdiff1d(tested_features(fitted.model.learner), features.indices)
    if len(lacking):
        highest = fitted.weighting.transform(fitted.blocks)[:, lacking].max(axis=0).toarray()
        columns, changes = np.r_[columns, lacking], np.r_[changes, highest]
    if not len(columns):
        return []
    whole = fitted.model.predict(features)
    otherwise = fitted.model.predict(_changed(features, np.zeros_like(columns), columns, changes))
    output = int(whole.predicted[0]) if whole.probabilities is not None else 0
    return _largest(fitted, columns, _output(whole)[0, output] - _output(otherwise)[:, output], lacking)


def differences(fitted: Fitted, row: int) -> tuple[list[Weight], Ints]:
    """How a row's features differ from the mean of its nearest other rows, and those rows."""
    features = fitted.weighting.transform(fitted.blocks)
    nearest, _ = nearest_rows(features, row, _NEIGHBOURS)
    gaps = features[[row]].toarray()[0] - features[nearest].mean(axis=0)
    return _largest(fitted, np.arange(len(gaps)), gaps), nearest


def flattened(features: sparse.csr_array, seed: int) -> Floats:
    """The rows on their first two principal components."""
    if min(features.shape) > 2 and (features[1:] != features[:-1]).nnz:
        return PCA(2, svd_solver="arpack", random_state=seed).fit_transform(features)
    return np.pad(features[:, :2].toarray(), ((0, 0), (0, max(0, 2 - features.shape[1]))))


def tested_features(learner: object) -> Ints:
    """The columns that a tree or rules read; none for other learners."""
    tests = [node.condition for node in getattr(learner, "nodes_", ()) if node.condition]
    parts = [part for rule in getattr(learner, "rules_", ()) for part in (*rule.conditions, *rule.terms)]
    return np.array(list(dict.fromkeys(part.feature for part in (*tests, *parts))), int)


def _largest(fitted: Fitted, columns: Ints, sizes: Floats, lacking: Collection[int] = ()) -> list[Weight]:
    order = np.argsort(-np.abs(sizes), kind="stable")[:SHOWN]
    order = order[np.abs(sizes[order]) > 1e-12]
    return [
        Weight(Feature(f"lacks {feature.name}") if columns[at] in lacking else feature, float(sizes[at]))
        for at, feature in zip(order, fitted.describe(columns[order]), strict=True)
    ]


def _changed(features: sparse.csr_array, rows: Ints, columns: Ints, by: Floats) -> sparse.csr_array:
    """A copy of a row for each change, with that one change made."""
    shape = (len(rows), features.shape[1])
    return features[rows] + count_matrix(np.arange(len(rows)), columns, shape, by)


def _as_matrix(problem: Problem, rows: Ints) -> Floats:
    """The target as one column of numbers, or a column of 0 and 1 for each class."""
    values, classes = problem.target.values[rows], problem.target.classes
    return np.eye(len(classes))[values.astype(int)] if classes else values[:, None].astype(float)


def _output(predictions: Predictions) -> Floats:
    return predictions.predicted[:, None] if predictions.probabilities is None else predictions.probabilities


def _squared_errors(predictions: Predictions, truth: Floats) -> Floats:
    return ((_output(predictions) - truth) ** 2).sum(axis=1)


def _leans(problem: Problem, leans: Floats) -> str:
    target = problem.target
    if target.classes:
        return f'goes with "{short_name(target.classes[int(leans.argmax())])}"'
    return f"goes with {'higher' if leans[0] > 0 else 'lower'} {target.column}"
