"""Finding the table in a grid of cells, and the type of each of its columns."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from typing import Any

import numpy as np
import pandas as pd

from lodmine.errors import InputError

MISSING_MARKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "–", "—", ".", "..")
"""These mean "missing" only among numbers or booleans: "NA" is also Namibia."""

FORMULA = r"[=@]|[-+].*[^\d.,]"
"""How text begins that a spreadsheet would run. In CSV, an apostrophe before it keeps it text."""

_UNIT = r"^[$€£]\s*|\s*[%$€£]$"
_NUMBER = r"[-+]?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{point}]\d*)?|[{point}]\d+)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_GROUP_MARKS = {".": ", \u00a0\u202f'’", ",": ". \u00a0\u202f'’"}
_LONGEST_INTEGER = 15  # longer runs of digits are identifiers, which a float would spoil


def cell_text(value: Any) -> str:
    """A typed value as a person would have typed it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(cell_text, value))
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else str(value)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with " (2)" and so on after those that repeat."""
    taken: dict[str, None] = {}
    for name in names:
        unique, number = name, 1
        while unique in taken:
            number += 1
            unique = f"{name} ({number})"
        taken[unique] = None
    return list(taken)


def frame_of_rows(rows: Sequence[Sequence[str]], name: str, header: int | None = None) -> pd.DataFrame:
    """The text below the header, without titles, empty rows and empty columns. `header` counts from 1."""
    grid = pd.DataFrame(rows, dtype="str").fillna("").apply(_plain)
    filled = (grid != "").to_numpy()
    if not filled.any():
        raise InputError(f'"{name}" is empty. A table needs a header and at least one row.')
    top = _header_row(filled) if header is None else header - 1
    if top >= len(grid):
        raise InputError(f'"{name}" has no row {header} to be its header.')
    below = filled[top + 1 :]
    if not below.any():
        raise InputError(f'"{name}" has a header but no rows. Add some, or choose another file.')
    overlong = np.flatnonzero(below[:, len(rows[top]) :].any(axis=1))
    if len(overlong):
        raise InputError(
            f'Line {top + 2 + overlong[0]} of "{name}" has more cells than the header on line {top + 1}. '
            'Put quotes around cells that hold the separator, or set "separator" or "header".'
        )
    columns = np.flatnonzero(filled[top:].any(axis=0))
    frame = grid.iloc[top + 1 + np.flatnonzero(below.any(axis=1)), columns].reset_index(drop=True)
    titles = [" ".join(title.split()) for title in grid.iloc[top, columns]]
    frame.columns = distinct_names(title or f"column {at + 1}" for at, title in enumerate(titles))
    return frame


def _plain(column: pd.Series) -> pd.Series:
    return column.str.strip().str.replace(f"^'({FORMULA})", r"\1", regex=True)


def _header_row(filled: np.ndarray) -> int:
    """The first row that is no title: a title fills half the table's width at most, and not its end."""
    sample = filled[:500]
    used = sample.sum(axis=0)
    if not used.any():
        return int(filled.any(axis=1).argmax())
    last = np.flatnonzero(used * 2 >= used.max())[-1]
    counts = sample.sum(axis=1)
    return int(np.argmax((counts * 2 > np.median(counts[counts > 0]).round()) | sample[:, last]))


def typed_frame(text: pd.DataFrame, decimal: str | None, usual_decimal: str | None) -> pd.DataFrame:
    """Each column as numbers or booleans if all of its cells are, else as text.

    Without a stated `decimal` mark, "1,234" is read as the other columns suggest, then by `usual_decimal`.
    """
    marks = [decimal] if decimal else list(_GROUP_MARKS)
    readings = {name: _number_readings(text[name], marks) for name in text}
    evident = {next(iter(found)) for found in readings.values() if len(found) == 1}
    mark = evident.pop() if len(evident) == 1 else usual_decimal

    def typed(name: str) -> pd.Series:
        found = list(readings[name].values())
        if not found:
            return _booleans_or_text(text[name])
        if len(found) == 1 or found[0].equals(found[1]):
            return found[0]
        if mark is None and text[name].str.contains(",").any():
            example = text[name][text[name].str.contains(",")].iloc[0]
            raise InputError(
                f'In the column "{name}", the comma of "{example}" may part decimals or thousands. '
                'Set "decimal" to "," or to ".".'
            )
        return readings[name][mark or "."]

    return pd.DataFrame({name: typed(name) for name in text})


def _number_readings(column: pd.Series, marks: Sequence[str]) -> dict[str, pd.Series]:
    """The column's numbers under each decimal mark with which all of its cells are numbers."""
    cells = column[~column.str.lower().isin(MISSING_MARKS)]
    cells = cells.str.replace(_UNIT, "", regex=True).str.replace("−", "-")
    if cells.empty or cells.str.fullmatch(rf"[-+]?\d{{{_LONGEST_INTEGER + 1},}}").any():
        return {}
    readings = {}
    for mark in marks:
        if cells.str.fullmatch(_NUMBER.format(point=mark, group=_GROUP_MARKS[mark]) + _EXPONENT).all():
            plain = cells.str.replace(f"[{_GROUP_MARKS[mark]}]", "", regex=True).str.replace(mark, ".")
            whole = len(cells) == len(column) and not plain.str.contains("[.eE]").any()
            numbers = plain.astype("float64").reindex(column.index)
            if np.isfinite(numbers[cells.index]).all():
                readings[mark] = numbers.astype("int64") if whole else numbers
    return readings


def _booleans_or_text(column: pd.Series) -> pd.Series:
    lowered = column.str.lower()
    stated = lowered.isin(("true", "false"))
    if stated.any() and (stated | lowered.isin(MISSING_MARKS)).all():
        return lowered == "true" if stated.all() else (lowered == "true").astype("boolean").where(stated)
    return column.where(column != "")


def looks_like_number(cell: str) -> bool:
    return re.fullmatch(r"[-+−]?[\d.,]*\d", re.sub(_UNIT, "", cell)) is not None
