"""Widgets that show a value of the process and save each change to it. They keep no state of their own."""

import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from html import escape
from itertools import islice
from typing import Any

import numpy as np
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lodmine.arrays import Ints
from lodmine.charts.style import Figure
from lodmine.errors import InputError
from lodmine.options import Option
from lodmine.process.project import Project
from lodmine.ui.text import plain, web_address

Save = Callable[[Any], None]
Offers = Mapping[str, Mapping[str, str]]
"""For each kind of thing that an option can refer to, the titles of those at hand, by name."""

MOST_ROWS_LISTED = 1_000


def _acting(do: Callable[..., object], *arguments: Any) -> None:
    """Run a widget's callback. Bad input changes nothing, and is reported on top of the page."""
    st.session_state.pop("problem", None)
    try:
        do(*arguments)
    except InputError as error:
        st.session_state["problem"] = st.context.url, str(error)


def show_problem() -> None:
    """The last refusal, until the person does something else or leaves the page."""
    where, problem = st.session_state.get("problem", (None, ""))
    if problem and where == st.context.url:
        st.error(plain(problem))
    else:
        st.session_state.pop("problem", None)


def bound(
    widget: Callable[..., Any], label: str, value: Any, save: Save, /, *, key: str, **settings: Any
) -> Any:
    # Always, even if unchanged: a widget that was off the page for a while would come back with its default.
    st.session_state[key] = value

    def changed() -> None:
        if st.session_state[key] != value:  # Streamlit also calls back for a widget that has left the page
            _acting(save, st.session_state[key])

    return widget(label, key=key, on_change=changed, **settings)


def action(label: str, do: Callable[[], object], *, key: str, icon: str = "", **settings: Any) -> bool:
    shown = f":material/{icon}:" if icon else None
    return st.button(label, key=key, icon=shown, on_click=_acting, args=(do,), **settings)


def pick(
    label: str,
    value: str | None,
    titles: Mapping[str, str] | Iterable[str],
    save: Save,
    *,
    key: str,
    **settings: Any,
) -> Any:
    """A list to pick one from. A value that is no longer on offer stays, so that no choice is lost."""
    titles = _titled(titles, [value] if value else [])
    shown = partial(st.selectbox, options=list(titles), format_func=lambda name: titles.get(name, name))
    if "placeholder" in settings:  # it may be left empty
        settings["index"] = None
    return bound(shown, label, value, save, key=key, **settings)


def pick_several(
    label: str,
    values: Sequence[str],
    titles: Mapping[str, str] | Iterable[str],
    save: Save,
    *,
    key: str,
    **settings: Any,
) -> Any:
    titles = _titled(titles, values)
    shown = partial(st.multiselect, options=list(titles), format_func=lambda name: titles.get(name, name))
    return bound(shown, label, list(values), save, key=key, **settings)


def pick_row(names: Sequence[str], rows: Ints, *, key: str) -> int:
    """One of some rows. Too many for a list are narrowed down by a search first."""
    if len(rows) > MOST_ROWS_LISTED:
        sought = st.text_input("Find a row", key=f"{key}-search", placeholder="A part of its name").casefold()
        found = list(islice((row for row in rows if sought in names[row].casefold()), MOST_ROWS_LISTED))
        rows = np.array(found) if found else rows[:MOST_ROWS_LISTED]
    uses = Counter(names[row] for row in rows)
    titles = {
        row: names[row] if uses[names[row]] == 1 else f"{names[row]} #{row + 1}" for row in rows.tolist()
    }
    return int(st.selectbox("Row", list(titles), format_func=titles.__getitem__, key=key))


def _titled(titles: Mapping[str, str] | Iterable[str], also: Iterable[str]) -> dict[str, str]:
    known = dict(titles) if isinstance(titles, Mapping) else {name: name for name in titles}
    return known | {name: name for name in also if name not in known}


def upload(
    label: str,
    take: Callable[[list[UploadedFile]], object],
    *,
    key: str,
    several: bool = False,
    **settings: Any,
) -> None:
    """An uploader that hands its files over and is then empty again: the project keeps them."""
    turn = st.session_state.setdefault(f"{key}-turn", 0)

    def taken() -> None:
        files = st.session_state[f"{key}-{turn}"]
        if files:
            files = files if several else [files]
            st.session_state[f"{key}-turn"] += 1
            _forget(files)
            take(files)

    st.file_uploader(
        label,
        accept_multiple_files=several,
        key=f"{key}-{turn}",
        on_change=_acting,
        args=(taken,),
        **settings,
    )


def _forget(files: list[UploadedFile]) -> None:
    """Streamlit would hold each upload in memory until its tab is closed."""
    context = get_script_run_ctx()
    if context and isinstance(held := context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            held.remove_file(context.session_id, file.file_id)


def kept(project: Project, files: Iterable[UploadedFile]) -> list[str]:
    """Put uploads into the project, and give their paths there."""
    return [project.add_file(file.name, file.getvalue()) for file in files]


def download(label: str, name: str, make: Callable[[], bytes | str], **settings: Any) -> None:
    # Streamlit tells large files apart by name, type and a sample of their bytes. With a type of its own,
    # a download cannot be mistaken for a like one of another visitor's.
    mime = f"application/octet-stream; id={secrets.token_hex(16)}"
    settings |= {"key": f"download-{name}", "on_click": "ignore", "icon": ":material/download:"}
    st.download_button(label, make, name, mime, **settings)


def anchor(label: str, iri: str) -> str:
    """HTML for a thing's name, which leads to its IRI if that is on the web."""
    address = web_address(iri)
    opening = f'<a href="{escape(address or "")}" target="_blank" rel="noopener noreferrer">'
    return f"{opening}{escape(label)}</a>" if address else escape(label)


def chart(figure: Figure, key: str) -> None:
    # Under one key, Streamlit would keep the height of the figure that stood there before.
    height = figure.layout.height
    st.plotly_chart(figure, key=f"{key}-{height}", height=height, config={"displayModeBar": False})


def option_controls(
    options: Iterable[Option],
    given: Mapping[str, Any],
    change: Callable[..., None],
    offers: Offers,
    *,
    key: str,
    sweeps: bool = False,
) -> None:
    """A control for each option. `change(name=value)` saves one; None takes it back to its default."""
    for option in options:
        _option_control(
            option, given.get(option.name, option.default), change, offers, f"{key}-{option.name}", sweeps
        )


def _option_control(
    option: Option, value: Any, change: Callable[..., None], offers: Offers, key: str, sweeps: bool
) -> None:
    def save(new: Any) -> None:
        change(**{option.name: None if new in ("", [], option.default) else new})

    label = option.name if option.name.isupper() else option.name.replace("_", " ").capitalize()
    shared: dict[str, Any] = {"key": key, "help": plain(option.help)}
    listed = isinstance(value, list | tuple)
    if option.many and option.kind is str:
        titles = offers[option.refers_to] if option.refers_to else ()
        pick_several(
            label,
            value or (),
            titles,
            save,
            placeholder="None",
            accept_new_options=not option.refers_to,
            **shared,
        )
    elif option.name == "query" and not listed:
        bound(st.text_area, label, value, save, height=160, width=480, **shared)
    elif sweeps and (option.choices or option.refers_to == "graph"):
        names = option.choices or offers["graph"]
        pick_several(
            label,
            value if listed else [value],
            names,
            lambda new: save(new[0] if len(new) == 1 else new),
            **shared,
        )
    elif option.refers_to and not listed:
        pick(
            label, value, offers[option.refers_to], save, placeholder="Any", accept_new_options=True, **shared
        )
    elif option.choices and not listed:
        pick(label, value, option.choices, save, **shared)
    elif option.kind is bool and not listed:
        bound(st.toggle, label, value, save, **shared)
    else:
        written = ", ".join(map(_written, value if listed else [value]))
        bound(
            st.text_input,
            label,
            written,
            lambda text: save(_read(option, text, listed)),
            placeholder="Not set",
            **shared,
        )


def _written(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _read(option: Option, text: str, was_list: bool) -> Any:
    """What was typed: one value, or several parted by commas."""
    if option.kind is str and not was_list:
        return text.strip()
    # Among fractions, a comma with no space after it is a decimal mark, unless points are in use.
    parting = r",\s|[\s;]" if option.kind is float and "." not in text else r"[\s;,]"
    words = [word.replace(",", ".") for word in re.split(parting, text) if word]
    try:
        values = [
            {"true": True, "false": False}[word.lower()] if option.kind is bool else option.kind(word)
            for word in words
        ]
    except (ValueError, KeyError):
        values = list(words)  # the option's own check says what is wrong with them
    return values[0] if len(values) == 1 else values
