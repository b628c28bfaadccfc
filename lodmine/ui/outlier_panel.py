"""The Results page's lists for outliers: suspect links with their reasons, and the oddest rows."""

from functools import lru_cache, partial
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from lodmine.errors import listing, plural
from lodmine.evaluation import views
from lodmine.process.description import Process
from lodmine.process.suspects import LEAST_CHECKED, MOST_SUSPECTS, names_with_kinds, suspects
from lodmine.table.write import table_bytes
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import anchor, download
from lodmine.ui.text import plain

ranked_rows = lru_cache(maxsize=4)(views.outliers)


def suspect_links(bench: Bench, process: Process) -> None:
    found = bench.need("suspects", suspects, process=process)
    if found is None:
        return
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Suspect links", anchor=False, width="stretch")
            download(
                "Download the suspects",
                "suspects.csv",
                partial(table_bytes, found.listed, ".csv"),
                disabled=found.listed.empty,
            )
        links = f"{plural(found.checked, 'link')} with two known ends"
        judged = "" if np.isnan(found.auc) else f" Against the known verdicts, it has AUC {found.auc:.3f}."
        if found.checked < LEAST_CHECKED:
            st.warning(
                f"The graph has {links}, and it takes {LEAST_CHECKED} to tell what is usual. Add the RDF files "
                "that describe both ends on the Data page, and run again."
            )
        elif len(found.listed):
            st.caption(
                f"Of {links}, those whose ends fit each other least. This order needs no learner.{judged}"
            )
        else:
            st.caption(f"In all {links}, the ends fit each other.")
        if len(found.listed):
            st.html(
                _suspects_html(found.listed, [spec.column for spec in bench.pipeline(process).link_specs])
            )
        if len(found.dangling):
            ends = found.dangling["unknown end"]
            with st.container(horizontal=True, vertical_alignment="center"):
                said = f"Not checked, as the graph says nothing of what they are: {plural(len(ends), 'end')}"
                st.warning(plain(f"{said}, {listing(ends, 3)}."))
                download("Download these", "unknown-ends.csv", partial(table_bytes, found.dangling, ".csv"))


def _suspects_html(listed: pd.DataFrame, ends: list[str]) -> str:
    """HTML, since a data frame would cut the reasons short."""

    def line(row: pd.Series) -> str:
        cells = [
            f"{row['rank']}",
            *(
                f"<b>{anchor(row[f'name {end}'], row[f'iri {end}'])}</b><br>{escape(row[f'kind {end}'])}"
                for end in (1, 2)
            ),
            escape(row["reason"]),
            f"{row['misfit']:.2f}",
            *([row["verdict"]] if "verdict" in row else []),
        ]
        return f"<tr><td>{'</td><td>'.join(cells)}</td></tr>"

    titles = ["", *ends, "Why", "Misfit", *["Verdict"] * ("verdict" in listed)]
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = "".join(line(row) for _, row in listed.fillna("").iterrows())
    return f'<div class="lm-suspects"><table class="scores lined"><thead><tr>{head}</tr></thead>{body}</table></div>'


def oddest_rows(bench: Bench, process: Process, ranking: pd.DataFrame, *, key: str) -> None:
    shown = ranking.head(MOST_SUSPECTS).drop(columns="linked")
    rows = (shown["row"] - 1).tolist()
    with part():  # the ranking is worth showing even while an endpoint is silent
        shown["name"] = bench.need(key, partial(names_with_kinds, rows=rows), (process, rows), process)
    columns = {
        "Rank": st.column_config.NumberColumn(width=50),
        "Row": st.column_config.NumberColumn(width=50),
        "Name": st.column_config.TextColumn(width=520),
        "Score": st.column_config.ProgressColumn(
            format="%.3g", min_value=0, max_value=max(float(shown["score"].max()), 1e-9), color="violet"
        ),
    }
    st.dataframe(shown.rename(columns=str.capitalize), hide_index=True, placeholder="", column_config=columns)
    if len(ranking) > len(shown):
        st.caption(f"The first {len(shown)} of {len(ranking):,}. The Apply page has the whole ranking.")
