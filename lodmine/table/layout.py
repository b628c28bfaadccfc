"""Finding the table in a grid of cells: its header, and the rows that are no data."""

import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from lodmine.errors import InputError
from lodmine.table.cells import distinct_names, number_readings

_SUMS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale")
_MEANS = ("average", "mean", "mittelwert", "durchschnitt", "moyenne")
_LAST_ROWS = 10


def frame_of_rows(
    rows: Sequence[Sequence[str]], name: str, header: int | None = None
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The text below the header, without all that is no data, and notes on that. `header` counts from 1."""
    padded = enumerate(zip_longest(*rows, fillvalue=""))
    grid = pd.DataFrame({at: pd.Series(cells, dtype="str").str.strip() for at, cells in padded})
    filled = (grid != "").to_numpy(bool)
    if not filled.any():
        raise InputError(f'"{name}" is empty. A table needs a header and at least one row.')
    top = _header_row(filled) if header is None else header - 1
    if not 0 <= top < len(grid) or not filled[top].any():
        raise InputError(
            f'"{name}" has nothing in row {header} to be its header. Set "header" to another row.'
        )
    overlong = np.flatnonzero(filled[top + 1 :, len(rows[top]) :].any(axis=1))
    if len(overlong):
        raise InputError(
            f'Row {top + 2 + overlong[0]} of "{name}" has more cells than the header in row {top + 1}. '
            'Put quotes around cells that hold the separator, or set "separator" or "header".'
        )
    columns = np.flatnonzero(filled[top:].any(axis=0))
    titles = grid.iloc[top, columns]
    frame = grid.iloc[top + 1 + np.flatnonzero(filled[top + 1 :].any(axis=1)), columns]
    if len(columns) > 1:  # files that were joined end to end repeat their header
        frame = frame[(frame != titles).any(axis=1)]
    if frame.empty:
        raise InputError(f'"{name}" has a header but no rows. Add some, or choose another file.')
    frame, notes = _data_rows(frame, name)
    names = (plain_name(title) or f"column {at + 1}" for at, title in enumerate(titles))
    return frame.reset_index(drop=True).set_axis(distinct_names(names), axis=1), notes


def plain_name(name: str) -> str:
    """A column's name without padding, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _header_row(filled: np.ndarray) -> int:
    """The first row that is no title: a title fills half the table's width at most, and not its end."""
    sample = filled[:500]
    used = sample.sum(axis=0)
    if not used.any():
        return int(filled.any(axis=1).argmax())
    last = np.flatnonzero(used * 2 >= used.max())[-1]
    counts = sample.sum(axis=1)
    return int(np.argmax((counts * 2 > np.median(counts[counts > 0]).round()) | sample[:, last]))


def _data_rows(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    notes = []
    if len(frame) > 2 and _begins_with_units(frame):
        notes.append(f'Left out: row {frame.index[0] + 1} of "{name}", which holds units.')
        frame = frame.iloc[1:]
    if end := _closing_rows(frame):
        if _sums_up(frame.iloc[: end + 1]):
            notes.append(f'Left out: the totals of "{name}", from row {frame.index[end] + 1} on.')
            frame = frame.iloc[:end]
        else:
            notes.append(
                f'Row {frame.index[end] + 1} of "{name}" is named like a total, but looks like the other '
                "rows and stays. Delete it if it is no data."
            )
    return frame, tuple(notes)


def _begins_with_units(frame: pd.DataFrame) -> bool:
    """Whether the first row begins with an empty cell and has only words, all of them above numbers."""
    first = frame.iloc[0]
    if first.iloc[0] or first.str.contains("^[-+]?[0-9]|[0-9][0-9]").any():
        return False
    return all(number_readings(frame[at].iloc[1:]) for at in frame.columns[first != ""])


def _closing_rows(frame: pd.DataFrame) -> int | None:
    """The position of the first row that is named like a total, with only its like and remarks below."""
    found = None
    for at in range(len(frame) - 1, max(1, len(frame) - _LAST_ROWS), -1):
        if (frame.iloc[at] != "").sum() > 1:
            if not _called(frame.iloc[at], _SUMS + _MEANS):
                break
            found = at
    return found


def _sums_up(frame: pd.DataFrame) -> bool:
    """Whether more than its name sets the last row apart: Total is also a company."""
    last, above = frame.iloc[-1], frame.iloc[:-1]
    readings = {at: number_readings(cells) for at, cells in frame.items()}
    words = [at for at in frame.columns if not readings[at]]
    summary = "mean" if _called(last, _MEANS) else "sum"
    adds_up = any(
        numbers.iloc[-1] != 0 and np.isclose(numbers.iloc[:-1].agg(summary), numbers.iloc[-1], rtol=0.01)
        for found in readings.values()
        for numbers in found.values()
    )
    lacks_words = any(not last[at] and (above[at] != "").mean() > 0.9 for at in words)
    stands_alone = frame.index[-1] - frame.index[-2] > np.diff(above.index).max()
    return bool(adds_up or ((last[words] != "").sum() == 1 and (lacks_words or stands_alone)))


def _called(row: pd.Series, names: Sequence[str]) -> bool:
    return row.str.lower().str.rstrip(":").isin(names).any()
