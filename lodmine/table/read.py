"""Reading a table from CSV, TSV, Excel, Parquet or ARFF."""

import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path

import arff
import pandas as pd
import pyarrow as pa
import python_calamine

from lodmine.errors import InputError, listing, unknown
from lodmine.table.cells import cell_text, distinct_names, frame_of_rows, typed_frame
from lodmine.table.text import decode, split_rows

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*_DELIMITED, *_WORKBOOKS, ".parquet", ".arff", ".gz")

_USUAL_DECIMAL = {",": ".", ";": ","}
_UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    pa.ArrowException,
    python_calamine.CalamineError,
    arff.ArffException,
)


@dataclass(frozen=True, eq=False)
class Table:
    """A person's table twice over: with typed columns, and with each cell's own text ("" when empty)."""

    frame: pd.DataFrame
    text: pd.DataFrame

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
        wanted = " ".join(name.split()).casefold()
        alike = [column for column in self.columns if column.casefold() == wanted]
        if len(alike) != 1:
            raise unknown("column", name, self.columns)
        return alike[0]

    def is_numeric(self, column: str) -> bool:
        return self.frame[column].dtype.kind in "iuf"


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
) -> Table:
    """Read a table. What the options leave open is found out from the file."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if suffix == ".parquet":
            frame = pd.read_parquet(path)
            return Table.of(frame.reset_index() if any(frame.index.names) else frame)
        if suffix == ".arff":
            return _read_arff(path)
        if suffix in _WORKBOOKS:
            rows = _sheet_rows(path, sheet)
        elif suffix in _DELIMITED:
            rows, separator = split_rows(_text(path), path.name, separator)
        else:
            raise InputError(f'"{path.name}" is not a table that lodmine reads: {", ".join(SUFFIXES[:-1])}.')
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(
            f'"{path.name}" cannot be read: {cause}. Check that it is there, whole, and what its name says.'
        ) from error
    text = frame_of_rows(rows, path.name, header)
    usual_decimal = "." if suffix in _WORKBOOKS else _USUAL_DECIMAL.get(separator or "")
    return Table(typed_frame(text, decimal, usual_decimal), text)


def sheet_names(path: Path) -> list[str]:
    """The sheets of a workbook; none for any other file."""
    try:
        is_workbook = path.suffix.lower() in _WORKBOOKS
        return python_calamine.load_workbook(path).sheet_names if is_workbook else []
    except _UNREADABLE:  # reading the table gives the message
        return []


def _text(path: Path) -> str:
    content = path.read_bytes()
    return decode(gzip.decompress(content) if path.suffix.lower() == ".gz" else content, path.name)


def _sheet_rows(path: Path, sheet: str | None) -> list[list[str]]:
    workbook = python_calamine.load_workbook(path)
    if sheet is not None and sheet not in workbook.sheet_names:
        raise unknown("sheet", sheet, workbook.sheet_names)
    sheets = [workbook.get_sheet_by_name(name) for name in ([sheet] if sheet else workbook.sheet_names)]
    tables = [each for each in sheets if each.height > 1 and each.width > 1]
    if len(tables) > 1:
        names = listing(each.name for each in tables)
        raise InputError(f'"{path.name}" has a table on several sheets: {names}. Set "sheet" to one of them.')
    chosen = max(tables or sheets, key=lambda each: each.height)
    return [[cell_text(value) for value in row] for row in chosen.to_python(skip_empty_area=False)]


def _read_arff(path: Path) -> Table:
    content = arff.loads(_text(path).replace("\r\n", "\n"))
    if not content["data"]:
        raise InputError(f'"{path.name}" has no rows after "@data". Add some, or choose another file.')
    return Table.of(pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]]))
