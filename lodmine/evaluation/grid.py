"""Running every cell on every split."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
from joblib import delayed
from threadpoolctl import threadpool_limits

from lodmine.errors import InputError
from lodmine.evaluation.cells import Cell, CellResult, Predictions, Variant
from lodmine.evaluation.cluster import current_workers
from lodmine.evaluation.model import Model, Problem, baseline, fit_weighting, take
from lodmine.evaluation.splits import Split
from lodmine.features.block import Block
from lodmine.features.portable import portable
from lodmine.progress import Progress

warnings.filterwarnings("ignore", message=r".*tasks.*(cancelled|not used)", module="joblib")

SplitBlocks = Sequence[Sequence[Block]]
"""For each split, a variant's blocks, with a row for each of the target's rows."""

BlocksOf = Callable[[Variant], SplitBlocks]


class _Fold(NamedTuple):
    predictions: Predictions | None
    error: str = ""
    seconds: float = 0


class _Started(NamedTuple):
    """The work on one variant: a task for each batch and split, unless the variant could not be counted."""

    batches: list[list[Cell]]
    """The cells of each strategy."""
    finished: Iterator[list[_Fold]]


def run_cells(
    problem: Problem, splits: Sequence[Split], cells: Sequence[Cell], blocks_of: BlocksOf, progress: Progress
) -> Iterator[CellResult]:
    """Each cell's result as soon as it is whole. A cell that fails gives its reason, and the others go on."""
    workers, total, done = current_workers(), len(cells) * len(splits), 0
    shared = cache(lambda: workers.share((problem, splits)))

    def start(variant: Variant, its_cells: Iterable[Cell]) -> _Started:
        batches = [list(batch) for _, batch in groupby(its_cells, lambda cell: cell.strategy)]
        places = list(product(batches, range(len(splits))))
        progress(f"Comparing {variant.title}", done, total)
        try:
            blocks = blocks_of(variant)
            blocks = workers.share(_portable(blocks, batches) if workers.remote else blocks)
        except (InputError, MemoryError) as error:
            return _Started(
                batches, iter([[_Fold(None, _reason(error))] * len(batch) for batch, _ in places])
            )
        finished = workers.start(delayed(_run_split)(shared(), blocks, batch, at) for batch, at in places)
        return _Started(batches, unfinished.enter_context(closing(finished)))

    def finish(started: _Started) -> Iterator[CellResult]:
        nonlocal done
        for batch in started.batches:
            folds = []
            for _ in splits:
                folds.append(next(started.finished))
                done += len(batch)
                progress(f"Comparing {batch[0].features.title}", done, total)
            yield from map(_joined, batch, zip(*folds, strict=True))
        next(started.finished, None)  # lets joblib clean up

    running: list[_Started] = []
    with threadpool_limits(1, "blas"), ExitStack() as unfinished:
        for variant, its_cells in groupby(cells, lambda cell: cell.features):
            running.append(start(variant, its_cells))
            while running and sum(len(later.batches) for later in running[1:]) * len(splits) >= workers.ahead:
                yield from finish(running.pop(0))
        while running:
            yield from finish(running.pop(0))


def _portable(blocks: SplitBlocks, batches: Sequence[Sequence[Cell]]) -> SplitBlocks:
    """Splits that share their blocks go on doing so, and so these are sent once."""
    choice, strategies = batches[0][0].features.choice, [batch[0].strategy for batch in batches]
    distinct = {id(each): each for each in blocks}
    made = {key: portable(each, choice, strategies) for key, each in distinct.items()}
    return [made[id(each)] for each in blocks]


def _run_split(
    shared: tuple[Problem, Sequence[Split]], all_blocks: SplitBlocks, cells: Sequence[Cell], at: int
) -> list[_Fold]:
    """Weight one split once, for all the learners of one feature set and strategy."""
    problem, split, blocks = shared[0], shared[1][at], all_blocks[at]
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
