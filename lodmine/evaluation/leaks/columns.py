"""The table's own columns that restate the target."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from lodmine.arrays import Ints
from lodmine.evaluation.leaks.agreement import FEWEST_ROWS, Match
from lodmine.evaluation.leaks.answers import MOST_ROWS, Answers, Stated, numbers_in, shuffled
from lodmine.evaluation.leaks.forms import UNKNOWN, other_form
from lodmine.evaluation.leaks.naming import Claims, Hearing, NameReader
from lodmine.evaluation.target import Target
from lodmine.features.columns import as_numbers
from lodmine.table.read import Table


def column_leaks(table: Table, columns: Sequence[str], target: Target, rows: Ints) -> dict[str, str]:
    """Those of the columns that restate the target, each with its evidence. Only `rows` are read."""
    if len(rows) < FEWEST_ROWS:
        return {}
    rows = shuffled(rows)
    lines = target.rows[rows]
    answers = Answers.of(target, rows, lambda row: f"row {lines[row] + 1}")
    found = {}
    for column in map(table.column, columns):
        cells = table.text[column].iloc[lines].reset_index(drop=True)
        filled = np.flatnonzero(cells != "")[:MOST_ROWS]
        match = _restating(table, column, lines[filled], filled, answers, len(columns))
        if match:
            found[column] = match.sentence(f'The column "{column}"', f'"{cells[match.row]}"', answers)
    return found


def _restating(
    table: Table, column: str, lines: Ints, rows: Ints, answers: Answers, trials: int
) -> Match | None:
    part = Table(*(each[[column]].iloc[lines] for each in (table.frame, table.text)))
    keys, texts = pd.factorize(part.text[column].str.casefold())
    stated, numbers = Stated(rows, keys), as_numbers(part, column)
    if numbers is None:  # a few odd cells make a column of numbers text
        numbers = numbers_in(texts)[keys]
    known = ~texts.isin(UNKNOWN)[keys]
    match = other_form(column, stated.where(known), numbers[known], answers, trials)
    if match or np.isfinite(numbers).all():
        return match
    reader = NameReader(answers)
    named = reader.worth_reading(pa.array(texts, pa.large_string())).tolist()
    claims = Claims.of(claim for key in named for claim in reader.claims(key, texts[key]))
    hearing = Hearing(stated, claims, answers)
    families = hearing.proven(trials)
    return hearing.match("names", families) if families else None
