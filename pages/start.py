"""Start: open an example, a saved project, or a new one."""

import streamlit as st

from lodmine.ui import start
from lodmine.ui.bench import Bench

bench = Bench()
st.html(
    '<div class="lm-hero"><h1>What does the web of data know about your table?</h1>'
    "<p>Link your rows to an RDF graph, and see which of its facts really help. Try an example, or bring "
    "your own below.</p></div>"
)
start.example_cards(bench)
for column, way in zip(st.columns(3), (start.own_table, start.link_check, start.saved_file), strict=True):
    with column.container(border=True, height="stretch", gap="xsmall"):
        way(bench)
start.project_list(bench)
