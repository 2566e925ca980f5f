"""The pages' parts. Only this package and pages/ import Streamlit."""
