"""Columns of numbers or dates with a few cells that are neither."""

from collections.abc import Iterable

import pandas as pd

from lodmine.errors import InputError
from lodmine.table.cells import look_like_numbers, marks_missing, number_readings
from lodmine.table.dates import SHAPES, dates_of
from lodmine.table.read import Table

_FEW_VALUES, _MOST = 10, 0.8


def is_mostly_numbers(text: pd.Series) -> bool:
    """Whether a column has many different cells, of which most are numbers."""
    cells = text[text != ""].drop_duplicates().head(1000)
    return _is_most(look_like_numbers(cells))


def no_numbers(text: pd.Series) -> pd.Series:
    """The cells that are neither numbers nor marks of a missing one."""
    cells = text[~marks_missing(text)]
    return cells[~look_like_numbers(cells)]


def without_strays(table: Table, columns: Iterable[str], decimal: str | None) -> Table:
    """The table with the stray cells of some columns emptied, and notes on that.

    As text, one "ca. 80" would turn every number of its column into a flag of its own.
    """
    frames, texts, notes = {}, {}, []
    for column in columns:
        text = table.text[column]
        if table.is_numeric(column) or dates_of(text) is not None:
            continue
        kind, strays = _strays(text, decimal)
        emptied = text.mask(text.isin(strays), "")
        readings = list(number_readings(emptied, decimal or ".,").values())
        if len(strays) and (readings or dates_of(emptied) is not None):
            found = f'"{column}" holds {kind}, but row {strays.index[0] + 1} has "{strays.iloc[0]}"'
            if readings and not readings[0].equals(readings[-1]):
                raise InputError(
                    f'{found}, and the decimal mark is unclear. Mend that cell, or set "decimal".'
                )
            texts[column], frames[column] = emptied, readings[0] if readings else emptied.where(emptied != "")
            notes.append(f"{found}. Such cells count as missing: {len(strays):,} in all.")
        elif _is_most(~text[text != ""].duplicated()):
            notes.append(
                f'"{column}" is text with another value in most rows, so it can teach little. If it holds '
                "numbers or dates, write them all alike, and dates as 2024-01-31."
            )
    return Table(table.frame.assign(**frames), table.text.assign(**texts), tuple(notes))


def _strays(text: pd.Series, decimal: str | None) -> tuple[str, pd.Series]:
    """What most cells are, and those that are written otherwise; none, if there is no such majority."""
    cells = text[~marks_missing(text)].drop_duplicates()
    forms = [("numbers", look_like_numbers(cells, mark)) for mark in decimal or ".,"]
    forms += [("dates", cells.str.fullmatch(shape)) for shape in SHAPES]
    kind, fitting = max(forms, key=lambda form: form[1].sum())
    are_codes = cells.str.fullmatch("0[0-9]+").any() and cells[fitting].str.isdigit().all()  # as 007 shows
    if are_codes or not _is_most(fitting):
        return "", text[:0]
    return kind, text[(text != "") & ~text.isin(cells[fitting])]


def _is_most(which: pd.Series) -> bool:
    return len(which) > _FEW_VALUES and bool(which.mean() > _MOST)
