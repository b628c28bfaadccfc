"""Turning a text file, as people save it, into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from charset_normalizer import from_bytes

from lodmine.errors import InputError

SEPARATORS = ("\t", ";", "|", ",")
_NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 200

csv.field_size_limit(10_000_000)


def decode(content: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252."""
    # Names in many scripts look messy to the library; the high threshold keeps it from refusing them.
    guess = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if guess is None or "\0" in str(guess):
        raise InputError(f'"{name}" is not text that lodmine can read. Save it again, as UTF-8.')
    return str(guess)


def split_rows(text: str, name: str, separator: str | None = None) -> tuple[list[list[str]], str]:
    """The rows of delimited text, and the separator that parts their cells."""
    if stated := re.match(r'"?sep=(.)"?[^\w\r\n]*(\r\n|\r|\n)', text):
        text, separator = "\n" + text[stated.end() :], separator or stated[1]
    separator = separator or _likeliest_separator(text)
    reader = _reader(text, separator)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise InputError(f'"{name}" cannot be read from line {len(rows) + 1} on: {error}.') from error
    # An unclosed quote swallows the rest of the file, and the reader does not mind.
    if rows and rows[-1] and "\n" in rows[-1][-1] and text.count('"') % 2:
        raise InputError(f'Line {len(rows)} of "{name}" opens a quote (") that is never closed. Close it.')
    return rows, separator


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _likeliest_separator(text: str) -> str:
    """The separator that cuts most rows into the same number of cells."""
    sample = text[:200_000]

    def fit(separator: str) -> float:
        widths = [len(row) for row in islice(_reader(sample, separator), _SAMPLE_ROWS) if row]
        cut = Counter(width for width in widths if width > 1)
        if not cut or cut.total() * 2 < len(widths):
            return 0
        if widths[0] == 1 and sample.count(separator) == sample.count(separator + " "):
            return 0  # one column of names such as "Paris, Texas"
        return max(cut.values()) / len(widths)

    best = max(SEPARATORS, key=fit)
    return best if fit(best) else _NO_SEPARATOR
