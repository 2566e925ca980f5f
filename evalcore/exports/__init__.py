"""What leaves as a file: tables behind a filter, and the report."""
