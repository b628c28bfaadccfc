"""Finding the table in a grid of cells, and the type of each of its columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime, time
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from lodmine.errors import InputError, unknown

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
MISSING_MARKS = ("", "na", "n/a", "nan", "null", "none", "?", "-", "–", "—", ".", "..", *_SPREADSHEET_ERRORS)
"""These mean "missing" only among numbers or booleans: "NA" is also Namibia."""

FORMULA = r"'*(?:[=@]|[-+][0-9.,]*[^0-9.,])"
"""How text begins that a spreadsheet would run. In CSV, an apostrophe before it keeps it text."""

_SPELLINGS = {
    "−": "-",
    r"^\((.*[.,$€£].*)\)$": r"-\1",  # accountants' negatives; "(1)" is rather a label
    r"^(.*[.,].*\d)-$": r"-\1",
    "^([-+]?)[$€£][ \u00a0\u202f]*": r"\1",
    "[ \u00a0\u202f]*[%$€£]$": "",
}
"""Other ways to write a number, and what each becomes."""
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale")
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
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else str(value)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with " (2)" and so on after those that repeat."""
    taken: dict[str, None] = {}
    last_number: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in taken:
            last_number[name] = last_number.get(name, 1) + 1
            unique = f"{name} ({last_number[name]})"
        taken[unique] = None
    return list(taken)


def frame_of_rows(rows: Sequence[Sequence[str]], name: str, header: int | None = None) -> pd.DataFrame:
    """The text below the header, without all that is no data. `header` counts from 1."""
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
    if len(frame) > 2:
        frame = frame.iloc[int(_begins_with_units(frame)) : len(frame) - _ends_with_totals(frame)]
    names = (" ".join(title.split()) or f"column {at + 1}" for at, title in enumerate(titles))
    return frame.reset_index(drop=True).set_axis(distinct_names(names), axis=1)


def _begins_with_units(frame: pd.DataFrame) -> bool:
    """Whether the first row begins with an empty cell and has only words, all of them above numbers."""
    first = frame.iloc[0]
    if first.iloc[0] or first.str.contains("^[-+]?[0-9]|[0-9][0-9]").any():
        return False
    return all(_number_readings(frame[at].iloc[1:], _GROUP_MARKS) for at in frame.columns[first != ""])


def _ends_with_totals(frame: pd.DataFrame) -> bool:
    """Whether the last row is called a total and holds a column's sum: Total is also a company."""
    if not frame.iloc[-1].str.lower().str.rstrip(":").isin(_TOTALS).any():
        return False
    return any(
        numbers.iloc[-1] != 0 and np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-4)
        for _, cells in frame.items()
        for numbers in _number_readings(cells, _GROUP_MARKS).values()
    )


def _header_row(filled: np.ndarray) -> int:
    """The first row that is no title: a title fills half the table's width at most, and not its end."""
    sample = filled[:500]
    used = sample.sum(axis=0)
    if not used.any():
        return int(filled.any(axis=1).argmax())
    last = np.flatnonzero(used * 2 >= used.max())[-1]
    counts = sample.sum(axis=1)
    return int(np.argmax((counts * 2 > np.median(counts[counts > 0]).round()) | sample[:, last]))


def typed_frame(
    text: pd.DataFrame, decimal: str | None, usual_decimal: str | None, stored: Collection[str] = ()
) -> pd.DataFrame:
    """Each column as numbers or booleans if all of its cells are, else as text.

    Without a stated `decimal` mark, "1,234" is read as the other columns suggest, then by `usual_decimal`.
    `stored` has the texts of cells that the file holds as numbers: their point is always a decimal one.
    """
    if decimal and decimal not in _GROUP_MARKS:
        raise unknown("decimal mark", decimal, _GROUP_MARKS)
    marks = [decimal] if decimal else list(_GROUP_MARKS)
    exact = pd.Series(list(stored), dtype="str")
    readings = {name: _number_readings(text[name], marks, exact) for name in text}
    evident = {next(iter(found)) for found in readings.values() if len(found) == 1}

    def typed(name: str) -> pd.Series:
        found = list(readings[name].values())
        if not found:
            return _booleans_or_text(text[name])
        if len(found) == 1 or found[0].equals(found[1]):
            return found[0]
        if len(evident) == 1:
            return readings[name][next(iter(evident))]
        example = text[name][found[0].notna() & (found[0] != found[1])].iloc[0]
        # A point may be a decimal one in any file; a comma is judged by the kind of file.
        if usual_decimal == "." or ("." in example) == (usual_decimal is None):
            return readings[name][usual_decimal or "."]
        raise InputError(
            f'In the column "{name}", the {"point" if "." in example else "comma"} of "{example}" may part '
            'decimals or thousands. Set "decimal" to "," or to ".".'
        )

    return pd.DataFrame({name: typed(name) for name in text})


def _number_readings(
    column: pd.Series, marks: Iterable[str], stored: pd.Series | None = None
) -> dict[str, pd.Series]:
    """The column's numbers under each decimal mark with which all of its cells are numbers."""
    cells = column[~column.str.lower().isin(MISSING_MARKS)]
    if cells.empty or not cells.str.contains("[0-9]").all():
        return {}
    exact = cells.isin(stored) if stored is not None and len(stored) else None
    for spelling, plain in _SPELLINGS.items():
        cells = cells.str.replace(spelling, plain, regex=True)
    readings = {}
    for mark in marks:
        written = cells if exact is None else cells.mask(exact, cells.str.replace(".", mark))
        if not written.str.fullmatch(_NUMBER.format(point=mark, group=_GROUP_MARKS[mark]) + _EXPONENT).all():
            continue
        digits = written.str.replace(f"[{_GROUP_MARKS[mark]}]", "", regex=True).str.replace(mark, ".")
        numbers = digits.astype("float64")
        identifiers = digits.str.fullmatch(rf"[-+]?\d{{{_LONGEST_INTEGER + 1},}}")
        if np.isfinite(numbers).all() and not identifiers.any():
            whole = len(cells) == len(column) and not digits.str.contains("[.eE]").any()
            readings[mark] = numbers.astype("int64") if whole else numbers.reindex(column.index)
    return readings


def _booleans_or_text(column: pd.Series) -> pd.Series:
    lowered = column.str.lower()
    stated = lowered.isin(("true", "false"))
    if stated.any() and (stated | lowered.isin(MISSING_MARKS)).all():
        return lowered == "true" if stated.all() else (lowered == "true").astype("boolean").where(stated)
    return column.where(column != "")


def looks_like_number(cell: str) -> bool:
    for spelling, plain in _SPELLINGS.items():
        cell = re.sub(spelling, plain, cell)
    return re.fullmatch(r"[-+]?[0-9.,]*[0-9]", cell) is not None
