"""Putting text on a page so that a person's words stay text."""

import html
import re
from collections.abc import Iterable
from datetime import UTC, datetime

import streamlit as st

from lodmine.charts.style import STRATEGY_COLOURS
from lodmine.errors import plural
from lodmine.features.registry import Strategy

# After it has read the escapes, Streamlit still makes links of addresses, arrows of "->" and emoji of ":smile:".
_SEAMS = re.compile(
    r"(?<=:)(?=//|[\w+/-]+:)|(?<=www)(?=\.)|(?<=[\w.+-])(?=@)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE
)
_NOTHING = ":red[]"
"""An empty element. It parts the text at a seam, and adds no character that would be copied with it."""


def plain(value: object) -> str:
    """Text for any place that reads Markdown."""
    pieces = _SEAMS.split(" ".join(str(value).split()))
    return _NOTHING.join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", piece) for piece in pieces)


def heading(title: str, lead: str) -> None:
    st.html(f'<div class="lm-heading"><h2>{html.escape(title)}</h2><p>{html.escape(lead)}</p></div>')


def callout(sentence: str, details: Iterable[str] = ()) -> None:
    more = "".join(f"<p>{html.escape(detail)}</p>" for detail in details)
    st.html(f'<div class="lm-callout"><p class="lm-sentence">{html.escape(sentence)}</p>{more}</div>')


def strategy_heading(strategy: Strategy, value: str = "") -> None:
    colour = STRATEGY_COLOURS[strategy.name]
    st.html(
        f'<div class="lm-strategy" style="border-color:{colour}"><b>{strategy.title}</b><b>{value}</b></div>'
    )


def web_address(iri: str) -> str | None:
    """An IRI if it is safe to offer as a link."""
    return iri if re.match(r"https?://", iri) else None


def duration(seconds: float) -> str:
    return (
        f"{max(seconds * 1000, 1):.0f} ms"
        if seconds < 1
        else f"{seconds:.1f} s"
        if seconds < 90
        else f"{seconds / 60:.0f} min"
    )


def age(moment: datetime) -> str:
    minutes = int((datetime.now(UTC) - moment).total_seconds() // 60)
    if minutes < 1:
        return "just now"
    count, unit = (
        (minutes, "minute")
        if minutes < 60
        else (minutes // 60, "hour")
        if minutes < 2880
        else (minutes // 1440, "day")
    )
    return f"{plural(count, unit)} ago"


def share(part: float, whole: float) -> str:
    """A percentage that is 100 only for the whole."""
    return f"{min(round(100 * part / whole), 99 if part < whole else 100)}%"
