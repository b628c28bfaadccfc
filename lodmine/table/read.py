"""Reading a table from CSV, TSV, Excel, Parquet or ARFF."""

import gzip
import zipfile
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from lodmine.errors import InputError, unknown
from lodmine.table.arff import read_arff
from lodmine.table.cells import cell_text, distinct_names, typed_frame
from lodmine.table.layout import frame_of_rows, plain_name
from lodmine.table.limits import check_bytes
from lodmine.table.parquet import read_parquet
from lodmine.table.text import decode, split_rows
from lodmine.table.workbook import sheet_values, worksheets

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*_DELIMITED, *_WORKBOOKS, ".parquet", ".arff", ".gz")

_TITLE_ROWS = 20
_USUAL_DECIMAL = {",": ".", ";": ","}
_UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    pa.ArrowException,
    zipfile.BadZipFile,
    RuntimeError,  # a zip archive with a password, or of an unknown kind
    ValueError,
)


@dataclass(frozen=True, eq=False)
class Table:
    """A person's table twice over: with typed columns, and with each cell's own text ("" when empty)."""

    frame: pd.DataFrame
    text: pd.DataFrame
    notes: tuple[str, ...] = ()
    """Which rows of the file were taken for no data."""

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """The table of a data frame whose columns have their types already."""
        frame = frame.reset_index(drop=True)
        frame.columns = distinct_names(str(name).strip() for name in frame.columns)
        text = {name: pd.Series(map(cell_text, frame[name]), dtype="str") for name in frame}
        return cls(frame, pd.DataFrame(text))

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def nbytes(self) -> int:
        return 2 * int(self.text.memory_usage().sum())

    def column(self, name: str) -> str:
        """The column that a person means by a name, whatever its case and padding."""
        if name in self.frame:
            return name
        wanted = plain_name(name).casefold()
        alike = [column for column in self.columns if plain_name(column).casefold() == wanted]
        if len(alike) == 1:
            return alike[0]
        error = unknown("column", name, self.columns)
        if wanted and any(cell.casefold() == wanted for cell in self.text.head(_TITLE_ROWS).to_numpy().flat):
            raise InputError(f'{error} The name stands further down: set "header" to the number of its row.')
        if len(self.columns) == 1 and wanted in self.columns[0].casefold():
            raise InputError(f'{error} If these are several columns, set "separator".')
        raise error

    def is_numeric(self, column: str) -> bool:
        return self.frame[column].dtype.kind in "iuf"


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table. What the options leave open is found out from the file."""
    name, suffix = path.name, _suffix(path)
    if suffix not in SUFFIXES[:-1]:
        raise InputError(f'"{name}" is not a table that lodmine reads: {", ".join(SUFFIXES[:-1])}.')
    stored: set[str] = set()
    try:
        content = _content(path)
        if suffix == ".parquet":
            return _with_rows(read_parquet(content, name), name)
        if suffix == ".arff":
            return _with_rows(read_arff(decode(content, name, encoding), name), name)
        if suffix in _WORKBOOKS:
            values = sheet_values(content, name, sheet)
            rows = [list(map(cell_text, row)) for row in values]
            stored = {str(value) for row in values for value in row if isinstance(value, float) and value % 1}
        else:
            rows, separator = split_rows(decode(content, name, encoding), name, separator)
    except InputError:
        raise
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or str(error).strip().rstrip(".")
        raise InputError(
            f'"{name}" cannot be read: {cause}. Check that it is there, whole, and what its name says.'
        ) from error
    text, notes = frame_of_rows(rows, name, header)
    usual_decimal = "." if suffix in _WORKBOOKS else _USUAL_DECIMAL.get(separator or "")
    return Table(typed_frame(text, decimal, usual_decimal, stored), text, notes)


def sheet_names(path: Path) -> list[str]:
    """The sheets of a workbook; none for any other file."""
    try:
        found = worksheets(_content(path), path.name) if _suffix(path) in _WORKBOOKS else []
    except _UNREADABLE:  # reading the table gives the message
        return []
    return [sheet.name for sheet in found]


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _content(path: Path) -> bytes:
    check_bytes(path.name, path.stat().st_size)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        for _ in iter(partial(file.read, 1 << 22), b""):  # measure it before holding it
            check_bytes(path.name, file.tell())
        file.seek(0)
        return file.read()


def _with_rows(frame: pd.DataFrame, name: str) -> Table:
    if frame.empty:
        raise InputError(f'"{name}" has no rows. Add some, or choose another file.')
    return Table.of(frame)
