"""Results: what won, whether the lead is real, and the charts."""

import streamlit as st

from lodmine.options import UNSUPERVISED
from lodmine.ui import outlier_panel
from lodmine.ui import results as panel
from lodmine.ui.bench import Bench, part
from lodmine.ui.pages import onward
from lodmine.ui.run_panel import follow_run
from lodmine.ui.text import heading

bench = Bench()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    heading("Results", bench.project.manifest.title)
with st.container():
    follow_run(bench)
    run, results = bench.last_run()
    panel.staleness(bench, run)
    panel.verdict(results)
with top:
    onward("explain", "See why")

process = bench.project.read(run.process)
with st.container(), part():
    if results.target.task == "outliers":
        outlier_panel.suspect_links(bench, process)
if len(results.judged):
    # What was found matters more than its scores when there is nothing to predict.
    scores, found = st.container(), st.container()
    if results.target.task in UNSUPERVISED:
        scores, found = found, scores
    with scores:
        metric = panel.grid(results)
    with found:
        panel.further_tables(bench, run, results)
        panel.closer(bench, process, results)
    panel.earlier_runs(bench, run, metric)
else:
    with st.container(border=True):
        st.subheader("The oddest rows, by all combinations together", anchor=False)
        together = outlier_panel.ranked_rows(results, tuple(results.ranked))
        outlier_panel.oddest_rows(bench, process, together, key="kinds")
    panel.closer(bench, process, results)
    panel.notes(results)
