"""What is connected, what is missing, and the remedy."""

import streamlit as st

from evalcore.ui import connection, controls
from evalcore.ui.session import forget_cached, page

with page("Connection", needs_store=False) as app:
    with controls.heading("Connection"):
        connection.source_switch(app)
        st.button("Check again", icon=":material/refresh:", on_click=forget_cached)
    connection.own_data(app)
    connection.checkup(app)
