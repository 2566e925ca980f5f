"""Looking after a source: opening it, set-up, doctor, imported logs and erasure."""
