"""Compare: pick learners and a protocol, and run the grid."""

import streamlit as st

from lodmine.ui import compare_panel, preset_panel, run_panel
from lodmine.ui.bench import Bench, part
from lodmine.ui.stages import need_inputs
from lodmine.ui.text import heading

bench = Bench()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    heading("Compare", "Every combination is tried on the same splits, and learns from training rows alone.")
bench.require("target")
need_inputs(bench)
target = compare_panel.usable_target(bench)
with top:
    run_panel.run_button(bench)
with st.container():
    run_panel.follow_run(bench, then_results=True)
    with part():
        preset_panel.drop_empty_sets(bench)
        run_panel.plan_summary(bench)

preset_panel.show(bench, target.task)
left, right = st.columns(2, border=True)
with left:
    compare_panel.learners(bench, target.task)
with right:
    compare_panel.protocol(bench, target)
    run_panel.scheduler(bench)
