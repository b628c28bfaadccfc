"""Literals read as numbers, dates and booleans."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lodmine.arrays import Bools, Floats, Ints
from lodmine.graph.graph import Graph
from lodmine.graph.units import CONVERSIONS, UNIT_NAMESPACE, Conversion
from lodmine.graph.vocabulary import PREFIXES


class ValueKind(IntEnum):
    NUMBER = 0
    DATE = 1
    BOOLEAN = 2
    TEXT = 3


_XSD_KINDS = {
    **dict.fromkeys(
        ("decimal", "double", "float", "integer", "long", "int", "short", "byte"), ValueKind.NUMBER
    ),
    **{f"unsigned{size}": ValueKind.NUMBER for size in ("Long", "Int", "Short", "Byte")},
    **{f"{sign}Integer": ValueKind.NUMBER for sign in ("positive", "negative", "nonPositive", "nonNegative")},
    **dict.fromkeys(("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth"), ValueKind.DATE),
    "boolean": ValueKind.BOOLEAN,
}
_NUMBER = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?$"
_CODE = r"^0\d"  # postcodes and serial numbers
_FULL_DATE = r"^[+-]?\d{4}-\d\d-\d\d"
_DATE = (
    r"^\+?(?P<year>-?\d{1,11})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?)"
    r"(?:[T ](?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?)?)?)?(?:Z|[+-]\d\d:\d\d)?$"
)
_LARGEST = 1e150  # beyond it, a variance overflows


@dataclass(frozen=True)
class LiteralValues:
    """What some terms are worth, as arrays beside their numbers."""

    value: Floats
    """A number in `unit`, a date as its year with a fraction, a boolean as 0 or 1; else NaN."""
    stated: Floats
    """The value before its unit was converted."""
    kind: Ints
    """A `ValueKind`: what the datatype says, or failing that, what the text looks like."""
    unit: NDArray[np.object_]
    """Such as "metre" or "usDollar"; "" for none."""

    @property
    def malformed(self) -> Bools:
        """Those whose datatype promises a value that their text does not give."""
        return (self.kind != ValueKind.TEXT) & np.isnan(self.value)


def literal_values(graph: Graph, ids: Ints) -> LiteralValues:
    """The values of some terms. Numbers may repeat; IRIs and blank nodes count as text."""
    literal = graph.terms.is_literal(ids)
    codes = np.full(len(ids), -1)
    codes[literal], wanted = pd.factorize(ids[literal])
    parts = graph.terms.literals(wanted)
    read = _read(pc.utf8_trim_whitespace(parts.text), parts.datatype.dictionary_encode())
    return LiteralValues(
        np.r_[read.value, np.nan][codes],
        np.r_[read.stated, np.nan][codes],
        np.r_[read.kind, ValueKind.TEXT][codes],
        np.append(read.unit, "")[codes],
    )


def looks_like_number(text: pa.Array) -> Bools:
    return _matches(text, _NUMBER)


def _read(text: pa.Array, datatypes: pa.DictionaryArray) -> LiteralValues:
    names, which = datatypes.dictionary.to_pylist(), datatypes.indices.to_numpy()
    declared = np.array([_declared_kind(name) for name in names], int)[which]
    year_only = np.array([name == PREFIXES["xsd"] + "gYear" for name in names], bool)[which]
    conversions = [_conversion(name) for name in names]
    units = np.array([each.unit for each in conversions], object)[which]
    factors, offsets = np.array([each[1:] for each in conversions], float).reshape(-1, 2)[which].T

    # Without a datatype, "1" and "2012" are numbers: only a datatype makes them a boolean or a year.
    undeclared = declared == ValueKind.TEXT
    readers = (
        (ValueKind.NUMBER, _numbers, ~_matches(text, _CODE)),
        (ValueKind.DATE, _years, _matches(text, _FULL_DATE)),
        (ValueKind.BOOLEAN, _booleans, _matches(text, "(?i)^(true|false)$")),
    )
    kinds, stated = declared.copy(), np.full(len(text), np.nan)
    for kind, reader, plausible in readers:
        tried = np.flatnonzero((declared == kind) | (undeclared & plausible))
        found = reader(text.take(tried))
        readable = ~np.isnan(found)
        kinds[tried[readable]], stated[tried[readable]] = kind, found[readable]
    stated[year_only] = np.floor(stated[year_only])
    return LiteralValues(
        stated * factors + offsets, stated, kinds, np.where(kinds == ValueKind.NUMBER, units, "")
    )


def _declared_kind(datatype: str) -> ValueKind:
    if datatype.startswith(UNIT_NAMESPACE) and datatype.removeprefix(UNIT_NAMESPACE) in CONVERSIONS:
        return ValueKind.NUMBER
    return _XSD_KINDS.get(datatype.removeprefix(PREFIXES["xsd"]), ValueKind.TEXT)


def _conversion(datatype: str) -> Conversion:
    name = datatype.removeprefix(UNIT_NAMESPACE) if datatype.startswith(UNIT_NAMESPACE) else ""
    return CONVERSIONS.get(name, Conversion(name))


def _matches(text: pa.Array, pattern: str) -> Bools:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def _numbers(text: pa.Array) -> Floats:
    text = pc.replace_substring(text, "−", "-")
    valid = looks_like_number(text)
    numbers = np.full(len(text), np.nan)
    numbers[valid] = (
        pc.replace_substring_regex(text.filter(valid), r"^\+|,", "").cast(pa.float64()).to_numpy()
    )
    return np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)


def _booleans(text: pa.Array) -> Floats:
    return np.select(
        [_matches(text, "(?i)^(true|1)$"), _matches(text, "(?i)^(false|0)$")], [1.0, 0.0], np.nan
    )


def _years(text: pa.Array) -> Floats:
    """Dates as their year plus the share of it that has passed, in their own time zone."""
    valid = _matches(text, _DATE)
    year, month, day, hour, minute, second = (
        pc.if_else(pc.equal(part, ""), "0", part).cast(pa.float64()).to_numpy()
        for part in pc.extract_regex(text.filter(valid), _DATE).flatten()
    )

    def first_day(months_in: Floats | int) -> Ints:
        months = ((year - 1970) * 12 + months_in).astype(np.int64)
        return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)

    month, day = np.maximum(month, 1), np.maximum(day, 1)  # Wikidata writes 00 for an unknown one
    month_start, year_start = first_day(month - 1), first_day(0)
    real = (month <= 12) & (day <= first_day(month) - month_start) & (hour <= 24) & (minute < 60)
    passed = month_start - year_start + day - 1 + (hour + (minute + second / 60) / 60) / 24
    years = np.full(len(text), np.nan)
    years[valid] = np.where(real, year + passed / (first_day(12) - year_start), np.nan)
    return years
