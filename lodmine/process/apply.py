"""Taking a process's work away: the enriched table, and predictions for new rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lodmine.errors import InputError, listing
from lodmine.evaluation.cells import Cell, Predictions, Variant
from lodmine.evaluation.metrics import as_counts
from lodmine.evaluation.model import Fitted, baseline, take
from lodmine.evaluation.results import Results
from lodmine.evaluation.target import class_labels
from lodmine.features.block import Block, unique_names
from lodmine.features.choice import Choice, usual_strategies
from lodmine.features.columns import as_numbers, own_columns
from lodmine.features.matching import Merge
from lodmine.features.weighting import Weighting, is_supervised
from lodmine.graph.names import compact
from lodmine.linking.links import Links, any_linked
from lodmine.process.description import GraphSpec, LinkSpec
from lodmine.process.featuring import Leaks
from lodmine.process.pipeline import Pipeline
from lodmine.store import digest
from lodmine.table.cells import (
    MISSING_MARKS,
    cell_text,
    distinct_names,
    marks_missing,
    number_readings,
    with_columns,
)
from lodmine.table.read import Table
from lodmine.table.strays import no_numbers
from lodmine.table.write import Wide


def linked_table(pipeline: Pipeline) -> pd.DataFrame:
    """The table, with the IRI, label and score of each link."""
    frame = _with_names(pipeline.table, pipeline.link_specs)
    for spec, links in pipeline.checked_links:
        frame = replace(links, column=pipeline.link_title(spec)).added_to(frame)
    return frame


def _with_names(table: Table, links: Sequence[LinkSpec]) -> pd.DataFrame:
    """The typed columns, but a linked one as text if its numbers would spell the names otherwise."""
    columns = {table.column(spec.column) for spec in links}
    typed = (name for name in columns if table.frame[name].dtype.kind != "O")
    spoilt = (name for name in typed if table.frame[name].map(cell_text).ne(table.text[name]).any())
    return table.frame.assign(**{name: table.text[name] for name in spoilt})


def weighting_of_all_rows(
    pipeline: Pipeline, blocks: Sequence[Block], choice: Choice, strategy: str
) -> Weighting:
    """A weighting fitted on all rows or, if it learns from the target, on those that it may learn from."""
    labels = None
    if is_supervised(strategy, choice.fitted["select"]) and pipeline.process.table.is_supervised:
        rows = np.arange(len(pipeline.target)) if pipeline.preview_rows is None else pipeline.preview_rows
        blocks, labels = take(blocks, pipeline.target.rows[rows]), pipeline.target.labels(rows)
    weighting = Weighting(blocks, strategy, labels, **choice.fitted)
    if not weighting.width:
        raise InputError(f'"{choice.set}" gives no features for these rows. Choose another set.')
    return weighting


def merged_properties(pipeline: Pipeline, choice: Choice) -> pd.DataFrame:
    """The properties that fusing takes for one, as found from all rows."""
    leaks = pipeline.preview_leaks

    def match() -> pd.DataFrame:
        merges = Weighting(pipeline.counts(choice, leaks), "count", fuse=choice.fitted["fuse"]).merges
        frame = pd.DataFrame(merges, columns=Merge._fields)
        return frame.assign(
            **{end: [compact(iri, pipeline.prefixes) for iri in frame[end]] for end in ("first", "second")}
        )

    return pipeline.remember(
        digest("merges", pipeline.counts_key(choice, leaks), choice.fitted["fuse"]), match
    )


def enriched_table(pipeline: Pipeline, choice: Choice, strategy: str | None = None) -> Wide:
    """The table with a column for each feature, weighted over all its rows. Plain values stay as stated."""
    blocks = pipeline.counts(choice, pipeline.preview_leaks)
    weighting = weighting_of_all_rows(pipeline, blocks, choice, strategy or usual_strategies(choice.set)[0])
    frame, target = _with_names(pipeline.table, pipeline.link_specs), pipeline.target_column
    if target and frame[target].dtype.kind == "O":  # other programs should see the classes that lodmine sees
        frame = frame.assign(**{target: class_labels(pipeline.table, target)})
    names = distinct_names([*frame.columns, *unique_names(weighting.describe(blocks), pipeline.prefixes)])
    return Wide(
        frame, weighting.transform(blocks, standardise=False), names[frame.shape[1] :], weighting.are_values
    )


def recommended(results: Results) -> Cell:
    """The best cell or, for outliers with no verdicts, the first that ran."""
    return (results.verdict.best or results.ranked[0]).cell


def predict(pipeline: Pipeline, cell: Cell, new: Table, more_files: Sequence[Path] = ()) -> pd.DataFrame:
    """The new rows with their links and predictions, from one cell fitted on all labelled rows.

    `more_files` join the first graph, for new entities that it lacks.
    """
    problem, leaks = pipeline.protocol.problem, pipeline.leaks()
    target = problem.target
    _check_columns(new, [spec.column for spec in pipeline.link_specs])
    _check_columns(new, pipeline.kept_columns(leaks) if cell.features.columns else [])
    extended = _extended(pipeline, more_files)
    links = [_link_new(extended, spec, new) for spec in pipeline.link_specs]
    known, fresh = np.arange(len(target)), np.arange(len(target), len(target) + len(new))
    rows = np.r_[target.rows, len(pipeline.table) + np.arange(len(new))]
    blocks = take(_blocks(pipeline, extended, cell.features, leaks, new, links), rows)

    if cell.is_baseline:
        predictions = baseline(problem, known, len(new))
        if target.task == "classification":
            shares = np.bincount(target.values.astype(int)) / len(target)
            predictions = replace(predictions, probabilities=np.tile(shares, (len(new), 1)))
    elif target.task == "outliers":  # a row is odd among all the others, old and new
        predictions = Predictions(
            Fitted.on(problem, cell, blocks, np.r_[known, fresh]).model.learner.scores_[fresh]
        )
    else:
        fitted = Fitted.on(problem, cell, blocks, known)
        features, is_clustering = fitted.features(fresh), target.task == "clustering"
        predictions = (
            Predictions(fitted.model.learner.predict(features))
            if is_clustering
            else fitted.model.predict(features)
        )

    predicted = as_counts(predictions.predicted) if problem.metric == "t1" else predictions.predicted
    added = {"prediction": target.shown(predicted)}
    if predictions.probabilities is not None:
        added |= {
            f"probability_{name}": predictions.probabilities[:, at] for at, name in enumerate(target.classes)
        }
    added["linked"] = any_linked(links)
    frame = with_columns(_with_names(new, pipeline.link_specs), added)
    for spec, each in zip(pipeline.link_specs, links, strict=True):
        frame = replace(each, column=pipeline.link_title(spec)).added_to(frame)
    return frame


def _check_columns(new: Table, needed: Sequence[str]) -> None:
    for column in needed:
        try:
            new.column(column)
        except InputError as error:
            way_out = f'The one that stands for "{column}" must have that name in the new rows.'
            raise InputError(f"{error} {way_out}") from None


def _extended(pipeline: Pipeline, more_files: Sequence[Path]) -> Pipeline:
    """The pipeline over graphs that know the new rows too."""

    first, *others = pipeline.process.graph
    if more_files and first.endpoint:
        raise InputError("More graph files can join only a graph of files. An endpoint is asked as it is.")
    first = (
        first.changed(files=[*first.files, *(str(path.resolve()) for path in more_files)])
        if more_files
        else first.live()
    )
    return replace(pipeline, process=pipeline.process.changed(graph=[first, *map(GraphSpec.live, others)]))


def _link_new(extended: Pipeline, spec: LinkSpec, new: Table) -> Links:
    links = extended.link_new(new, spec)
    if not links.linked.any():
        raise InputError(
            f"The graph knows none of the new rows, such as {listing(new.text[links.column].unique()[:3])}. "
            "Add the graph files that describe them."
        )
    return links


def _blocks(
    pipeline: Pipeline, extended: Pipeline, variant: Variant, leaks: Leaks, new: Table, links: Sequence[Links]
) -> list[Block]:
    """The blocks of the old rows and then the new, counted together so that their columns agree."""
    blocks: list[Block] = []
    if variant.choice:
        for (spec, old), fresh in zip(pipeline.usable_links, links, strict=True):
            blocks += extended.count(spec, [*old.iris, *fresh.iris], variant.choice, leaks)
    if variant.columns:
        columns = pipeline.kept_columns(leaks)
        blocks += own_columns(_stacked(pipeline, new, columns), columns)
    return blocks


def _stacked(pipeline: Pipeline, new: Table, columns: Sequence[str]) -> Table:
    old, frames, texts = pipeline.own_table, {}, {}
    for column in columns:
        cells, text = _read_alike(pipeline, column, new)
        frames[column] = pd.concat([old.frame[column], cells], ignore_index=True)
        texts[column] = pd.concat([old.text[column], text], ignore_index=True)
    stacked = Table(pd.DataFrame(frames), pd.DataFrame(texts))
    for column in columns:
        _check_alike(old, stacked, column)
    return stacked


def _check_alike(old: Table, stacked: Table, column: str) -> None:
    """Numbers, dates and booleans must stay what they are, or the model would know none of the new values."""
    fresh = stacked.text[column].iloc[len(old) :].reset_index(drop=True)
    if old.frame[column].dtype.kind == "b":
        odd = fresh[~fresh.str.lower().isin(["true", "false", *MISSING_MARKS])]
        is_alike = odd.empty
    else:
        odd = no_numbers(fresh) if old.is_numeric(column) else fresh[:0]
        is_alike = as_numbers(old, column) is None or as_numbers(stacked, column) is not None
    if not is_alike:
        usual = next(iter(old.text[column][old.frame[column].notna()]), "")
        where = f': row {odd.index[0] + 1} has "{odd.iloc[0]}"' if len(odd) else ""
        raise InputError(
            f'"{column}" holds values like "{usual}" in the training table, but other text in the new '
            f"rows{where}. Write such cells alike, or empty them."
        )


def _read_alike(pipeline: Pipeline, column: str, new: Table) -> tuple[pd.Series, pd.Series]:
    """A column of new rows, typed and as text. What counted as missing in the training table does so here."""
    old, (cells, text) = pipeline.own_table, (part[new.column(column)] for part in (new.frame, new.text))
    if as_numbers(old, column) is None or new.is_numeric(new.column(column)):
        return cells, text
    strays = pipeline.table.text[column][old.text[column] == ""]
    text = text.mask(text.isin(strays) | marks_missing(text), "")
    readings = list(number_readings(text).values())
    if readings and readings[0].equals(readings[-1]):
        return readings[0], text
    return pd.Series(np.nan, text.index) if (text == "").all() else cells, text
