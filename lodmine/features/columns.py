"""The table's own columns as blocks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lodmine.arrays import Floats
from lodmine.errors import InputError
from lodmine.features.block import Block, Feature, Kind, count_matrix
from lodmine.graph.terms import hash_texts
from lodmine.table.cells import is_mostly_numbers, number_readings, stray_cells
from lodmine.table.dates import dates_of
from lodmine.table.read import Table


def own_columns(table: Table, names: Sequence[str]) -> list[Block]:
    """A block for each column: its numbers and dates as values, or a flag for each of its texts."""
    return [_column_block(table, table.column(name)) for name in names]


def without_strays(table: Table, names: Sequence[str], decimal: str | None) -> Table:
    """The table in which those of the columns that are numbers but for a few cells are numbers.

    As text, one "ca. 80" would turn every number into a flag of its own. The notes name such cells.
    """
    numbers, notes = {}, []
    for column in names:
        text = table.text[column]
        if table.is_numeric(column) or not is_mostly_numbers(text):
            continue
        strays = stray_cells(text)
        readings = list(number_readings(text.mask(text.isin(strays), ""), decimal or ".,").values())
        if (
            strays.empty or strays.str.fullmatch("0[0-9]+").any() or not readings
        ):  # 007 shows that they are codes
            continue
        found = f'"{column}" holds numbers, but row {strays.index[0] + 1} has "{strays.iloc[0]}"'
        if not readings[0].equals(readings[-1]):
            raise InputError(f'{found}, and the decimal mark is unclear. Mend that cell, or set "decimal".')
        numbers[column] = readings[0]
        notes.append(f"{found}. Such cells count as missing: {len(strays):,} in all.")
    return Table(table.frame.assign(**numbers), table.text, tuple(notes))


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
