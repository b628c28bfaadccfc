"""M5Rules (Holmes, Hall and Frank 1999): a list of rules, each the largest leaf of a pruned model tree."""

from collections import defaultdict
from copy import copy
from itertools import pairwise
from typing import Self

import numpy as np

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.learners.base import Regressor
from lodmine.learners.growing import Tree, grow
from lodmine.learners.linear import plausible_range
from lodmine.learners.matrices import Rows
from lodmine.learners.model_tree import Models, fit_and_prune
from lodmine.learners.rules import Condition, Names, Rule, Term
from lodmine.learners.splitting import LEAF, NUMBERS, Entries, Target

SMOOTHING_ROWS = 15
MOST_ROWS = 20_000


class M5Rules(Regressor):
    """The first of `rules_` whose conditions hold makes the prediction. The last one has none."""

    learner = "m5rules"

    def __init__(self, *, min_leaf: int = 4) -> None:
        self.min_leaf = min_leaf

    def _fit(self, rows: Rows, target: Floats) -> None:
        if len(target) > MOST_ROWS:
            raise InputError(
                f"M5Rules grows a whole tree for each rule, which takes too long on {len(target):,} rows "
                f'(it accepts {MOST_ROWS:,}). Use "linear", "ridge" or "random_forest".'
            )
        # In standard units, one tolerance for rounding suits every target.
        centre, unit = float(target.mean()), float(target.std()) or 1.0
        standard = Target(NUMBERS, np.zeros(len(target), np.int64), (target - centre) / unit)
        entries, is_left = Entries.of(rows), np.ones(len(target), bool)
        rules = []
        while is_left.any():
            tree, members, spans = grow(entries, np.flatnonzero(is_left), standard, self.min_leaf)
            models = fit_and_prune(tree, members, spans, rows, standard.amounts)
            sizes = spans[:, 1] - spans[:, 0]
            path = _path_to_largest_leaf(tree, sizes)
            covered = members[slice(*spans[path[-1]])]
            intercept, weights = _smoothed(models, path, sizes)
            intercept = centre + unit * intercept
            terms = tuple(Term(feature, unit * weight) for feature, weight in sorted(weights.items()))
            bounds = plausible_range(target[covered])
            errors = _formula(rows, intercept, terms, bounds)[covered] - target[covered]
            rmse = float(np.sqrt(np.mean(errors**2)))
            rules.append(Rule(_conditions(tree, path), intercept, terms, bounds, len(covered), rmse))
            is_left[covered] = False
            entries = entries.where(is_left[entries.rows])
        self.rules_ = tuple(rules)

    def _predict(self, rows: Rows) -> Floats:
        predictions, columns = np.zeros(rows.shape[0]), rows.tocsc()
        for rule in reversed(self.rules_):
            holds = np.ones(rows.shape[0], bool)
            for condition in rule.conditions:
                values = np.zeros(rows.shape[0])
                stored = slice(*columns.indptr[condition.feature : condition.feature + 2])
                values[columns.indices[stored]] = columns.data[stored]
                holds &= (values > condition.threshold) == condition.above
            predictions[holds] = _formula(rows, rule.intercept, rule.terms, rule.bounds)[holds]
        return predictions

    def in_units(self, zeros: Floats, steps: Floats) -> Self:
        """The same rules for features that were fitted as (value - zero) / step, and are now given as values."""
        other = copy(self)
        other.rules_ = tuple(rule.in_units(zeros, steps) for rule in self.rules_)
        return other

    def describe(self, feature_names: Names | None = None) -> str:
        """The rules as text, in the order in which they are tried."""
        self._require_fitted()
        return "\n\n".join(
            f"Rule {number} ({plural(rule.rows, 'row')}, RMSE {rule.rmse:.4g})\n"
            + rule.describe(feature_names)
            for number, rule in enumerate(self.rules_, start=1)
        )

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


def _path_to_largest_leaf(tree: Tree, sizes: Ints) -> list[int]:
    parents, reachable = {}, [0]
    for node in reachable:
        if tree.feature[node] != LEAF:
            children = int(tree.below[node]), int(tree.below[node]) + 1
            parents.update(dict.fromkeys(children, node))
            reachable += children
    path = [max((node for node in reachable if tree.feature[node] == LEAF), key=sizes.__getitem__)]
    while path[-1] in parents:
        path.append(parents[path[-1]])
    return path[::-1]


def _conditions(tree: Tree, path: list[int]) -> tuple[Condition, ...]:
    """The tests along a path. Of those on one side of a feature, only the last and tightest is kept."""
    tightest = {}
    for node, child in pairwise(path):
        feature, above = int(tree.feature[node]), bool(child != tree.below[node])
        tightest[feature, above] = Condition(feature, float(tree.threshold[node]), above)
    return tuple(tightest.values())


def _smoothed(models: Models, path: list[int], sizes: Ints) -> tuple[float, dict[int, float]]:
    """A leaf's intercept and weights, blended with the models above it: the more, the fewer rows it has."""
    intercept, weights, remaining = 0.0, defaultdict[int, float](float), 1.0
    for node, child in zip(path, [*path[1:], None], strict=True):
        share = (
            remaining if child is None else remaining * SMOOTHING_ROWS / (int(sizes[child]) + SMOOTHING_ROWS)
        )
        remaining -= share
        intercept += share * float(models.intercepts[node])
        for slot in range(models.sizes[node] if share else 0):
            weights[int(models.features[node, slot])] += share * float(models.weights[node, slot])
    return intercept, weights


def _formula(rows: Rows, intercept: float, terms: tuple[Term, ...], bounds: tuple[float, float]) -> Floats:
    weights = np.zeros(rows.shape[1])
    weights[[term.feature for term in terms]] = [term.weight for term in terms]
    return np.clip(rows @ weights + intercept, *bounds)
