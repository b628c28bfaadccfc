"""Reviewing links, the least sure first, and correcting them."""

from collections.abc import Sequence
from functools import lru_cache, partial
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from lodmine.arrays import Ints
from lodmine.linking import review
from lodmine.linking.links import Candidate, Links
from lodmine.process.description import Correction, LinkSpec
from lodmine.process.pipeline import Pipeline
from lodmine.store import digest
from lodmine.table.read import Table
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import action, anchor
from lodmine.ui.link_panel import change_link
from lodmine.ui.stages import TABLE, link_specs
from lodmine.ui.text import plain

_MOST_LISTED = 500
_MOST_CANDIDATES = 6
_FILTERS = {
    "All": None,
    "Not linked": ("unsure", "not found", "failed"),
    "Linked": ("linked",),
    "Corrected": ("corrected", "no match"),
}


_review_order = lru_cache(maxsize=8)(review.review_order)


def show(bench: Bench, position: int, links: Links) -> None:
    table, spec = TABLE.need(bench), link_specs(bench)[position]
    left, right = st.columns([6, 5], border=True)
    with left:
        row = _chosen_row(bench, table, spec, links)
    if row is not None:
        with right, part():
            _decide(bench, position, table, links, row)


def _chosen_row(bench: Bench, table: Table, spec: LinkSpec, links: Links) -> int | None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Least sure first", anchor=False, width="stretch")
        shown = st.segmented_control(
            "Show", list(_FILTERS), default="All", required=True, label_visibility="collapsed"
        )
    sought = st.text_input(
        "Find a cell", placeholder="Find a cell", label_visibility="collapsed", icon=":material/search:"
    )
    cells, key = table.text[links.column], bench.peek(lambda pipeline: pipeline.links_key(spec))
    rows: Ints = (
        np.flatnonzero(cells.str.contains(sought.strip(), case=False, regex=False))
        if sought.strip()
        else _review_order(links)
    )
    if states := _FILTERS[shown or "All"]:
        rows = rows[links.frame["state"].isin(states).to_numpy()[rows]]
    if not len(rows):
        st.caption("No cell is like that.")
        return None
    listed = links.frame.iloc[rows[:_MOST_LISTED]]
    frame = pd.DataFrame(
        {
            "Row": listed.index + 1,
            "Cell": cells[listed.index],
            "State": listed["state"],
            "Linked to": listed["label"].fillna(""),
            "Score": listed["score"],
        }
    )
    picked = st.dataframe(
        frame,
        hide_index=True,
        height=430,
        on_select="rerun",
        selection_mode="single-row-required",
        placeholder="",
        key=f"review-{digest(key, shown, sought)}",
        column_config={
            "Row": st.column_config.NumberColumn(width=45),
            "Cell": st.column_config.TextColumn(width=120),
            "State": st.column_config.TextColumn(width=70),
            "Linked to": st.column_config.TextColumn(width=120),
            "Score": st.column_config.ProgressColumn(
                format="%.2f", min_value=0, max_value=1, color="violet", width=80
            ),
        },
    )
    if len(rows) > _MOST_LISTED:
        st.caption(f"The first {_MOST_LISTED} of {len(rows):,}. Search to reach the others.")
    return int(rows[next(iter(picked["selection"]["rows"]), 0)])


def _decide(bench: Bench, position: int, table: Table, links: Links, row: int) -> None:
    spec, match = link_specs(bench)[position], links[row]
    cell = table.text[links.column].iloc[row]
    st.subheader(plain(cell[:200]) or "An empty cell", anchor=False)
    others = table.text.iloc[row].drop([links.column, bench.process.table.target], errors="ignore").head(6)
    st.caption(
        plain(
            " · ".join([f"Row {row + 1}", *(f"{name}: {text[:40]}" for name, text in others.items() if text)])
        )
    )
    equal = int((table.text[links.column] == cell).sum())
    for_all = equal == 1 or st.checkbox(
        f"Apply to all {equal:,} equal cells", key=f"for-all-{position}-{row}"
    )

    def correct(iris: Sequence[str] | None) -> None:
        """None takes a correction back."""
        scope = None if for_all else row + 1
        undone = (None, row + 1) if iris is None else (scope,)
        kept = [each for each in spec.corrections if each.cell != cell or not (for_all or each.row in undone)]
        new = [] if iris is None else [Correction(cell=cell, iri=" ".join(iris), row=scope)]
        change_link(bench, position, corrections=[*kept, *new])

    with st.container(horizontal=True, vertical_alignment="center"):
        sought = st.text_input(
            "Search the graph",
            placeholder="Search the graph, or paste an IRI",
            key=f"search-{position}-{row}",
            label_visibility="collapsed",
            icon=":material/search:",
        ).strip()
        action(
            "No match",
            partial(correct, []),
            key="no-match",
            icon="block",
            help="The graph has no entity for this cell.",
        )
        if match.state in ("corrected", "no match"):
            action("Undo", partial(correct, None), key="undo", icon="undo")
    if match.reason:
        st.warning(plain(match.reason))

    linked = [candidate.iri for candidate in match.chosen]
    offered = list({each.iri: each for each in (*match.chosen, *match.candidates)}.values())
    offered = offered[: max(_MOST_CANDIDATES, len(linked))]
    about = (bench.process.graph_of(spec), sought, offered)
    found = bench.need("candidates", partial(_described, spec=spec, sought=sought, offered=offered), about)
    if match.state == "unsure" and not sought:
        st.caption("No candidate is sure enough, so this cell stays unlinked until you accept one.")
    if not found:
        st.caption("Nothing like that is in the graph. Try another spelling, or one whole word of the name.")
    for candidate, description in found:
        is_linked = candidate.iri in linked
        card = st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False)
        with card:
            _candidate(candidate, description)
            key = f"accept-{candidate.iri}"
            if spec.method == "text":  # a text has several entities
                changed = (
                    [iri for iri in linked if iri != candidate.iri] if is_linked else [*linked, candidate.iri]
                )
                action("Remove" if is_linked else "Add", partial(correct, changed), key=key)
            else:
                kind = "primary" if is_linked else "secondary"
                action(
                    "Confirm" if is_linked else "Accept",
                    partial(correct, [candidate.iri]),
                    key=key,
                    icon="check",
                    type=kind,
                )


def _candidate(candidate: Candidate, description: review.Description) -> None:
    name = anchor(candidate.label, candidate.iri)
    kinds = escape(", ".join(description.types))
    st.html(
        f'<div class="lm-candidate" title="{escape(candidate.iri)}"><b>{name}</b> <span>{kinds}</span> '
        f"<code>{candidate.score:.2f}</code><p>{escape(description.text[:220])}</p></div>"
    )


def _described(
    pipeline: Pipeline, spec: LinkSpec, sought: str, offered: Sequence[Candidate]
) -> list[tuple[Candidate, review.Description]]:
    graph = pipeline.process.graph_of(spec)

    def look_up() -> list[tuple[Candidate, review.Description]]:
        source = pipeline.source(graph)
        found = review.search(source, sought, limit=_MOST_CANDIDATES) if sought else offered
        return list(zip(found, review.describe(source, [each.iri for each in found]), strict=True))

    return pipeline.remember(digest("candidates", pipeline.source_key(graph), sought, offered), look_up)
