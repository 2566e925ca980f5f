"""evalcore."""
