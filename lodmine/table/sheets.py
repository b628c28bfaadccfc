"""A program that reads a workbook from its input, and prints a line of JSON for each sheet or row.

It runs apart because the library aborts when memory runs out, which a small file can bring about.
It imports nothing of lodmine, so that it starts at once.
"""

import io
import json
import sys
from contextlib import suppress
from datetime import date, datetime, time

from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook


def _as_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else str(value)


def _print_sheets(content: bytes, wanted: str | None) -> None:
    workbook = load_workbook(io.BytesIO(content))
    if wanted is not None:
        for row in workbook.get_sheet_by_name(wanted, load_merged_cells=False).to_python(
            skip_empty_area=False
        ):
            print(json.dumps(row, default=_as_text))
        return
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            visible = about.visible == SheetVisibleEnum.Visible
            print(json.dumps([about.name, visible, sheet.height, sheet.width, sheet.end]))


if __name__ == "__main__":
    memory, wanted = json.loads(sys.argv[1])
    with suppress(ImportError, ValueError):  # Windows has no such cap, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    try:
        _print_sheets(sys.stdin.buffer.read(), wanted)
    except BaseException as error:  # the library's panics are no Exception
        sys.exit(str(error) or type(error).__name__)
