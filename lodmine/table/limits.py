"""How large a table may be. Each limit is checked before the memory is spent."""

from lodmine.errors import InputError

MOST_BYTES = 1_000_000_000
MOST_WORKBOOK_MEMORY = 3_000_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 50_000_000


def check_bytes(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f'"{name}" holds more than {MOST_BYTES // 10**6:,} MB when unpacked, the limit for a table. '
            "Keep only the rows and columns that you need."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    sizes = (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    )
    for size, most, noun in sizes:
        if size > most:
            raise InputError(
                f'"{name}" has more than {most:,} {noun}, the limit for a table. '
                "Keep only what you need, and delete stray cells far below or beside the table."
            )
