"""The pages, and the ways from one to another."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the pages inside the package; a checkout has them beside it.
_FOLDER = _PACKAGE / "_app" / "pages" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent / "pages"

ASSETS = Path(__file__).with_name("assets")
ICONS = {
    "start": "home",
    "data": "table",
    "link": "link",
    "features": "view_column",
    "compare": "compare_arrows",
    "results": "bar_chart",
    "explain": "lightbulb",
    "apply": "rocket_launch",
}


def page(name: str) -> st.Page:
    icon = f":material/{ICONS[name]}:"
    return st.Page(_FOLDER / f"{name}.py", title=name.capitalize(), icon=icon, default=name == "start")


def go_to(name: str) -> NoReturn:
    st.switch_page(page(name))


def onward(name: str, label: str) -> None:
    """The button that leads to the next step."""
    if st.button(
        label, type="primary", icon=":material/arrow_forward:", icon_position="right", key=f"to-{name}"
    ):
        go_to(name)
