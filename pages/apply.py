"""Apply: predict new rows, and take the table, the report and the project away."""

import streamlit as st

from lodmine.ui import apply_panel, predict_panel
from lodmine.ui.bench import Bench, part
from lodmine.ui.text import heading

bench = Bench()
heading("Apply", "Predict new rows with the model, fitted on all your rows. Take everything with you.")
bench.require("data")
scoring = st.container(border=True)
left, right = st.columns(2)
for place, panel in (
    (scoring, predict_panel.show),
    (left.container(border=True, height="stretch"), apply_panel.enriched),
    (right.container(border=True), apply_panel.run_files),
    (right.container(border=True), apply_panel.project_file),
):
    with place, part():
        panel(bench)
