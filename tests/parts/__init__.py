"""The real parts that the tests start, as pytest plugins."""
