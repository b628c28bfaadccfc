"""The table's own columns as blocks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lodmine.arrays import Floats
from lodmine.features.block import Block, Feature, Kind, count_matrix
from lodmine.graph.terms import hash_texts
from lodmine.table.dates import dates_of
from lodmine.table.read import Table


def own_columns(table: Table, names: Sequence[str]) -> list[Block]:
    """A block for each column: its numbers and dates as values, or a flag for each of its texts."""
    return [_column_block(table, table.column(name)) for name in names]


def _column_block(table: Table, column: str) -> Block:
    numbers = as_numbers(table, column)
    if numbers is not None:
        rows = np.flatnonzero(np.isfinite(numbers))
        return _block(len(table), rows, np.zeros_like(rows), [column], "values", numbers[rows])
    text = table.text[column].str.casefold()
    codes, levels = pd.factorize(text.where(text != ""), sort=True)
    rows = np.flatnonzero(codes >= 0)
    return _block(len(table), rows, codes[rows], [f"{column} = {level}" for level in levels], "flags")


def as_numbers(table: Table, column: str) -> Floats | None:
    """A column's numbers, or its dates as years with a fraction. None for any other column."""
    if table.is_numeric(column):
        return table.frame[column].to_numpy(float, na_value=np.nan)
    dates = dates_of(table.text[column])
    if dates is None:
        return None
    days = (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return 1970 + days.to_numpy(float) / 365.2425


def _block(
    size: int, rows: np.ndarray, columns: np.ndarray, names: list[str], kind: Kind, data: Floats | None = None
) -> Block:
    matrix = count_matrix(rows, columns, (size, len(names)), data)
    return Block(matrix, hash_texts(names), lambda wanted: [Feature(names[at]) for at in wanted], kind)
