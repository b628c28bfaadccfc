"""Dates as spreadsheets write them in different countries."""

import pandas as pd

SHAPES = {
    r"\d{4}-\d\d-\d\d.*": ("ISO8601",),
    r"\d{4}/\d\d?/\d\d?": ("%Y/%m/%d",),
    r"\d\d?\.\d\d?\.\d{4}": ("%d.%m.%Y",),
    r"\d\d?/\d\d?/\d{4}": ("%d/%m/%Y", "%m/%d/%Y"),
    r"\d\d? [A-Za-z]{3} \d{4}": ("%d %b %Y",),
}


def dates_of(text: pd.Series) -> pd.Series | None:
    """A column's dates. None if it holds anything else, or if no cell tells the day from the month."""
    stated = text != ""
    for shape, formats in SHAPES.items():
        if text[stated].str.fullmatch(shape).all():
            readings = [pd.to_datetime(text, format=each, errors="coerce", utc=True) for each in formats]
            if len(readings) > 1:
                readings = [dates for dates in readings if dates[stated].notna().all()]
            return readings[0] if len(readings) == 1 else None
    return None
