"""The pages, and the ways from one to another."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

from lodmine.hosting import APP_FOLDER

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
    return st.Page(
        APP_FOLDER / "pages" / f"{name}.py", title=name.capitalize(), icon=icon, default=name == "start"
    )


def go_to(name: str) -> NoReturn:
    st.switch_page(page(name))


def onward(name: str, label: str) -> None:
    """The button that leads to the next step."""
    if st.button(
        label, type="primary", icon=":material/arrow_forward:", icon_position="right", key=f"to-{name}"
    ):
        go_to(name)
