"""What the pages show of a process beyond its scores: sizes, one row's weights, and explanations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lodmine.arrays import Floats, Ints
from lodmine.evaluation import explain
from lodmine.evaluation.cells import Cell
from lodmine.evaluation.clusters import describe_clusters
from lodmine.evaluation.leaks import column_leaks
from lodmine.evaluation.model import Fitted, fit_weighting, take
from lodmine.features.block import Feature, unique_names
from lodmine.features.choice import Choice
from lodmine.features.needs import needs_of
from lodmine.features.registry import STRATEGIES
from lodmine.features.weighting import BlockWeighting
from lodmine.graph.around import DRAWING, Neighbour, neighbours
from lodmine.process.featuring import Leaks
from lodmine.process.pipeline import Pipeline
from lodmine.store import digest

T = TypeVar("T")

_MOST_WEIGHTS = 200
_MOST_SPLITS = 10
_MOST_MAPPED = 2_000


@dataclass(frozen=True)
class Size:
    features: int
    per_row: float
    """How many of them a row has, on average."""

    @property
    def fill(self) -> float:
        return self.per_row / max(self.features, 1)


def size(pipeline: Pipeline, choice: Choice) -> Size:
    leaks = pipeline.preview_leaks

    def measure() -> Size:
        uses = np.concatenate([np.bincount(block.matrix.indices) for block in pipeline.counts(choice, leaks)])
        uses = uses[uses >= choice.fitted["min_frequency"]]
        return Size(len(uses), uses.sum() / len(pipeline.table))

    # This is quick once the counts are there, so it is made even when only peeking.
    return pipeline.store.remember(digest("size", pipeline.counts_key(choice, leaks), choice.fitted), measure)


def named_rows(pipeline: Pipeline) -> tuple[Sequence[str], Ints]:
    """Each row's name, and the rows that are linked."""

    def name() -> tuple[Sequence[str], Ints]:
        return pipeline.row_names, np.flatnonzero(pipeline.linked)

    return pipeline.remember(digest("row names", pipeline.table_key, pipeline.linked_key), name)


def suspects(pipeline: Pipeline) -> Leaks:
    """All that the guard finds, allowed or not, from the rows that it may see."""
    return pipeline.suspects(pipeline.preview_rows)


def leaking_columns(pipeline: Pipeline, columns: Sequence[str]) -> Mapping[str, str]:
    """Those of the table's columns that restate the target, with the evidence."""
    if not pipeline.guarded:
        return {}
    key, target = digest("leaking columns", pipeline.target_key, columns), pipeline.target
    return pipeline.remember(
        key, lambda: column_leaks(pipeline.table, columns, target, np.arange(len(target)))
    )


def row_weights(pipeline: Pipeline, choice: Choice, strategies: Sequence[str], row: int) -> pd.DataFrame:
    """One row's features, the most frequent first, with c, T, df, N and their weight under each strategy."""
    leaks = pipeline.preview_leaks

    def weigh() -> pd.DataFrame:
        parts = []
        for block in pipeline.counts(choice, leaks):
            one = block.take(np.array([row]))
            order = np.argsort(-one.matrix.data, kind="stable")[:_MOST_WEIGHTS]
            columns = one.matrix.indices[order]
            part = {
                "feature": block.describe(columns),
                "c": one.matrix.data[order],
                "T": one.totals[0] if block.kind == "counts" else np.nan,
                "df": np.bincount(block.matrix.indices)[columns],
                "N": len(pipeline.table),
            }
            for strategy in strategies:
                weighting = BlockWeighting(block, STRATEGIES[strategy], 1, None)
                weights = weighting.transform(one, True).toarray()[0]
                part[strategy] = weights[np.searchsorted(weighting.kept, columns)]
            parts.append(pd.DataFrame(part))
        frame = pd.concat(parts, ignore_index=True).sort_values(["c", "df"], ascending=False, kind="stable")
        return frame.assign(name=unique_names(list(frame["feature"]), pipeline.prefixes)).reset_index(
            drop=True
        )

    return pipeline.remember(digest("weights", pipeline.counts_key(choice, leaks), strategies, row), weigh)


def surroundings(
    pipeline: Pipeline, row: int, choice: Choice | None, marked: Sequence[Feature]
) -> dict[str, list[Neighbour]]:
    """For each link of a row, its first entity's neighbourhood, with the triples of some features marked."""

    def draw() -> dict[str, list[Neighbour]]:
        drawings = {}
        for spec, links in pipeline.usable_links:
            title, iris = pipeline.link_title(spec), links.iris[row][:1]
            needs = DRAWING | needs_of(choice) if choice else DRAWING
            graph = pipeline.graph_for(pipeline.process.graph_of(spec), [iris], needs, pipeline.preview_leaks)
            paths = [path for feature in marked if feature.link == title for path in feature.paths]
            if iris and (drawing := neighbours(graph, iris[0], paths)):
                drawings[title] = drawing
        return drawings

    leaks = list(map(pipeline.preview_leaks.key, pipeline.process.graph))
    return pipeline.remember(
        digest("surroundings", pipeline.linked_key, leaks, row, repr(choice), repr(marked)), draw
    )


@dataclass(frozen=True)
class Explainer:
    """Explanations of one cell. Rows are positions among the target's."""

    pipeline: Pipeline
    cell: Cell

    def fitted(self, held_out: int | None = None) -> Fitted:
        """The cell fitted on all rows, or as in the first split that tests a row."""
        pipeline, protocol = self.pipeline, self.pipeline.protocol
        rows: Ints
        if held_out is None:
            rows, number = np.arange(len(pipeline.target)), -1
        else:
            number = next(at for at, split in enumerate(protocol.splits) if held_out in split.test)
            rows = protocol.splits[number].train

        def fit() -> Fitted:
            leaks = pipeline.leaks() if number < 0 else pipeline.split_leaks[number]
            blocks = take(pipeline.blocks(self.cell.features, leaks), pipeline.target.rows)
            return Fitted.on(protocol.problem, self.cell, blocks, rows)

        return self._remember(fit, "fitted", number)

    def important_features(self) -> list[explain.Weight]:
        pipeline, protocol = self.pipeline, self.pipeline.protocol

        def measure() -> list[explain.Weight]:
            splits, blocks = (
                protocol.splits[:_MOST_SPLITS],
                pipeline.split_blocks(self.cell.features)[:_MOST_SPLITS],
            )
            return explain.important_features(protocol.problem, self.cell, splits, blocks, pipeline.progress)

        return self._remember(measure, "importance")

    def readable_model(self) -> tuple[Any, dict[int, str]]:
        """The tree or rules from all rows, in the columns' own units, and the names of those that they read."""
        fitted = self.fitted()
        used = explain.tested_features(fitted.model.learner)
        names = self._remember(lambda: unique_names(fitted.describe(used), self.pipeline.prefixes), "names")
        return fitted.model.learner.in_units(*fitted.weighting.units), dict(
            zip(used.tolist(), names, strict=True)
        )

    def reasons(self, row: int) -> list[explain.Weight]:
        return self._remember(lambda: explain.row_reasons(self.fitted(row), row), "reasons", row)

    def differences(self, row: int) -> tuple[list[explain.Weight], Ints]:
        return self._remember(lambda: explain.differences(self.fitted(), row), "differences", row)

    def clusters(self) -> pd.DataFrame:
        return self._remember(
            lambda: describe_clusters(self.fitted(), self.pipeline.row_names, self.pipeline.prefixes),
            "clusters",
        )

    def map(self, strategy: str) -> tuple[Ints, Floats]:
        """Some rows, and their places in a plane under a strategy."""

        def flatten() -> tuple[Ints, Floats]:
            pipeline, seed = self.pipeline, self.pipeline.process.evaluate.seed
            rows = np.sort(np.random.default_rng(seed).permutation(len(pipeline.target))[:_MOST_MAPPED])
            blocks = take(pipeline.blocks(self.cell.features, pipeline.leaks()), pipeline.target.rows)
            weighting = fit_weighting(
                replace(self.cell, strategy=strategy),
                blocks,
                pipeline.target.labels(np.arange(len(pipeline.target))),
            )
            return rows, explain.flattened(weighting.transform(take(blocks, rows)), seed)

        return self._remember(flatten, "map", strategy)

    def _remember(self, make: Callable[[], T], *what: object) -> T:
        return self.pipeline.remember(digest(self.pipeline.cell_key(self.cell), what), make)
