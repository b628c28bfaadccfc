"""Weka's ARFF format."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import arff
import pandas as pd

from lodmine.errors import InputError
from lodmine.table.cells import cell_text
from lodmine.table.limits import check_shape

_MOST_NOMINAL_VALUES = 100
_NUMBERS = {"": "?", "inf": "Infinity", "-inf": "-Infinity"}
_ATTRIBUTE = r"""(?im)^[ \t]*@attribute[ \t]+("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\S+)[ \t]+(date\b.*)?"""


def read_arff(text: str, name: str) -> pd.DataFrame:
    """The rows of a dense or sparse ARFF file. Dates stay text."""
    names: list[str] = []

    def plainer(attribute: re.Match[str]) -> str:
        names.append(_unquoted(attribute[1]))
        return f"@attribute a{len(names)} {'string' if attribute[2] else ''}"

    # The library knows no dates, and neither escapes in names nor tabs before them.
    text = re.sub(_ATTRIBUTE, plainer, re.sub("\r\n?", "\n", text))
    text = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation table", text)
    check_shape(name, text.count("\n") - len(names), len(names))
    try:
        rows = arff.loads(text)["data"]
    except arff.ArffException as error:
        raise InputError(f'"{name}" is not valid ARFF. {_worded(error)}') from error
    return pd.DataFrame(rows, columns=names)


def _worded(error: Any) -> str:
    # The library formats its message with %, and so fails on a value that holds one.
    return error.message.replace("%d", str(error.line))


def arff_lines(
    header: Sequence[str], frame: pd.DataFrame, entries: Iterable[Mapping[int, float]]
) -> Iterator[str]:
    """The lines of a file with the frame's columns, and sparse ones for the rest of the header."""
    kinds, columns = [], []
    for _, cells in frame.items():
        numeric = cells.dtype.kind in "iuf"
        columns.append(list(map(_number if numeric else _nominal, cells)))
        levels = sorted(set(columns[-1]) - {"?"})
        few = 0 < len(levels) <= _MOST_NOMINAL_VALUES
        kinds.append("numeric" if numeric else "{" + ",".join(levels) + "}" if few else "string")
    width = len(kinds)
    yield "@relation lodmine\n"
    for at, name in enumerate(header):
        yield f"@attribute {_quoted(name)} {kinds[at] if at < width else 'numeric'}"
    yield "\n@data"
    for row, further in enumerate(entries):
        own = [column[row] for column in columns]
        if len(header) == width:
            yield ",".join(own)
        else:
            pairs = [*enumerate(own), *((width + at, _number(further[at])) for at in sorted(further))]
            yield "{" + ",".join(f"{at} {text}" for at, text in pairs) + "}"


def _number(value: Any) -> str:
    text = cell_text(value)
    return _NUMBERS.get(text, text)


def _nominal(value: Any) -> str:
    text = cell_text(value)
    return _quoted(text) if text else "?"


def _quoted(text: str) -> str:
    """Octal escapes are the ones that every reader takes."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", text) + '"'


def _unquoted(name: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 8)) if escape[1] else " " if escape[2] in "nrt" else escape[2]

    return re.sub(r"\\(?:([0-7]{1,3})|(.))", plain, name[1:-1]) if name[0] in "'\"" else name
