"""The text of a cell, and the type of a column."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, time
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
_NUMBER = r"[-+]?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{point}]\d*)?|[{point}]\d+)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_GROUP_MARKS = {".": ", \u00a0\u202f'’", ",": ". \u00a0\u202f'’"}
_LONGEST_INTEGER = 15  # longer runs of digits are identifiers, which a float would spoil


def marks_missing(text: pd.Series) -> pd.Series:
    """Which cells would mean "missing" among numbers."""
    return text.str.lower().isin(MISSING_MARKS)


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


def with_columns(frame: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
    """The frame with more columns. One of the same name that it had stays, as "NAME (given)"."""
    clashing = [name for name in added if name in frame]
    kept = distinct_names([*map(str, frame.columns), *(f"{name} (given)" for name in clashing)])
    return frame.rename(columns=dict(zip(clashing, kept[frame.shape[1] :], strict=True))).assign(**added)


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
    readings = {name: number_readings(text[name], marks, stored) for name in text}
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


def number_readings(
    column: pd.Series, marks: Iterable[str] = _GROUP_MARKS, stored: Collection[str] = ()
) -> dict[str, pd.Series]:
    """The column's numbers under each decimal mark with which all of its cells are numbers."""
    cells = column[~marks_missing(column)]
    if cells.empty or not cells.str.contains("[0-9]").all():
        return {}
    exact = cells.map(stored.__contains__) if stored else None  # isin would copy the set for each column
    cells, readings = _plainly_spelt(cells), {}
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


def spelt(values: pd.Series, text: pd.Series) -> pd.Series:
    """A typed column as it was written, except for the numbers that a reader of plain CSV would mistake."""
    if values.dtype.kind not in "iuf":
        return text
    read = pd.to_numeric(text.str.strip("$€£%\u00a0\u202f "), errors="coerce")
    same = np.isclose(read.to_numpy(float), values.to_numpy(float, na_value=np.nan), rtol=1e-6, atol=0)
    return text.astype(object).where(same | values.isna(), values.astype(object))


def look_like_numbers(cells: pd.Series, marks: Iterable[str] = _GROUP_MARKS) -> pd.Series:
    """Which cells are numbers under one of these decimal marks."""
    forms = (_NUMBER.format(point=mark, group=_GROUP_MARKS[mark]) for mark in marks)
    return _plainly_spelt(cells).str.fullmatch(f"(?:{'|'.join(forms)}){_EXPONENT}")


def _plainly_spelt(cells: pd.Series) -> pd.Series:
    for spelling, plain in _SPELLINGS.items():
        cells = cells.str.replace(spelling, plain, regex=True)
    return cells
