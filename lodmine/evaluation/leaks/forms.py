"""Whether a literal or a column is the target in another form: copied, rescaled, binned or recoded."""

import re
from collections.abc import Iterator
from math import log, sqrt

import numpy as np

from lodmine.arrays import Bools, Floats, Ints
from lodmine.evaluation.leaks.agreement import FEWEST_ROWS, Match, Tally, log_factorial, table_holds
from lodmine.evaluation.leaks.answers import MOST_ROWS, Answers, Stated
from lodmine.evaluation.leaks.naming import words_of
from lodmine.evaluation.leaks.order import in_bins, in_step, ranks
from lodmine.table.cells import MISSING_MARKS

UNKNOWN = (*MISSING_MARKS, "unknown", "missing")
"""Texts that state nothing."""

_NUMBERS_FOR_UNKNOWN = (0, -1, -9, -99, -999, -9999, 999, 9999, 99999)
_SAME_NUMBER = 1e-6  # relative, which covers single precision
_DIRTY_IF_FINER = 0.03  # a good predictor with many values is nearly pure in most of them
_IDENTIFIER = re.compile(r"\b(id|identifier|key|serial)\b")


def other_form(name: str, stated: Stated, numbers: Floats, answers: Answers, trials: float) -> Match | None:
    """How the values restate the target, if they do. `numbers`, beside them, is NaN for text."""
    counted = np.isfinite(numbers)
    if counted.sum() >= FEWEST_ROWS:
        match = _among_numbers(name, stated.where(counted), numbers[counted], answers, trials)
        if match:
            return match
    for one_each in () if counted.all() else _one_for_each_row(stated, stated.keys):
        match = _among_texts(stated.where(one_each), answers, trials)
        if match:
            return match
    return None


def _one_for_each_row(stated: Stated, by: Floats | Ints) -> Iterator[Ints | slice]:
    """Where rows have several values: the least of each row, then the greatest."""
    firsts = stated.firsts
    if len(firsts) < FEWEST_ROWS:
        return
    if len(firsts) == len(stated.rows):
        yield slice(None)
    elif len(stated.rows) <= 3 * len(firsts):
        order = np.lexsort((by, stated.rows))
        yield order[firsts]
        yield order[np.r_[firsts[1:], len(order)] - 1]


def _among_numbers(
    name: str, stated: Stated, numbers: Floats, answers: Answers, trials: float
) -> Match | None:
    if (numbers == 1).all():
        return _flag(stated, answers, trials)
    match = _copy(stated, numbers, answers, trials) if answers.numeric else None
    if match or _is_identifier(name, numbers):
        return match
    for one_each in _one_for_each_row(stated, numbers):
        single, values = stated.where(one_each), numbers[one_each]
        for known in _with_and_without_stand_ins(values):
            match = _as_function(single.where(known), values[known], answers, trials)
            if match:
                return match
    return None


def _flag(stated: Stated, answers: Answers, trials: float) -> Match | None:
    """A literal that is only ever true says false by its absence."""
    if len(answers.classes) != 2:
        return None
    # Rows after the last one with the flag may have been cut off, rather than lack it.
    rows = np.arange(stated.rows[-1] + 1 if len(stated.rows) >= MOST_ROWS else len(answers))
    flagged = np.isin(rows, stated.rows)
    hit = _recoded(flagged.astype(int), answers.codes[rows], trials)
    return None if hit is None else Match.of("marks one class of", stated, hit[stated.rows])


def _copy(stated: Stated, numbers: Floats, answers: Answers, trials: float) -> Match | None:
    margin = _SAME_NUMBER * np.minimum(np.abs(numbers), 1e3)
    readings = {"equals": (numbers - margin, numbers + margin), "rounds down to": (np.floor(numbers),) * 2}
    for verb, (low, high) in readings.items():
        tally = Tally.of(np.zeros_like(stated.rows), stated.rows, low, high, answers)
        # One value that goes with one answer is a good sign of it, and no copy.
        if tally.proven(trials)[0] and np.ptp(answers.values[stated.rows[tally.hit]]) > 0:
            return Match.of(verb, stated, tally.hit)
    return None


def _is_identifier(name: str, numbers: Floats) -> bool:
    """Serial numbers follow the target when the table was sorted by it; only their name sets them apart."""
    named = _IDENTIFIER.search(" ".join(words_of(name)))
    return bool(named and (numbers % 1 == 0).all() and len(np.unique(numbers)) == len(numbers))


def _with_and_without_stand_ins(numbers: Floats) -> Iterator[Bools | slice]:
    yield slice(None)
    for extreme in {numbers.min(), numbers.max()}.intersection(_NUMBERS_FOR_UNKNOWN):
        known = numbers != extreme
        if (~known).sum() > 1 and len(np.unique(numbers[known])) >= 10:
            yield known


def _as_function(stated: Stated, numbers: Floats, answers: Answers, trials: float) -> Match | None:
    codes, own = ranks(numbers), answers.codes[stated.rows]
    if codes.max() == 0 or own.min() == own.max():
        return None
    # Codes that are numbers are mostly measurements, so a pattern without order must be flawless.
    match = _as_categories(stated, codes, answers, trials, dirty_if_finer=0)
    if match:
        return match
    if answers.classes:
        hit, verb = in_bins(numbers, own, trials), "has a range of its own for each class of"
    else:
        hit = in_step(numbers, answers.values[stated.rows], trials)
        verb = "is a rescaled, rounded or binned form of"
    return None if hit is None else Match.of(verb, stated, hit)


def _among_texts(stated: Stated, answers: Answers, trials: float) -> Match | None:
    codes = ranks(stated.keys)
    if not 0 < codes.max() < len(codes) / 2:
        return None
    match = _as_categories(stated, codes, answers, trials, dirty_if_finer=_DIRTY_IF_FINER)
    if match or not answers.numeric:
        return match
    return as_bins(stated, answers, trials)


def as_bins(stated: Stated, answers: Answers, trials: float) -> Match | None:
    """Whether each key, of which a row has one, stands for a range of a numeric target."""
    hit = in_bins(answers.values[stated.rows], stated.keys, trials)
    return None if hit is None else Match.of("is a binned form of", stated, hit)


def _as_categories(
    stated: Stated, codes: Ints, answers: Answers, trials: float, *, dirty_if_finer: float
) -> Match | None:
    own = ranks(answers.codes[stated.rows])
    if max(codes.max(), own.max()) >= len(codes) / 2:
        return None
    hit = _recoded(codes, own, trials)
    if hit is not None:
        return Match.of("is a recoded form of", stated, hit)
    if not answers.classes:
        return None
    hit = _coarsened(own, codes, trials, _DIRTY_IF_FINER) if codes.max() < own.max() else None
    if hit is not None:
        return Match.of("groups the classes of", stated, hit)
    # Many values, each in a few rows, identify something (a town, a model) rather than divide the classes.
    sizes = np.bincount(codes)
    few = (sizes > 1).sum() <= max(2 * sqrt(len(codes)), 3 * (own.max() + 1))
    finer = few and (sizes == 1).sum() * 10 <= len(codes)
    hit = _coarsened(codes, own, trials, dirty_if_finer) if finer else None
    return None if hit is None else Match.of("subdivides the classes of", stated, hit)


def _commonest(of: Ints, within: Ints) -> Bools:
    """The rows that have the commonest value `of` among the rows that share their value `within`."""
    size = int(of.max()) + 1
    pairs, counts = np.unique(within * size + of, return_counts=True)
    rising = pairs[np.argsort(counts, kind="stable")]
    commonest = np.zeros(within.max() + 1, np.int64)
    commonest[rising // size] = rising % size  # of repeated assignments, the last one stays
    return commonest[within] == of


def _recoded(codes: Ints, own: Ints, trials: float) -> Bools | None:
    hit = _commonest(own, codes) & _commonest(codes, own)
    log_ways = float(log_factorial(min(codes.max(), own.max()) + 1))
    return hit if table_holds(codes, own, hit, log_ways=log_ways, trials=trials) else None


def _coarsened(fine: Ints, coarse: Ints, trials: float, dirty: float) -> Bools | None:
    hit = _commonest(coarse, fine)
    log_ways = (fine.max() + 1) * log(coarse.max() + 1)
    return hit if table_holds(fine, coarse, hit, log_ways=log_ways, trials=trials, dirty=dirty) else None
