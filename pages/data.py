"""Data: the table with its target, and the graphs."""

import streamlit as st

from lodmine.ui import graph_panel, table_panel
from lodmine.ui.bench import Bench, part
from lodmine.ui.pages import onward
from lodmine.ui.stages import has_table
from lodmine.ui.text import heading

bench = Bench()
with st.container(horizontal=True, vertical_alignment="center"):
    heading("Data", "Your rows, what to predict, and the graph that knows more about them.")
    if has_table(bench.process) and bench.process.graph:
        onward("link", "Link the rows")
left, right = st.columns(2, border=True)
with left, part():
    table_panel.show(bench)
with right, part():
    graph_panel.show(bench)
