"""Start: open an example, a saved project, or a new one."""

import streamlit as st

from lodmine.ui import start
from lodmine.ui.bench import Bench

bench = Bench()
st.html(
    '<div class="lm-hero"><h1>What does the web of data know about your table?</h1>'
    "<p>Link your rows to an RDF graph, turn the graph into features, and see which features, weighting "
    "and learner really help. Try an example: it takes one click, and no network.</p></div>"
)
start.example_cards(bench)
own, saved = st.columns([1, 2])
with own.container(border=True, height="stretch"):
    start.own_table(bench)
with saved.container(border=True, height="stretch"):
    start.saved_file(bench)
start.project_list(bench)
