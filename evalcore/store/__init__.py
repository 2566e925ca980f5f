"""The SQL, its two transports and the local server."""
