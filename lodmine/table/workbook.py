"""Turning the right sheet of a workbook into rows of cells."""

import io
import re
import zipfile
from functools import partial, reduce
from typing import IO, Any

from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

from lodmine.errors import InputError, listing, unknown
from lodmine.table.limits import check_bytes, check_shape

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*(?<!/)>""")


def worksheets(content: bytes, name: str) -> list[str]:
    """The names of the sheets that hold cells, not charts."""
    return [
        each.name for each in _opened(content, name).sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
    ]


def sheet_values(content: bytes, name: str, sheet: str | None) -> list[list[Any]]:
    """The rows of the named sheet, or else of the one that holds a table."""
    workbook = _opened(content, name)
    _check_extent(content, name)
    if sheet is None:
        names = [
            each.name
            for each in workbook.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
        ]
    elif sheet in workbook.sheet_names:
        names = [sheet]
    else:
        raise unknown("sheet", sheet, workbook.sheet_names)
    loaded = (workbook.get_sheet_by_name(each, load_merged_cells=False) for each in names)
    sheets = [each for each in loaded if each.end]
    if not sheets:
        return []
    tables = [each for each in sheets if each.height > 1 and each.width > 1]
    if len(tables) > 1:
        several = listing(each.name for each in tables)
        raise InputError(f'"{name}" has a table on several sheets: {several}. Set "sheet" to one of them.')
    chosen = max(tables or sheets, key=lambda each: each.height)
    last_row, last_column = chosen.end or (0, 0)
    check_shape(name, last_row + 1, last_column + 1)
    return chosen.to_python(skip_empty_area=False)


def _opened(content: bytes, name: str) -> Any:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_bytes(name, sum(member.file_size for member in archive.infolist()))
    return load_workbook(io.BytesIO(content))


def _check_extent(content: bytes, name: str) -> None:
    """The library lays out every cell up to the farthest one, and aborts the program if it cannot."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                with archive.open(member) as stream:
                    check_shape(name, *_extent(stream))


def _extent(stream: IO[bytes]) -> tuple[int, int]:
    rows, columns, tail = 0, 0, b""
    for chunk in iter(partial(stream.read, 1 << 22), b""):
        if cells := _FILLED_CELL.findall(tail + chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
        tail = chunk[-1000:]
    return rows, columns


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)
