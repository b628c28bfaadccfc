"""Running every cell on every split."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from lodmine.errors import InputError
from lodmine.evaluation.cells import Cell, CellResult, Predictions, Variant
from lodmine.evaluation.model import Model, Problem, baseline, fit_weighting, take
from lodmine.evaluation.splits import Split
from lodmine.features.block import Block
from lodmine.progress import Progress

warnings.filterwarnings("ignore", message=r".*tasks.*(cancelled|not used)", module="joblib")

BlocksOf = Callable[[Variant], Sequence[Sequence[Block]]]
"""Counts a variant: for each split, its blocks, with a row for each of the target's rows."""


class _Fold(NamedTuple):
    predictions: Predictions | None
    error: str = ""
    seconds: float = 0


def run_cells(
    problem: Problem, splits: Sequence[Split], cells: Sequence[Cell], blocks_of: BlocksOf, progress: Progress
) -> Iterator[CellResult]:
    """Each cell's result as soon as it is whole. A cell that fails gives its reason, and the others go on."""
    total, done = len(cells) * len(splits), 0
    # Threads start at once and share the matrices; the learners release the GIL for their heavy work.
    with (
        threadpool_limits(1, "blas"),
        Parallel(n_jobs=-1, prefer="threads", return_as="generator") as parallel,
    ):
        for variant, its_cells in groupby(cells, lambda cell: cell.features):
            batches = [list(batch) for _, batch in groupby(its_cells, lambda cell: cell.strategy)]
            progress(f"Comparing {variant.title}", done, total)
            try:
                blocks = blocks_of(variant)
            except (InputError, MemoryError) as error:
                yield from (CellResult(cell, None, _reason(error)) for batch in batches for cell in batch)
                done += sum(map(len, batches)) * len(splits)
                continue
            finished = parallel(
                delayed(_run_split)(problem, batch, its_blocks, split)
                for batch in batches
                for its_blocks, split in zip(blocks, splits, strict=True)
            )
            for batch in batches:
                folds = []
                for _ in splits:
                    folds.append(next(finished))
                    done += len(batch)
                    progress(f"Comparing {variant.title}", done, total)
                yield from map(_joined, batch, zip(*folds, strict=True))
            next(finished, None)  # joblib takes new work only after its end


def _run_split(problem: Problem, cells: Sequence[Cell], blocks: Sequence[Block], split: Split) -> list[_Fold]:
    """Weight one split once, for all the learners of one feature set and strategy."""
    if cells[0].is_baseline:
        return [_Fold(baseline(problem, split.train, len(split.test)))]
    training = take(blocks, split.train)
    try:
        weighting = fit_weighting(cells[0], training, problem.target.labels(split.train))
    except InputError as error:
        return [_Fold(None, str(error))] * len(cells)
    train, test = weighting.transform(training), weighting.transform(take(blocks, split.test))

    def run(cell: Cell) -> _Fold:
        started = time.perf_counter()
        try:
            predictions = Model.fit(problem, cell, train, split.train).predict(test)
        except Exception as error:  # whatever stops one learner must not stop the grid
            return _Fold(None, _reason(error))
        if not np.isfinite(predictions.predicted).all():
            return _Fold(None, "The learner gave predictions that are not numbers.")
        return _Fold(
            replace(predictions, widths=np.array([weighting.width])), seconds=time.perf_counter() - started
        )

    return list(map(run, cells))


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return 'It needs more memory than there is. Lower "depth", or raise "min_frequency".'
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _joined(cell: Cell, folds: Sequence[_Fold]) -> CellResult:
    parts = [fold.predictions.pack() for fold in folds if fold.predictions]
    if len(parts) < len(folds):
        return CellResult(cell, None, next(fold.error for fold in folds if not fold.predictions))
    joined = Predictions.unpack({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    return CellResult(cell, joined, seconds=sum(fold.seconds for fold in folds))
