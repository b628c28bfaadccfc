"""The learners, as scikit-learn estimators that are imported only when first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lodmine.learners.bayes import NaiveBayes as NaiveBayes
    from lodmine.learners.c45 import C45 as C45
    from lodmine.learners.c45 import Node as Node
    from lodmine.learners.clusters import Agglomerative as Agglomerative
    from lodmine.learners.clusters import KMeans as KMeans
    from lodmine.learners.forest import ForestClassifier as ForestClassifier
    from lodmine.learners.forest import ForestRegressor as ForestRegressor
    from lodmine.learners.knn import KNNClassifier as KNNClassifier
    from lodmine.learners.knn import KNNRegressor as KNNRegressor
    from lodmine.learners.linear import Linear as Linear
    from lodmine.learners.m5rules import M5Rules as M5Rules
    from lodmine.learners.neighbours import nearest_rows as nearest_rows
    from lodmine.learners.outliers import GAS as GAS
    from lodmine.learners.outliers import LOF as LOF
    from lodmine.learners.outliers import LoOP as LoOP
    from lodmine.learners.penalised import Logistic as Logistic
    from lodmine.learners.penalised import Ridge as Ridge
    from lodmine.learners.rules import Condition as Condition
    from lodmine.learners.rules import Rule as Rule
    from lodmine.learners.rules import Term as Term
    from lodmine.learners.svm import SVMClassifier as SVMClassifier
    from lodmine.learners.svm import SVMRegressor as SVMRegressor

_EXPORTS = {
    "bayes": ("NaiveBayes",),
    "c45": ("C45", "Node"),
    "clusters": ("Agglomerative", "KMeans"),
    "forest": ("ForestClassifier", "ForestRegressor"),
    "knn": ("KNNClassifier", "KNNRegressor"),
    "linear": ("Linear",),
    "m5rules": ("M5Rules",),
    "neighbours": ("nearest_rows",),
    "outliers": ("GAS", "LOF", "LoOP"),
    "penalised": ("Logistic", "Ridge"),
    "rules": ("Condition", "Rule", "Term"),
    "svm": ("SVMClassifier", "SVMRegressor"),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
