"""Link: find each row's entity, and correct the doubtful ones."""

import streamlit as st

from lodmine.ui import link_panel, review_panel
from lodmine.ui.bench import Bench
from lodmine.ui.pages import onward
from lodmine.ui.stages import TABLE, link_specs, link_stage
from lodmine.ui.text import heading

bench = Bench()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    heading(
        "Link",
        "Find each row in the graph. One that is not found stays in, with no features.",
    )
bench.require("data")
TABLE.need(bench)
if not link_specs(bench):
    link_panel.offer_first_link(bench)
with top:
    onward("features", "Choose features")

position = link_panel.chosen_link(bench)
link_panel.settings(bench, position)
links = link_stage(position, link_specs(bench)[position]).need(bench)
link_panel.tally(bench, position, links)
review_panel.show(bench, position, links)
