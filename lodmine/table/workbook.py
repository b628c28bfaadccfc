"""Turning the right sheet of a workbook into rows of cells."""

import io
import json
import re
import subprocess
import sys
import zipfile
from functools import partial, reduce
from pathlib import Path
from typing import IO, Any, NamedTuple

from lodmine.errors import InputError, listing, unknown
from lodmine.table import limits
from lodmine.table.limits import check_bytes, check_shape

_READER = Path(__file__).with_name("sheets.py")
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*(?<!/)>""")


class Sheet(NamedTuple):
    name: str
    visible: bool
    height: int
    width: int
    end: tuple[int, int] | None
    """The last row and column, from 0."""


def worksheets(content: bytes, name: str) -> list[Sheet]:
    """The sheets that hold cells, not charts."""
    _check_archive(content, name)
    return [Sheet(*outline) for outline in _read_apart(content, name, None)]


def sheet_values(content: bytes, name: str, sheet: str | None) -> list[list[Any]]:
    """The rows of the named sheet, or else of the one that holds a table."""
    found = worksheets(content, name)
    named = [each for each in found if each.name.strip().casefold() == (sheet or "").strip().casefold()]
    if sheet is not None and not named:
        raise unknown("sheet", sheet, [each.name for each in found])
    shown = [each for each in found if each.visible]
    offered = [each for each in found if each.name == sheet] or named[:1] or shown
    tables = [each for each in offered if each.height > 1 and each.width > 1]
    if len(tables) > 1:
        several = listing(each.name for each in tables)
        raise InputError(
            f'"{name}" has a table on several sheets: {several}. Choose one of them as the "sheet".'
        )
    chosen = max(tables or offered, key=lambda each: each.height, default=None)
    if not chosen or not chosen.end:
        return []
    check_shape(name, chosen.end[0] + 1, chosen.end[1] + 1)
    return _read_apart(content, name, chosen.name)


def _read_apart(content: bytes, name: str, sheet: str | None) -> list[Any]:
    command = [sys.executable, "-P", str(_READER), json.dumps([limits.MOST_WORKBOOK_MEMORY, sheet])]
    done = subprocess.run(command, input=content, capture_output=True)
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode < 0 or (done.returncode and "memory" in said.lower()):
        raise InputError(
            f'"{name}" takes more than {limits.MOST_WORKBOOK_MEMORY // 10**6:,} MB when unpacked, the limit for '
            "a workbook. Delete stray cells far below or beside the table, or save it as CSV."
        )
    if done.returncode:
        raise InputError(
            f'"{name}" cannot be read: {said.splitlines()[-1][:200].rstrip(".")}. Check that it is a whole '
            f"workbook, with no password and within the limit of {limits.MOST_CELLS:,} cells. If it is text "
            "under that name, call it .csv."
        )
    check_bytes(name, len(done.stdout))
    return list(map(json.loads, done.stdout.splitlines()))


def _check_archive(content: bytes, name: str) -> None:
    """The library lays out every cell up to the farthest one, so a stray cell is looked for first."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_bytes(name, sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                with archive.open(member) as stream:
                    check_shape(name, *_extent(stream, name))


def _extent(stream: IO[bytes], name: str) -> tuple[int, int]:
    rows, columns, tail = 0, 0, b""
    for chunk in iter(partial(stream.read, 1 << 22), b""):
        if b"<!ENTITY" in chunk:
            raise InputError(
                f'"{name}" declares XML entities, which no workbook may. Save it again, or as CSV.'
            )
        if cells := _FILLED_CELL.findall(tail + chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
        tail = chunk[-1000:]
    return rows, columns


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)
