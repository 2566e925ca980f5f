"""Figures as people read them, for the pages, the commands and the report alike."""
