"""The workbench's server. Start it with `lodmine app`, or with `streamlit run app.py`."""

import streamlit as st

from lodmine.ui.server import MIDDLEWARE, ROUTER, lifespan

app = st.App(ROUTER, middleware=MIDDLEWARE, lifespan=lifespan)
