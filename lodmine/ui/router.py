"""The script behind every address: the frame, the diagram, and the page that was asked for."""

import streamlit as st

from lodmine.export.score_table import CSS
from lodmine.ui import diagram, stages, start
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import show_problem
from lodmine.ui.pages import ASSETS, ICONS, page

st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
st.logo(ASSETS / "logo.svg", size="large")
current = st.navigation([page(name) for name in ICONS], position="top")
st.html(f"<style>{(ASSETS / 'pages.css').read_text()}{CSS}</style>")
# The diagram stands on top, but is drawn last, when the page has done its work.
top, notices, body = st.container(), st.container(), st.container()

with notices, part():
    bench = Bench()
    with part():
        start.follow_example_link(bench)
    show_problem()
    with body, part():
        current.run()
    with top:
        stages.prepare(bench)
        diagram.show(bench, current.url_path)
