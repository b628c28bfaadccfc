"""Writing a table, with or without sparse features, as CSV, TSV, Excel, Parquet or ARFF."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from scipy import sparse

from lodmine.arrays import Bools
from lodmine.errors import InputError, unknown
from lodmine.saving import replacing
from lodmine.table.arff import arff_lines
from lodmine.table.cells import FORMULA, cell_text, distinct_names, spelt
from lodmine.table.read import Table

MOST_DENSE_CELLS = 1_000_000_000
_EXCEL_ROWS, EXCEL_COLUMNS, _EXCEL_TEXT = 1_048_575, 16_384, 32_767
_SIGNED_NUMBER = r"[-+][0-9.]+(?:[eE][-+]?[0-9]+| ?[%$€£])"
_CELLS_AT_ONCE = 10_000_000


@dataclass(frozen=True, eq=False)
class Wide:
    """A table's columns, and beside them a sparse matrix of further ones."""

    frame: pd.DataFrame
    matrix: sparse.csr_array
    names: Sequence[str] = ()
    may_be_missing: Bools = field(default_factory=lambda: np.zeros(0, bool))
    """The further columns in which an absent entry is missing, not zero."""

    @property
    def header(self) -> list[str]:
        return distinct_names([*map(str, self.frame.columns), *self.names])

    def entries(self) -> Iterator[dict[int, float]]:
        """Each row's further cells that are not simply zero, by position; NaN is a missing one."""
        absent = dict.fromkeys(np.flatnonzero(self.may_be_missing).tolist(), np.nan)
        for start, stop in pairwise(self.matrix.indptr.tolist()):
            columns, values = self.matrix.indices[start:stop], self.matrix.data[start:stop]
            yield absent | dict(zip(columns.tolist(), values.tolist(), strict=True))

    def rows(
        self, zero: Any, missing: Any, number: Callable[[float], Any] = float
    ) -> Iterator[tuple[list[Any], list[Any]]]:
        """Each row's own cells (None where empty), and its further ones."""
        own = self.frame.astype(object).where(self.frame.notna(), None).to_numpy().tolist()
        for cells, entries in zip(own, self.entries(), strict=True):
            further = [zero] * len(self.names)
            for column, value in entries.items():
                further[column] = missing if math.isnan(value) else number(value)
            yield cells, further


def table_bytes(table: pd.DataFrame | Wide, suffix: str, source: Table | None = None) -> bytes:
    buffer = io.BytesIO()
    _write(table, suffix.lower(), buffer, source)
    return buffer.getvalue()


def write_table(table: pd.DataFrame | Wide, path: Path, source: Table | None = None) -> None:
    """Write in the format that the name tells. An older file is replaced only by a whole new one.

    In CSV and TSV, the columns that come from `source` keep the text of their cells.
    """
    with replacing(path) as file:
        _write(table, path.suffix.lower(), file, source)


def check_format(suffix: str) -> None:
    if suffix.lower() not in WRITERS:
        raise unknown("table format", suffix, WRITERS)


def _write(table: pd.DataFrame | Wide, suffix: str, file: IO[bytes], source: Table | None) -> None:
    check_format(suffix)
    wide = table if isinstance(table, Wide) else Wide(table, sparse.csr_array((len(table), 0)))
    if suffix != ".arff" and len(wide.frame) * len(wide.header) > MOST_DENSE_CELLS:
        raise InputError(
            f"{len(wide.frame):,} rows × {len(wide.header):,} columns are too many to write in full. "
            'Write .arff, which is sparse, or raise "min_frequency".'
        )
    if source and suffix in (".csv", ".tsv"):
        wide = replace(wide, frame=_as_written(wide.frame, source))
    WRITERS[suffix](wide, file)


def _as_written(frame: pd.DataFrame, source: Table) -> pd.DataFrame:
    frame = frame.copy()
    for name, values in source.frame.items():
        if name in frame and frame[name].equals(values):
            frame[name] = spelt(values, source.text[name])
    return frame


def _delimited(wide: Wide, file: IO[bytes], separator: str) -> None:
    def inert(value: Any) -> str:
        text = re.sub("\r\n?", "\n", cell_text(value))  # the writer would leave a lone \r unquoted
        is_number = isinstance(value, int | float) or re.fullmatch(_SIGNED_NUMBER, text)
        return f"'{text}" if not is_number and re.match(FORMULA, text) else text

    text = io.TextIOWrapper(file, "utf-8", newline="")
    # With one column there is no separator to show that a ";" in a cell is none.
    quoting: Any = csv.QUOTE_ALL if len(wide.header) == 1 else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
    writer.writerow(map(inert, wide.header))
    writer.writerows([*map(inert, own), *further] for own, further in wide.rows("0", "", cell_text))
    text.detach()


def _excel(wide: Wide, file: IO[bytes]) -> None:
    if len(wide.frame) > _EXCEL_ROWS or len(wide.header) > EXCEL_COLUMNS:
        raise InputError(
            f"Excel holds {_EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this table has "
            f"{len(wide.frame):,} and {len(wide.header):,}. Write .parquet, .csv or .arff."
        )
    rows = ([*own, *further] for own, further in wide.rows(0, None))
    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row, cells in enumerate(chain([wide.header], rows)):
            for column, value in enumerate(cells):
                if isinstance(value, int | float):
                    sheet.write(row, column, value)
                elif value is not None and sheet.write_string(row, column, cell_text(value)):
                    raise InputError(f"A cell is longer than Excel's {_EXCEL_TEXT:,} characters. Write .csv.")


def _parquet(wide: Wide, file: IO[bytes]) -> None:
    header, width = wide.header, wide.frame.shape[1]
    own = pa.Table.from_arrays([_arrow(cells) for _, cells in wide.frame.items()], header[:width])
    schema = pa.schema([*own.schema, *((name, pa.float64()) for name in header[width:])])
    step = max(1, _CELLS_AT_ONCE // len(schema))
    with pq.ParquetWriter(file, schema) as writer:
        for start in range(0, len(wide.frame), step):
            entries = wide.matrix[start : start + step].tocoo()
            further = np.zeros(entries.shape[::-1])
            further[np.flatnonzero(wide.may_be_missing)] = np.nan
            further[entries.col, entries.row] = entries.data
            columns = [
                *own.slice(start, step).columns,
                *(pa.array(each, from_pandas=True) for each in further),
            ]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))


def _arrow(cells: pd.Series) -> pa.Array:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):  # a column of mixed kinds
        return pa.array([cell_text(value) or None for value in cells], pa.string())


def _arff(wide: Wide, file: IO[bytes]) -> None:
    file.writelines(f"{line}\n".encode() for line in arff_lines(wide.header, wide.frame, wide.entries()))


WRITERS: dict[str, Callable[[Wide, IO[bytes]], None]] = {
    ".csv": partial(_delimited, separator=","),
    ".xlsx": _excel,
    ".parquet": _parquet,
    ".arff": _arff,
    ".tsv": partial(_delimited, separator="\t"),
}
