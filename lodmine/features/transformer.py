"""Graph features as a scikit-learn transformer."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from lodmine.errors import InputError
from lodmine.features.block import Block, unique_names
from lodmine.features.choice import Choice, usual_strategies
from lodmine.features.counting import RowEntities, RowIris, check_patterns, count_rows, is_transductive
from lodmine.features.labels import Labels
from lodmine.features.needs import needs_of
from lodmine.features.weighting import Weighting, is_supervised
from lodmine.graph.names import iris_in
from lodmine.sources.source import Source, check_source, graph_around
from lodmine.table.cells import cell_text


class GraphFeatures(TransformerMixin, BaseEstimator):
    """Turns a column of IRIs into a sparse matrix of weighted graph features.

    A cell holds one IRI, several parted by spaces, or nothing, which gives a row of zeros.
    `graph` may be an endpoint. `features` is the name of a set, or a `Choice` of a set and its options.
    """

    def __init__(
        self, graph: Source, features: str | Choice = "rel_out", strategy: str | None = None
    ) -> None:
        self.graph = graph
        self.features = features
        self.strategy = strategy

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        blocks = self._fit(X, y)
        return self.weighting_.transform(blocks)

    def transform(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        # Where labels depend on who else is counted, new rows alone would get labels that training never saw.
        company = self.training_iris_ if is_transductive(self._choice) else []
        blocks = self._count([*company, *self._iris(X)])
        return self.weighting_.transform(blocks)[len(company) :]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        features = self.weighting_.describe(self._count(self.training_iris_))
        return np.array(unique_names(features, self.graph.prefixes), object)

    @property
    def _choice(self) -> Choice:
        return Choice(self.features) if isinstance(self.features, str) else self.features

    def _fit(self, X: Any, y: Any) -> list[Block]:
        check_source(self.graph)
        iris = self._iris(X)
        blocks = self._count(iris, must_link=True)
        check_patterns(blocks, self._choice)
        strategy = self.strategy or usual_strategies(self._choice.set)[0]
        supervised = y is not None and is_supervised(strategy, self._choice.fitted["select"])
        self.weighting_ = Weighting(
            blocks, strategy, Labels.of(y) if supervised else None, **self._choice.fitted
        )
        self.training_iris_ = iris
        return blocks

    def _count(self, iris: RowIris, *, must_link: bool = False) -> list[Block]:
        graph = graph_around(self.graph, (iri for row in iris for iri in row), needs_of(self._choice))
        linked = RowEntities.find(graph, iris)
        if must_link and not len(linked.entities):
            raise InputError(
                "The graph knows none of these IRIs. To start from names, use lodmine.link first."
            )
        return count_rows(graph, linked, self._choice, around=partial(graph_around, self.graph))

    def _iris(self, X: Any) -> RowIris:
        if isinstance(X, str):
            raise InputError("GraphFeatures takes one column of IRIs. Put a single IRI in a list.")
        if getattr(X, "ndim", 1) == 2:
            if X.shape[1] != 1:
                raise InputError(
                    f"GraphFeatures takes one column of IRIs, not {X.shape[1]}. Use one for each."
                )
            X = np.asarray(X, object)[:, 0]
        cells = X.tolist() if hasattr(X, "tolist") else X
        return [iris_in(cell_text(cell), self.graph.prefixes) for cell in cells]
