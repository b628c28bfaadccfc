"""Explain: which facts carry the result, and why one row got its prediction."""

import streamlit as st

from lodmine.ui.bench import Bench, lazy_tabs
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

explained = Explained(bench, bench.project.read(run.process), results, pick_cell(bench, results, "explained"))
lazy_tabs(explained.tabs(), key="explain-tab")
