"""Explain: which facts carry the result, and why one row got its prediction."""

import streamlit as st

from lodmine.ui.bench import Bench, part
from lodmine.ui.explain_panel import Explained
from lodmine.ui.pages import onward
from lodmine.ui.results import pick_cell, staleness
from lodmine.ui.text import heading

bench = Bench()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    heading("Explain", "Which facts carry the result, and why a row got what it got.")
with st.container():
    run, results = bench.last_run()
    staleness(bench, run)
with top:
    onward("apply", "Use it")

views = Explained(bench, bench.project.read(run.process), results, pick_cell(results, "explained")).tabs()
for tab, show in zip(st.tabs(list(views), key="explain-tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab, part():
            show()
