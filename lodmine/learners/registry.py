"""The table of learners, and the making of an estimator from an entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from inspect import signature
from typing import Any, TypeAlias

from lodmine import learners
from lodmine.errors import InputError, listing
from lodmine.options import Option, Part, Registry, Task

Loss: TypeAlias = Callable[[Any, Any, Any], float]
"""From true values, predictions and class probabilities (None for numbers) to a score; lower is better."""


@dataclass(frozen=True, kw_only=True)
class Learner(Part):
    """A way to predict a target, to score outliers or to find clusters."""

    estimators: Mapping[Task, str] = field(hash=False)
    """For each task that it suits, the name of its class in `lodmine.learners`."""
    tunes: bool = False
    """It splits its training rows to choose its settings, so `fit` takes `groups`."""

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(self.estimators)


def _neighbours(default: int) -> Option:
    return Option("k", int, default, "How many neighbours to look at.", minimum=1)


def _min_leaf(default: int) -> Option:
    return Option("min_leaf", int, default, "The fewest training rows that a leaf may hold.", minimum=1)


def _cost(default: float | None, remark: str = "") -> Option:
    text = f"The cost of a training error: higher follows the training rows more closely.{remark}"
    return Option("C", float, default, text, minimum=1e-8, maximum=1e8)


_CLUSTERS = Option(
    "k",
    int,
    None,
    "How many clusters. When not set, as many as the target has classes, or else the best by silhouette.",
    minimum=2,
    maximum=1_000,
)

LEARNERS: Registry[Learner] = Registry(
    "learner",
    Learner(
        name="naive_bayes",
        title="Naive Bayes",
        help="Adds up each feature's evidence for each class, as if the features were independent.",
        estimators={"classification": "NaiveBayes"},
    ),
    Learner(
        name="knn",
        title="k-NN",
        help="Takes the vote, or the average, of the most similar training rows.",
        estimators={"classification": "KNNClassifier", "regression": "KNNRegressor"},
        options=(_neighbours(3),),
    ),
    Learner(
        name="c45",
        title="C4.5",
        help="Grows a decision tree that you can read, and prunes the branches that look like chance.",
        estimators={"classification": "C45"},
        options=(
            Option("confidence", float, 0.25, "Lower values prune more.", minimum=1e-6, maximum=0.5),
            _min_leaf(2),
        ),
    ),
    Learner(
        name="svm",
        title="Linear SVM",
        help="Fits a linear model with a wide margin, and tunes itself on the training rows.",
        estimators={"classification": "SVMClassifier", "regression": "SVMRegressor"},
        tunes=True,
        options=(
            _cost(None, " Tuned when not set."),
            Option(
                "epsilon",
                float,
                None,
                "For numbers: errors up to this size cost nothing. Tuned along with C when not set.",
                minimum=0,
                advanced=True,
            ),
            Option(
                "bins",
                float,
                None,
                "For numbers: sort the target into bins with these edges, and predict a bin's average.",
                many=True,
                advanced=True,
            ),
            Option("inner_folds", int, 5, "How many folds to tune on.", minimum=2, advanced=True),
            Option(
                "inner_holdout",
                float,
                None,
                "Tune on this share of the training rows, in place of folds.",
                minimum=0.01,
                maximum=0.9,
                advanced=True,
            ),
        ),
    ),
    Learner(
        name="logistic",
        title="Logistic regression",
        help="Turns a weighted sum of the features into a probability for each class.",
        estimators={"classification": "Logistic"},
        options=(_cost(1.0),),
    ),
    Learner(
        name="random_forest",
        title="Random forest",
        help="Averages many decision trees, each grown on a random sample of the rows and features.",
        estimators={"classification": "ForestClassifier", "regression": "ForestRegressor"},
        options=(Option("trees", int, 100, "How many trees to grow.", minimum=1, maximum=10_000),),
    ),
    Learner(
        name="linear",
        title="Linear regression",
        help="Fits a weighted sum of the features, shrinking the weights as far as the rows call for.",
        estimators={"regression": "Linear"},
    ),
    Learner(
        name="m5rules",
        title="M5Rules",
        help="Learns a list of if-then rules that you can read, each ending in a linear formula.",
        estimators={"regression": "M5Rules"},
        options=(_min_leaf(4),),
    ),
    Learner(
        name="ridge",
        title="Ridge regression",
        help="Fits a weighted sum of the features, with a fixed penalty on large weights.",
        estimators={"regression": "Ridge"},
        options=(Option("alpha", float, 1.0, "The penalty: higher gives smaller weights.", minimum=1e-8),),
    ),
    Learner(
        name="gas",
        title="GAS",
        help="Global anomaly score: a row's mean distance to its nearest other rows.",
        estimators={"outliers": "GAS"},
        options=(_neighbours(25),),
    ),
    Learner(
        name="lof",
        title="LOF",
        help="Local outlier factor: how much emptier it is around a row than around its neighbours.",
        estimators={"outliers": "LOF"},
        options=(
            Option(
                "k",
                int,
                None,
                "How many neighbours to look at. When not set, the highest score for 10 to 20 counts.",
                minimum=1,
            ),
        ),
    ),
    Learner(
        name="loop",
        title="LoOP",
        help="Local outlier probability: compares a row with its neighbours, on a scale from 0 to 1.",
        estimators={"outliers": "LoOP"},
        options=(
            _neighbours(25),
            Option("extent", float, 3.0, "λ: higher gives lower scores.", minimum=0.01, advanced=True),
        ),
    ),
    Learner(
        name="kmeans",
        title="k-means",
        help="Moves k centres until each lies in the middle of its rows.",
        estimators={"clustering": "KMeans"},
        options=(_CLUSTERS,),
    ),
    Learner(
        name="agglomerative",
        title="Agglomerative",
        help="Starts with each row alone, and joins the closest groups until k are left.",
        estimators={"clustering": "Agglomerative"},
        options=(_CLUSTERS,),
    ),
)

PAPER_LEARNERS: dict[Task, tuple[str, ...]] = {
    "classification": ("naive_bayes", "knn", "c45"),
    "regression": ("linear", "m5rules", "knn"),
    "outliers": ("gas", "lof", "loop"),
}
"""Those that Ristoski and Paulheim compared."""


def make_learner(
    name: str,
    task: Task,
    options: Mapping[str, Any],
    *,
    seed: int,
    loss: Loss | None = None,
    balanced: bool = False,
) -> Any:
    """An unfitted estimator. `seed`, `loss` and `balanced` reach those that have a use for them."""
    learner = LEARNERS[name]
    if task not in learner.tasks:
        suitable = listing(other.name for other in LEARNERS if task in other.tasks)
        raise InputError(f'The learner "{name}" is not for {task}. Choose from {suitable}.')
    estimator = getattr(learners, learner.estimators[task])
    accepted = _parameters(estimator)
    settings = {key: value for key, value in learner.settings(options).items() if value is not None}
    if misplaced := sorted(settings.keys() - accepted):
        raise InputError(f'For {task}, the learner "{name}" has no use for {listing(misplaced)}.')
    shared = {"seed": seed, "loss": loss, "balanced": balanced}
    return estimator(**settings, **{key: shared[key] for key in shared.keys() & accepted})


@cache
def _parameters(estimator: type) -> frozenset[str]:
    return frozenset(signature(estimator).parameters)
