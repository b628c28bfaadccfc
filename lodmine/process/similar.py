"""The rows that are most like some liked ones, and the facts that they share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from lodmine.arrays import Ints
from lodmine.errors import InputError, unknown
from lodmine.features.choice import Choice, usual_strategies
from lodmine.process.apply import weighting_of_all_rows
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.store import digest

_REASONS = 3


def liked_rows(pipeline: Pipeline, names: Sequence[str]) -> Ints:
    """The rows that some names mean: a row's name, a linked cell, or "#12" for row 12."""
    if not names:
        raise InputError('Name at least one row to go by, with --like or as "like" under [similar].')
    texts = [
        pd.Series(pipeline.row_names),
        *(pipeline.table.text[links.column] for _, links in pipeline.usable_links),
    ]
    texts.append("#" + pd.Series(np.arange(1, len(pipeline.table) + 1)).astype(str))
    found = []
    for name in names:
        rows = np.flatnonzero(
            np.any([text.str.casefold() == name.strip().casefold() for text in texts], axis=0)
        )
        if not len(rows):
            raise unknown("row called", name, pipeline.row_names[:10_000])
        found.append(rows)
    return np.unique(np.concatenate(found))


def similar_rows(pipeline: Pipeline, choice: Choice, strategy: str, liked: Ints, top: int) -> pd.DataFrame:
    """Other rows by their mean cosine to the liked ones, each with the shared features that add most to it."""
    leaks = pipeline.preview_leaks

    def rank() -> pd.DataFrame:
        blocks = pipeline.counts(choice, leaks)
        weighting = weighting_of_all_rows(pipeline, blocks, choice, strategy)
        features = weighting.transform(blocks)
        lengths = np.sqrt(features.power(2).sum(axis=1))
        features = sparse.diags_array(1 / np.where(lengths > 0, lengths, 1), format="csr") @ features
        taste = features[liked].mean(axis=0)
        likeness = (features @ taste).round(12)
        likeness[liked] = 0
        rows = np.argsort(-likeness, kind="stable")[: min(top, (likeness > 0).sum())]

        holders = np.bincount(features.indices)  # of equal reasons, the rarer says more

        def reasons(row: int) -> str:
            own = features[[row]]
            parts = own.data * taste[own.indices]
            strongest = np.lexsort((holders[own.indices], -parts))[: min(_REASONS, (parts > 0).sum())]
            return "; ".join(feature.name for feature in weighting.describe(blocks, own.indices[strongest]))

        names = [pipeline.row_names[row] for row in rows]
        shared = list(map(reasons, rows))
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(rows) + 1),
                "row": rows + 1,
                "name": names,
                "similarity": likeness[rows],
                "shared": shared,
            }
        )

    key = digest(
        "similar",
        pipeline.counts_key(choice, leaks),
        pipeline.table_key,
        pipeline.process.table.model_dump(),
        choice.fitted,
        strategy,
        liked.tolist(),
        top,
    )
    return pipeline.remember(key, rank)


def recommendations(pipeline: Pipeline, like: Sequence[str], top: int) -> pd.DataFrame:
    """The similar rows under each of the process's feature sets and strategies; by default, under `values`."""
    liked = liked_rows(pipeline, like)
    planned = [(label, choice, spec.strategies) for spec, label, choice in choices(pipeline.process.features)]
    frames = {
        (label, strategy): similar_rows(pipeline, choice, strategy, liked, top)
        for label, choice, strategies in planned or [("values", Choice("values"), ())]
        if any(block.matrix.nnz for block in pipeline.counts(choice, pipeline.preview_leaks))
        for strategy in strategies or usual_strategies(choice.set)
    }
    if not any(map(len, frames.values())):
        raise InputError(
            "No other row shares a feature with these. Check that they are linked, or try another set."
        )
    return (
        pd.concat(frames, names=["features", "strategy", None])
        .reset_index(level=[0, 1])
        .reset_index(drop=True)
    )
