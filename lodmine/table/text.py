"""Turning a text file, as people save it, into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pandas as pd
from charset_normalizer import from_bytes

from lodmine.errors import InputError
from lodmine.table.cells import FORMULA, look_like_numbers
from lodmine.table.limits import MOST_CELLS, MOST_ROWS, check_shape

SEPARATORS = ("\t", ";", "|", ",")
_NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 200
_GUARDED = re.compile(f"'(?:{FORMULA})")

csv.field_size_limit(10_000_000)


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """The text of a file in the stated encoding, or else in UTF-8, UTF-16 or Windows-1252."""
    # The library ranks encodings by how tidy their text looks, which misjudges names and symbols.
    # With one character to look at, it takes the first that decodes the whole file.
    guess = from_bytes(
        content,
        cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if guess is None or "\0" in str(guess):
        raise InputError(
            f'"{name}" is not text in {encoding or "UTF-8, UTF-16 or Windows-1252"}. Save it again as UTF-8 or, '
            'for a table, set "encoding" to a name such as "windows-1250". A workbook must be named like one.'
        )
    return str(guess)


def split_rows(text: str, name: str, separator: str | None = None) -> tuple[list[list[str]], str]:
    """The rows of delimited text, and the separator that parts their cells."""
    if stated := re.match(r'"?sep=(.)"?[^\w\r\n]*(\r\n|\r|\n)', text):
        text, separator = "\n" + text[stated.end() :], separator or stated[1]
    text = text.replace("\n\ufeff", "\n")  # files that were joined end to end
    if text.startswith("```"):  # copied with its code fence
        text = re.sub(r"(?m)^```\w*(?=\r?$)", "", text)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f'{separator!r} cannot part cells. Set "separator" to one character, such as ";".')
    separator = separator or _likeliest_separator(text)
    rows: list[list[str]] = []
    width = 0
    # The reader does not mind a quote that is never closed, but then this last line joins the quoted cell.
    try:
        for row in _reader(text + "\n\n", separator):
            rows.append(row)
            if len(row) > width or len(rows) > MOST_ROWS or len(rows) * width > MOST_CELLS:
                width = max(width, len(row))
                check_shape(name, len(rows) - 2, width)
    except csv.Error as error:
        raise InputError(
            f'"{name}" cannot be read from row {len(rows) + 1} on: {error}. Look there for an unclosed quote.'
        ) from error
    if rows[-1]:
        raise InputError(f'Row {len(rows)} of "{name}" opens a quote (") that is never closed. Close it.')
    if _GUARDED.search(text):
        rows = [[cell[1:] if _GUARDED.match(cell) else cell for cell in row] for row in rows]
    return rows, separator


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _likeliest_separator(text: str) -> str:
    """The separator that cuts most rows into the same number of cells."""
    sample = text[:200_000]

    def fit(separator: str) -> float:
        rows = list(islice(filter(any, _reader(sample, separator)), _SAMPLE_ROWS))
        widths = list(map(len, rows))
        cut = Counter(width for width in widths if width > 1)
        if not cut or cut.total() * 2 < len(widths):
            return 0
        if widths[0] == 1 and sample.count(separator) == sample.count(separator + " "):
            return 0  # one column of names such as "Paris, Texas"
        if widths[0] == 1 and separator == "," and _are_numbers(rows[1:]):
            return 0  # one column of numbers with decimal commas
        return max(cut.values()) / len(widths)

    best = max(SEPARATORS, key=fit)
    return best if fit(best) else _NO_SEPARATOR


def _are_numbers(rows: list[list[str]]) -> bool:
    """Whether each row, joined again at its commas, is one number."""
    return bool(look_like_numbers(pd.Series(map(",".join, rows), dtype="str")).all())
