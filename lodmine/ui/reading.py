"""The controls that say how a table's file is to be read."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from lodmine.process.description import TableSpec
from lodmine.table.read import sheet_names
from lodmine.ui.controls import bound, pick

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16)",
    "windows-1252": "Western European",
    "macintosh": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "windows-1250": "Central European",
    "windows-1257": "Baltic",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}

_sheet_names = lru_cache(maxsize=16)(sheet_names)  # a project's files never change


def reading_controls(path: Path, spec: TableSpec, change: Callable[..., None], *, key: str) -> None:
    def field(name: str, placeholder: str = "Find out") -> dict[str, Any]:
        return {"key": f"{key}-{name}", "placeholder": placeholder}

    def save(name: str) -> Callable[[Any], None]:
        return lambda value: change(**{name: value})

    if len(sheets := _sheet_names(path)) > 1:
        hidden = {"label_visibility": "collapsed"} | field("sheet", "Which sheet?")
        pick("Sheet", spec.sheet, sheets, save("sheet"), **hidden)
    with st.popover("How to read it", icon=":material/tune:"):
        pick("Separator", spec.separator, _SEPARATORS, save("separator"), **field("separator"))
        pick("Decimal mark", spec.decimal, {".": "Point", ",": "Comma"}, save("decimal"), **field("decimal"))
        bound(
            st.number_input,
            "Header row",
            spec.header,
            save("header"),
            min_value=1,
            value=None,
            **field("header"),
        )
        advice = "Choose one if letters in the table below look wrong."
        pick("Encoding", spec.encoding, _ENCODINGS, save("encoding"), help=advice, **field("encoding"))
