"""Pure functions on replies, ratings and questions. No I/O."""
