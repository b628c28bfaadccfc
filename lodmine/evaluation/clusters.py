"""What each cluster is, in terms of its features and its rows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lodmine.evaluation.model import Fitted
from lodmine.features.block import unique_names
from lodmine.features.labels import Labels, correlations

_FEATURES, _MEMBERS = 5, 5


def describe_clusters(fitted: Fitted, row_names: Sequence[str], prefixes: Mapping[str, str]) -> pd.DataFrame:
    """For each cluster: its size, the features that go most with it, and its most central rows."""
    learner, features = fitted.model.learner, fitted.weighting.transform(fitted.blocks)
    labels = Labels(learner.labels_, True)
    leaning, having, sizes = (
        correlations(features, labels.classes),
        labels.rows_having(features),
        np.bincount(labels.values.astype(int)),
    )
    are_values = fitted.weighting.are_values

    def telling(cluster: int) -> str:
        columns = np.argsort(-leaning[:, cluster].round(12), kind="stable")[:_FEATURES]
        columns = columns[leaning[columns, cluster] > 0]
        inside = having[columns, cluster] / sizes[cluster]
        outside = (having[columns].sum(axis=1) - having[columns, cluster]) / (sizes.sum() - sizes[cluster])
        return "; ".join(
            f"high {name}" if is_value or here <= there else f"{name} ({here:.0%}, elsewhere {there:.0%})"
            for name, is_value, here, there in zip(
                unique_names(fitted.describe(columns), prefixes),
                are_values[columns],
                inside,
                outside,
                strict=True,
            )
        )

    central = np.argsort(-learner.silhouettes_, kind="stable")
    members = [central[labels.values[central] == cluster][:_MEMBERS] for cluster in range(len(sizes))]
    return pd.DataFrame(
        {
            "cluster": np.arange(1, len(sizes) + 1),
            "rows": sizes,
            "features": [telling(cluster) or "nothing that the others lack" for cluster in range(len(sizes))],
            "such as": [", ".join(row_names[row] for row in rows) for rows in members],
        }
    )
