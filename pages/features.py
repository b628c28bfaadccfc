"""Features: choose how the graph becomes numbers, and see it happen for one row."""

from functools import partial

import streamlit as st

from lodmine.ui import feature_panel, guard_panel, similar_panel, weight_panel
from lodmine.ui.bench import Bench, lazy_tabs, part
from lodmine.ui.pages import onward
from lodmine.ui.stages import need_inputs
from lodmine.ui.text import heading

bench = Bench()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    heading("Features", "A feature set says which facts to count. A strategy turns the counts into weights.")
bench.require("links")
need_inputs(bench)
with top:
    onward("compare", "Compare them")

choosing, lesson = st.columns([3, 7])
with choosing:
    guard = [guard_panel.leak_guard] if bench.process.table.is_supervised else []
    for panel in (feature_panel.feature_sets, guard_panel.own_columns, *guard):
        with st.container(border=True, gap="xsmall"), part():
            panel(bench)
views = {"From facts to weights": weight_panel.show, "Similar rows": similar_panel.show}
with lesson, st.container(border=True):
    lazy_tabs({title: partial(show, bench) for title, show in views.items()}, key="features-tab")
